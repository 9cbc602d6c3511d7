#include "methods/shared/orders.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace fewhue {
namespace {

bool is_prime(int n) {
  for (int divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return n > 1;
}

// A stride near the golden section of the sample spreads well whatever its size.
int prime_stride(int pixels) {
  int stride = static_cast<int>(0.381966 * pixels);
  while (!is_prime(stride) || pixels % stride == 0) ++stride;
  return stride % pixels;
}

// Nearly all of the grid would lie outside a long strip, so its pixels are laid out as a square.
int folded_width(int pixels, int width) {
  const std::int64_t longer = std::max(width, pixels / width);
  const bool is_strip = longer * longer > std::int64_t{8} * pixels;
  return is_strip ? static_cast<int>(std::ceil(std::sqrt(pixels))) : width;
}

}  // namespace

PrimeStride::PrimeStride(int pixels, std::uint64_t seed)
    : pixels_(pixels), stride_(prime_stride(pixels)), at_(Random(seed).below(pixels)) {}

Butterfly::Butterfly(int pixels, int width)
    : pixels_(pixels), width_(folded_width(pixels, width)), side_(1) {
  while (side_ < width_ || side_ * width_ < pixels) side_ *= 2;
}

std::vector<Pixel> Butterfly::sweep(const std::vector<Pixel>& pixels) {
  std::vector<Pixel> taken(kSweep);
  for (Pixel& pixel : taken) pixel = pixels[next()];
  return taken;
}

int Butterfly::next() {
  for (;;) {
    const int x = x_, at = y_ * width_ + x_;
    // Only the bits of the counter that change need to be passed on.
    unsigned changed = counter_ ^ (counter_ + 1);
    ++counter_;
    for (int bit = side_ / 2; changed != 0; bit /= 2, changed >>= 2) {
      y_ ^= bit;
      x_ ^= (changed & 2U) != 0 ? 0 : bit;
    }
    if (x < width_ && at < pixels_) return at;
  }
}

}  // namespace fewhue
