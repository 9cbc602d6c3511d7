// P. Heckbert, "Color image quantization for frame buffer display", Computer Graphics 16(3), 1982.
// Nothing was tuned.
#include <algorithm>

#include "methods/shared/division.hpp"

namespace fewhue {
namespace {

double population(const Part& box) { return box.tally.count; }

Bin* split_at_median(const Part& box) {
  std::array<int, 4> low = {kSlices, kSlices, kSlices, kSlices}, high{};
  for (const Bin& bin : box) {
    for (int c = 0; c < 4; ++c) {
      low[c] = std::min(low[c], slice_of(bin, c));
      high[c] = std::max(high[c], slice_of(bin, c));
    }
  }
  int axis = 0;
  for (int c = 1; c < 4; ++c) {
    if (high[c] - low[c] > high[axis] - low[axis]) axis = c;
  }

  // The slice that holds the median goes to the lower part, unless it is the last.
  const std::array<Tally, kSlices> slices = slices_of(box, axis);
  int slice = low[axis];
  for (int below = slices[slice].count; 2 * below < box.tally.count && slice + 1 < high[axis];) {
    below += slices[++slice].count;
  }
  return cut_after(box, axis, slice);
}

Proposal design(const Problem& problem) {
  return divide(problem, kBoxBits, population, split_at_median);
}

}  // namespace

Method median_cut_method() {
  return {{"median-cut",
           "Splits the fullest box at the median of its longest side",
           "Heckbert, 1982",
           false,
           {}},
          design};
}

}  // namespace fewhue
