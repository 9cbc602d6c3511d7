// Moves each colour to one that the palette's entries can mix, before it is dithered. A dither that
// aims outside them piles up error that it can never pay, and lands on whichever corner is nearest:
// sky blue turns green, and pure red on black and white turns black. Here a colour gives up
// saturation first, then hue, and lightness last.
#pragma once

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "map/dither/hull.hpp"

namespace fewhue {

// Belongs to one thread. The shifts are solved at the nodes of a grid, each when it is first
// needed, and interpolated between them.
class Gamut {
 public:
  // With `linear_light`, entries mix as light does. With `keep_greys`, greys stay as they are.
  Gamut(const Colors& palette, bool linear_light, bool keep_greys);

  bool gives_greys() const { return luma_alone_; }

  // Changes the opaque pixels whose plan is not kExactPixel. Needs kPad spare elements.
  void fit(Rgba* pixels, const std::int32_t* plans, int count);

 private:
  void solve_cell_of(Rgba color);
  std::int32_t shift_of(Rgba color) const;

  const bool linear_light_, keep_greys_;
  const bool luma_alone_;  // the entries are greys, so the answer is known
  // As they mix, and as lightness and chroma. Empty if no colour need move.
  std::vector<Vector3> entries_, axes_;
  std::vector<std::int32_t> shifts_;
};

}  // namespace fewhue
