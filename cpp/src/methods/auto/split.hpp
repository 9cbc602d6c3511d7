#pragma once

#include <vector>

#include "image/space.hpp"

namespace fewhue {

// Consecutive points.
struct Group {
  int first;
  Moments moments;
  int count() const { return static_cast<int>(moments.count); }
};

// Splits the group with the largest error at its mean, across its principal axis, until there are
// `most` or no group has any error. Reorders the points.
std::vector<Group> split_into_groups(Points& points, int most, bool translucent);

}  // namespace fewhue
