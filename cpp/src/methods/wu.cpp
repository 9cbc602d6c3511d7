// X. Wu, "Efficient statistical computations for optimal color quantization", Graphics Gems II,
// 1991; the "GOB" of Park, Kim and Cha. Nothing was tuned.
//
// Wu reads a box's moments from one cumulative table, which would have a million cells with alpha.
// Accumulating them along each axis of the box gives the same sums, and so the same cuts.
#include "methods/shared/division.hpp"

namespace fewhue {
namespace {

Bin* split_for_least_error(const Part& box) {
  int best_axis = 0, best_slice = 0;
  double most_explained = -1;
  for (int axis = 0; axis < 4; ++axis) {
    if (box.tally.sum[axis] == 0) continue;
    const std::array<Tally, kSlices> slices = slices_of(box, axis);
    Tally below, above = box.tally;
    for (int slice = 0; slice < kSlices; ++slice) {
      if (slices[slice].count == 0) continue;
      below.add(slices[slice]);
      above.add(slices[slice], -1);
      if (above.count == 0) break;
      const double explained = below.explained() + above.explained();
      if (explained > most_explained) {
        most_explained = explained;
        best_axis = axis;
        best_slice = slice;
      }
    }
  }
  return cut_after(box, best_axis, best_slice);
}

Proposal design(const Problem& problem) {
  return divide(problem, kBoxBits, error_of, split_for_least_error);
}

}  // namespace

Method wu_method() {
  return {{"wu",
           "Splits the box with the largest error where that leaves the least",
           "Wu, 1991",
           false,
           {}},
          design};
}

}  // namespace fewhue
