// S. C. Cheng and C. K. Yang, "A fast and novel technique for color quantization using reduction of
// color space dimensionality", Pattern Recognition Letters 22(8), 2001. Nothing was tuned.
#include <algorithm>
#include <cstdint>

#include "methods/shared/division.hpp"

namespace fewhue {
namespace {

// The mean projection on a line is the projection of the mean, so the cut passes through the mean.
Bin* split_towards_farthest(const Part& cluster) {
  // From the mean, times the count: whole numbers, so that the side of each colour is exact.
  using Offset = std::array<std::int64_t, 4>;
  const auto offset_of = [&](const Bin& color) {
    Offset offset{};
    for (int c = 0; c < 4; ++c) {
      offset[c] = std::int64_t{cluster.tally.count} * color.corner[c] - cluster.tally.sum[c];
    }
    return offset;
  };
  const auto dot = [](const Offset& a, const Offset& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  };

  Offset line{};
  std::int64_t longest = 0;
  for (const Bin& color : cluster) {
    const Offset offset = offset_of(color);
    const std::int64_t length = dot(offset, offset);
    if (length > longest || (length == longest && offset < line)) {
      longest = length;
      line = offset;
    }
  }
  return std::partition(cluster.first, cluster.last,
                        [&](const Bin& color) { return dot(offset_of(color), line) <= 0; });
}

Proposal design(const Problem& problem) {
  return divide(problem, 8, error_of, split_towards_farthest);
}

}  // namespace

Method cheng_method() {
  return {{"cheng",
           "Splits the worst cluster across the line from its mean to its farthest colour",
           "Cheng and Yang, 2001",
           false,
           {}},
          design};
}

}  // namespace fewhue
