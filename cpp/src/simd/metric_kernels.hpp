// The vector loops of SSIMULACRA2. See kernels.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fewhue {

// Planes are scored in squares of this side, so that no sum depends on the number of lanes.
constexpr int kMetricBlock = 16;
// The blur reaches this far each way, and so its output lags as far behind its input.
constexpr int kBlurReach = 4;
// A value leaves the blur's recursion this many steps after it entered.
constexpr int kBlurSpan = 2 * kBlurReach + 2;
// What is blurred: a, b, a^2, b^2 and a b.
constexpr int kBlurredPlanes = 5;

// A figure for each of the lines that are worked on side by side.
using MetricLine = float[kMetricBlock];

// The last two outputs of each of the blur's three oscillators.
struct Oscillators {
  MetricLine last[3], earlier[3];
};

// What the downward blur of a block's columns carries to the block below. It starts as zeros.
struct alignas(64) BlurColumns {
  Oscillators oscillators[kBlurredPlanes];
  MetricLine inputs[kBlurredPlanes][kBlurSpan];
};

// The error maps. The last repeats the first, but is zero where the planes are flat and equal.
enum ErrorMap { kDissimilarity, kAddedEdges, kLostEdges, kSubjectDissimilarity, kErrorMaps };

// For each map, the sums of its values and of their fourth powers.
struct alignas(64) ErrorLines {
  MetricLine sums[kErrorMaps][2];
};

// The next kMetricBlock rows of one channel of both pictures, with zeros outside the picture. The
// errors come out kBlurReach rows higher and as many columns to the left, so those are read too.
struct MetricStrip {
  const float *original, *shown;
  int stride, blocks;
  int first_row, end_row;       // of the errors that count
  const std::int32_t* counted;  // for each column of errors, all ones or zero
};

struct MetricKernels {
  // The responses of the three cones, `stride` apart, to pixels seen over the sRGB grey
  // `background` (0..1). Returns whether all are opaque, those up to the next kPad included.
  bool (*to_cones)(const std::uint32_t* pixels, int count, float background, float* cones,
                   std::ptrdiff_t stride);
  // The metric's X, Y and B. A null channel is left out.
  void (*to_xyb)(const float* cones, std::ptrdiff_t stride, int count, float* const xyb[3]);
  // The means of `count` squares of 2x2. Exact.
  void (*halve)(const float* upper, const float* lower, int count, float* out);
  // Adds the strip's errors to `errors`. There is one BlurColumns for each block.
  void (*add_strip_errors)(const MetricStrip&, BlurColumns*, ErrorLines& errors);
};

}  // namespace fewhue
