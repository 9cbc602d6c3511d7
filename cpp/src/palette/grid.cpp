#include "palette/grid.hpp"

#include <string>

#include "base/color_set.hpp"
#include "base/util.hpp"

namespace fewhue {

Grid::Grid(const std::array<int, 4>& bits) {
  for (int c = 0; c < 4; ++c) {
    if (bits[c] < 1 || bits[c] > 8)
      reject("bits must be from 1 to 8, not " + std::to_string(bits[c]));
    steps_[c] = (1 << bits[c]) - 1;
    coarse_ = coarse_ || bits[c] < 8;
  }
}

Rgba Grid::snap(Rgba color) const {
  if (!coarse_) return color;
  const auto snapped = [&](int c) {
    const int step = (channel(color, c) * steps_[c] + 127) / 255;
    return (step * 255 + steps_[c] / 2) / steps_[c];
  };
  return without_hidden_color(pack(snapped(0), snapped(1), snapped(2), snapped(3)));
}

bool Grid::keeps_apart(const Colors& colors) const {
  if (!coarse_) return true;
  ColorSet shades;
  for (const Rgba color : colors) {
    if (!shades.add(snap(color))) return false;
  }
  return has_shades();
}

}  // namespace fewhue
