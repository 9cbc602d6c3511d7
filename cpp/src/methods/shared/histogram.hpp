#pragma once

#include <cstdint>
#include <vector>

#include "methods/shared/tally.hpp"

namespace fewhue {

struct Bin {
  Pixel corner;  // its lowest colour
  Tally tally;
  std::int64_t squares;  // the sum of its pixels' squared lengths
};
using Bins = std::vector<Bin>;

// The occupied cells of a grid with `bits` bits an axis, in order of first appearance. With 8 bits
// they are the distinct colours.
Bins histogram(const std::vector<Pixel>& pixels, int bits);

// The means of the `count` fullest that are not empty; ties go to the first.
std::vector<Vec4> fullest_means(std::vector<Tally> tallies, int count);

}  // namespace fewhue
