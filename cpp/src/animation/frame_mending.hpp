#pragma once

#include "animation/pass.hpp"
#include "animation/screen.hpp"

namespace fewhue {

// A rectangle of a frame, whose free pixels a search has chosen.
struct Painting {
  Rect rect;
  const Orders& orders;
  Colors& palette;
  int most_colors;
  std::uint8_t* indices;
  bool can_stay;  // whether the clear entry leaves a pixel as it is
};

// Mends the blots that the screen would show. `palette_error` is the least that a palette leaves.
// Returns whether none is left.
bool mend_frame(const Screen& screen, const Painting& painting, const Pass& pass,
                double palette_error, Job& job);

}  // namespace fewhue
