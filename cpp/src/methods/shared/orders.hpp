// Orders of reading a sample in which any stretch is spread over the whole image. Each visits every
// pixel once, and then starts again.
#pragma once

#include <cstdint>
#include <vector>

#include "image/space.hpp"

namespace fewhue {

class PrimeStride {
 public:
  // The seed chooses the first pixel.
  PrimeStride(int pixels, std::uint64_t seed);

  int next() {
    at_ += stride_;
    if (at_ >= pixels_) at_ -= pixels_;
    return at_;
  }

 private:
  int pixels_, stride_, at_;
};

// The pixels in one iteration of the maps that read in butterfly order.
constexpr int kSweep = 4096;

// Pei and Lo's butterfly sequence. On a grid of 2^L x 2^L, bit pair i of the counter, (a, b) with a
// the lower, gives bit L-1-i of x as a xor b and of y as a. Points outside the image are skipped.
class Butterfly {
 public:
  Butterfly(int pixels, int width);

  // The next kSweep of the pixels.
  std::vector<Pixel> sweep(const std::vector<Pixel>& pixels);

 private:
  int next();

  int pixels_, width_, side_;
  unsigned counter_ = 0;
  int x_ = 0, y_ = 0;
};

}  // namespace fewhue
