// The vector loops of the default method's clustering. See kernels.hpp.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

constexpr int kNeighbours = 16;

struct Moments {
  std::int64_t count, sum[4], product[4][4];  // product[i][j] for i <= j
};

struct ClusteringKernels {
  Moments (*moments)(PointSpan points, int count, bool translucent);
  // Moves the points with p . axis < threshold to the front, stably, and returns their number.
  // Leaves what follows them as it was. `spare` holds 2 (count + kPad) words.
  int (*partition)(std::int32_t* xy, std::int32_t* zw, int count, const int axis[4], int threshold,
                   std::int32_t* spare);
  // The `ranks` least keys of each point, ascending: keys[rank * stride + point]. There must be
  // room for kNeighbours ranks, and no more points than entries.
  void (*rank_entries)(PointSpan points, int count, const Entry* entries, int entry_count,
                       int ranks, std::int32_t* keys, int stride);
  // Lists (first + i) << 8 | index for each point i whose nearest entry is not its label.
  int (*find_moves)(PointSpan points, const std::int32_t* labels, int first, int count,
                    const Entry* entries, int entry_count, std::int32_t* moves);
};

}  // namespace fewhue
