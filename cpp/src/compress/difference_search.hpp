// Chooses the pixels of a PNG without a palette for what they cost to store.
//
// 256 colours end at a score of 75 to 88 on most photos. With the Average filter, a PNG's bytes are
// each pixel's difference from the mean of its left and upper neighbours, as they were decoded. If
// those differences come from a small lattice, Deflate finds long repeats at any fineness.
//
// Each row is a beam search for the tokens with the least sum of error and bits, as in
// compress/row_search.hpp. A path knows its last pixel and the string that it is copying. It goes
// on with any of the lattice's nearest differences that makes a string in Deflate's window, which a
// hash table tells. New strings, runs and literals start from the best path that has just ended.
#pragma once

#include <cstdint>

#include "compress/true_color.hpp"

namespace fewhue {

struct DifferencePlan {
  PngLayout layout;
  const Colors& fixed;   // pixels of these colours stay exact, as do alpha 0 and 255
  double level;          // see compress/search_plan.hpp
  double lattice_level;  // the one that the lattice's steps suit
  Effort effort;
  const std::uint8_t* exact = nullptr;  // optional, in packed rows: whether a pixel must stay exact
};

TrueColor choose_differences(const Image& image, const DifferencePlan& plan, Job& job);

// What photos score: 90 at this level, and less by this slope of goals.hpp's straight scale.
constexpr double kLevelFor90 = 0.8, kTrueColorSlope = 0.4;
// The lattice's steps end here.
constexpr double kCoarsestTrueColorLevel = 10;
double true_color_level_for(double score);
double true_color_score_at(double level);

}  // namespace fewhue
