// The loop of the divisive methods, which differ in what they split next and where.
#pragma once

#include <array>

#include "methods/method.hpp"
#include "methods/shared/histogram.hpp"

namespace fewhue {

// A run of bins, whose order is unspecified.
struct Part {
  Part(Bin* from, Bin* to);

  Bin* begin() const { return first; }
  Bin* end() const { return last; }

  Bin *first, *last;
  Tally tally;
  double error;  // squared, about the mean
};

// Splits the most urgent part of two bins or more until there are enough, and gives their means.
// `split` reorders a part's bins and returns the first of the second part; neither is empty.
Proposal divide(const Problem& problem, int bits, double (*urgency)(const Part&),
                Bin* (*split)(const Part&));

inline double error_of(const Part& part) { return part.error; }

// Median cut and Wu's method cut boxes of a 5-bit grid between its slices.
constexpr int kBoxBits = 5, kSlices = 1 << kBoxBits;
inline int slice_of(const Bin& bin, int axis) { return bin.corner[axis] >> (8 - kBoxBits); }
std::array<Tally, kSlices> slices_of(const Part& box, int axis);
Bin* cut_after(const Part& box, int axis, int slice);

}  // namespace fewhue
