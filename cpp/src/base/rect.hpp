#pragma once

#include <algorithm>
#include <cstdint>

namespace fewhue {

struct Rect {
  std::int64_t left = 0, top = 0, right = 0, bottom = 0;  // right and bottom are outside

  bool empty() const { return right <= left; }
  std::int64_t width() const { return right - left; }
  std::int64_t height() const { return bottom - top; }

  // The two must overlap.
  Rect within(const Rect& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }

  void include(const Rect& other) {
    if (other.empty()) return;
    *this = empty() ? other
                    : Rect{std::min(left, other.left), std::min(top, other.top),
                           std::max(right, other.right), std::max(bottom, other.bottom)};
  }

  // Includes those of `count` pixels from (x, y) for which marked(i) holds.
  template <class Marked>
  void include_marked(std::int64_t x, std::int64_t y, int count, Marked marked) {
    int first = 0;
    while (first < count && !marked(first)) ++first;
    if (first == count) return;
    while (!marked(count - 1)) --count;
    include({x + first, y, x + count, y + 1});
  }
};

}  // namespace fewhue
