// From the sums of SSIMULACRA2's error maps to its score.
#pragma once

#include <array>
#include <cstdint>

#include "simd/metric_kernels.hpp"

namespace fewhue {

constexpr int kMostScales = 6;

struct ScaleErrors {
  double sums[3][kErrorMaps][2] = {};  // by channel and map: of values, and of fourth powers
  void add(const ScaleErrors& more);
};
using PictureErrors = std::array<ScaleErrors, kMostScales>;

// A length after `scale` halvings, each rounded up.
constexpr std::int64_t at_scale(std::int64_t length, int scale) {
  return (length + (1 << scale) - 1) >> scale;
}

int count_scales(std::int64_t width, std::int64_t height);

// Which of X, Y and B have weight enough to be worth measuring.
using ChannelSet = std::array<bool, 3>;
ChannelSet channels_that_count(int scale, int scales);

// The errors are averaged over `share` of the picture's area, which is above 0.
double score_of(const PictureErrors& errors, std::int64_t width, std::int64_t height,
                ErrorMap dissimilarity, double share);

}  // namespace fewhue
