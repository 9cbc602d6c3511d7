#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/util.hpp"
#include "methods/method.hpp"
#include "methods/shared/tally.hpp"

namespace fewhue {

// Converts the sample in runs that stay in the cache. Fresh memory for a copy of it would cost as
// much as a histogram does.
template <class Visit>
void for_each_pixel(const Colors& sample, const WorkingSpace& space, Job& job, Visit visit) {
  constexpr std::ptrdiff_t kRunLength = 2048;
  Colors run;
  for (auto next = sample.begin(); next != sample.end(); next += count_of(run)) {
    job.checkpoint(0);
    run.assign(next, next + std::min(kRunLength, sample.end() - next));
    for (const Pixel& pixel : space.pixels(run)) visit(pixel);
  }
}

struct Bin {
  Pixel corner;  // its lowest colour
  Tally tally;
  std::int64_t squares;  // the sum of its pixels' squared lengths
};
using Bins = std::vector<Bin>;

// The occupied cells of a grid with `bits` bits an axis, in order of first appearance. With 8 bits
// they are the distinct colours.
Bins histogram(const Problem& problem, int bits);

// The means of the `count` fullest that are not empty; ties go to the first.
std::vector<Vec4> fullest_means(std::vector<Tally> tallies, int count);

}  // namespace fewhue
