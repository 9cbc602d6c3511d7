#include "map/exact_table.hpp"

#include <cassert>

#include "base/random.hpp"
#include "base/util.hpp"

namespace fewhue {

// Draws hash factors until no two entries collide. A table of a quarter of the squared count needs
// about seven draws; it grows if a palette resists.
ExactTable::ExactTable(const Colors& palette) {
  assert(is_palette(palette));
  constexpr int kDrawsPerSize = 64, kLargest = 1 << 19;
  int size = 16;
  while (size < count_of(palette) * count_of(palette) / 4) size *= 2;
  for (Random random(0);; size = std::min(2 * size, kLargest)) {
    mask_ = size - 1;
    colors_.assign(size, palette[0]);  // a spare slot can match only a true entry
    indices_.assign(size, 0);
    for (int draw = 0; draw < kDrawsPerSize; ++draw) {
      red_blue_ = static_cast<std::int32_t>(random.next());
      green_alpha_ = static_cast<std::int32_t>(random.next());
      if (try_to_fill(palette)) return;
    }
  }
}

bool ExactTable::try_to_fill(const Colors& palette) {
  const std::uint32_t first = slot(palette[0]);
  for (int i = 1; i < count_of(palette); ++i) {
    const std::uint32_t at = slot(palette[i]);
    if (colors_[at] == palette[i]) continue;
    if (at == first || indices_[at] != 0) {
      while (--i > 0) {
        colors_[slot(palette[i])] = palette[0];
        indices_[slot(palette[i])] = 0;
      }
      return false;
    }
    colors_[at] = palette[i];
    indices_[at] = static_cast<std::uint8_t>(i);
  }
  return true;
}

}  // namespace fewhue
