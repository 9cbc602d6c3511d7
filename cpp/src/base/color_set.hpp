#pragma once

#include <array>
#include <cassert>

#include "base/color.hpp"
#include "base/hash.hpp"
#include "base/util.hpp"

namespace fewhue {

// The distinct colours seen, in order, until there are more than any palette can hold.
class ColorSet {
 public:
  ColorSet() { slots_.fill(kVacant); }

  const Colors& colors() const { return colors_; }
  bool overflowed() const { return count_of(colors_) > kMaxColors; }
  bool has(Rgba color) const { return slots_[slot_of(color)] == color; }

  // Returns whether the colour is new.
  bool add(Rgba color) {
    assert(color != kVacant);
    Rgba& slot = slots_[slot_of(color)];
    if (slot == color || overflowed()) return false;
    slot = color;
    colors_.push_back(color);
    return true;
  }

  void add(const Rgba* colors, int count) {
    constexpr int kGroup = 16;
    Rgba previous = kVacant;
    for (int first = 0; first < count && !overflowed(); first += kGroup) {
      const int end = std::min(first + kGroup, count);
      Rgba differs = end - first < kGroup ? 1 : 0;
      if (differs == 0) {
        for (int i = 0; i < kGroup; ++i) differs |= colors[first + i] ^ previous;
      }
      if (differs == 0) continue;
      for (int i = first; i < end; ++i) add(colors[i]);
      previous = colors[end - 1];
    }
  }

 private:
  static constexpr Rgba kVacant = 1;  // no pixel has this: it is clear, with hidden colour
  static constexpr int kBits = 12;

  std::uint32_t slot_of(Rgba color) const {
    return find_slot(color, kBits,
                     [&](auto at) { return slots_[at] == color || slots_[at] == kVacant; });
  }

  std::array<Rgba, 1 << kBits> slots_;
  Colors colors_;
};

}  // namespace fewhue
