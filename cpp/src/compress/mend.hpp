// Spends bytes where a picture with a palette is wrong, and nowhere else.
//
// The pixels of a blot take their nearest entries, and those that no entry is near get new ones.
// That can spoil a square beside it, whose errors had cancelled, so those are looked at again. Each
// change brings a pixel nearer to the original, and so the work ends.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compress/blots.hpp"

namespace fewhue {

struct Canvas {
  const Image &original, &shown;
  Colors& palette;
  int most_colors;  // the palette grows up to this
  // Pixels are numbered in raster order. What is painted must show in `shown` at once.
  std::function<bool(std::int64_t pixel)> may_change;
  std::function<void(std::int64_t pixel, int entry)> paint;
};

// Opaque pixels get opaque entries, and no pixel gets the clear one. Returns the worst blot that is
// left for want of entries or of pixels that may change, or 0.
double mend(const Canvas& canvas, double limit, Job& job);

}  // namespace fewhue
