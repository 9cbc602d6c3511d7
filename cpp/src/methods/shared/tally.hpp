// Exact sums over a set of pixels, which no order of addition can change.
#pragma once

#include <array>
#include <cstdint>

#include "image/space.hpp"

namespace fewhue {

inline Vec4 position_of(Pixel p) {
  return {static_cast<float>(p[0]), static_cast<float>(p[1]), static_cast<float>(p[2]),
          static_cast<float>(p[3])};
}

// Rounds as the kernels do.
inline float squared_distance(const Vec4& a, const Vec4& b) {
  float sum = 0;
  for (int c = 0; c < 4; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

// A sample has about 2^20 pixels at most, so 32 bits hold the sums.
struct Tally {
  std::array<std::int32_t, 4> sum{};
  std::int32_t count = 0;

  // A negative weight takes pixels out.
  void add(Pixel pixel, int weight = 1) {
    for (int c = 0; c < 4; ++c) sum[c] += weight * pixel[c];
    count += weight;
  }
  void add(const Tally& other, int weight = 1) {
    for (int c = 0; c < 4; ++c) sum[c] += weight * other.sum[c];
    count += weight * other.count;
  }

  // These two need a pixel.
  Vec4 mean() const {
    Vec4 mean{};
    for (int c = 0; c < 4; ++c) mean[c] = static_cast<float>(static_cast<double>(sum[c]) / count);
    return mean;
  }
  // The squared error about the mean is the sum of the pixels' squared lengths, less this.
  double explained() const {
    std::int64_t square = 0;
    for (const std::int64_t each : sum) square += each * each;
    return static_cast<double>(square) / count;
  }
};

}  // namespace fewhue
