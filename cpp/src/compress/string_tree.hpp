// LZW's dictionary as a tree, and the search in it for the string that is best for some pixels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "image/space.hpp"

namespace fewhue {

// A point of the look space, in quarters of its fine units.
struct TreePoint {
  std::int16_t y, x, b, unused;
};

inline TreePoint tree_point(std::int32_t xy, std::int32_t zw) {
  return {static_cast<std::int16_t>(low_half(xy) >> 2),
          static_cast<std::int16_t>(high_half(xy) >> 2),
          static_cast<std::int16_t>(low_half(zw) >> 2), 0};
}

// What one pixel asks of a string. Costs are in kBit units.
struct Wish {
  TreePoint target;
  std::int32_t weight;  // the square of a WeightTable's
  std::int32_t least;   // the cost of `entry`, which is taken off that of the others
  std::int16_t stay;    // the cost of the transparent index, or kForbidden
  std::int16_t entry;   // the nearest if the pixel is free; else the only one, or negative for none
  bool is_free;
};

inline std::int32_t error_cost(const TreePoint& a, const TreePoint& b, std::int32_t weight) {
  const int y = a.y - b.y, x = a.x - b.x, blue = a.b - b.b;
  return static_cast<std::int32_t>(std::int64_t{y * y + x * x + blue * blue} * weight >> 28);
}

// The wishes of a rectangle's pixels in raster order. They are made a row at a time, on demand.
class Wishes {
 public:
  virtual ~Wishes() = default;
  // Those from `first` on that lie side by side, and how many: none at the end.
  virtual int from(std::int64_t first, const Wish*& wishes) = 0;
};

// The entries of a palette, each with those nearest to it.
struct TreePalette {
  static constexpr int kNeighbours = 8;  // itself included; more gain nothing

  // `transparent` is negative if no index is.
  TreePalette(const Points& fine, int transparent_index);

  int size, transparent, neighbour_count;
  std::array<TreePoint, kMaxColors> points{};
  std::array<std::array<std::uint8_t, kNeighbours>, kMaxColors> neighbours{};
};

class StringTree {
 public:
  explicit StringTree(const TreePalette& palette);

  void clear();
  bool is_full() const { return next_ == end_; }
  int code_bits() const;

  struct Choice {
    int length, free_pixels;
  };
  // Writes the string with the least cost, less `rate` for each free pixel that it covers, and
  // grows the dictionary as a decoder will.
  Choice choose(Wishes& wishes, std::int64_t first, int rate, std::uint8_t* symbols);

 private:
  // Children are a list, but for the one by the transparent index. 0 is none.
  struct Node {
    std::uint16_t child, sibling, stay_child, symbol;
  };

  int search(Wishes& wishes, std::int64_t first, int rate);
  bool add(int parent, int symbol);
  void take_back(int parent);

  const TreePalette& palette_;
  std::vector<Node> nodes_;  // the string of one symbol s is node s + 1
  std::vector<std::uint16_t> parents_, lengths_;
  std::vector<std::int32_t> open_, longer_, queue_;
  int symbols_, next_ = 0, end_;
  int previous_ = 0, previous_first_ = 0;  // the string last chosen, and its first symbol
};

}  // namespace fewhue
