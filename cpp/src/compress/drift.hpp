// Whether things keep their colours. Thin text can turn from yellow to green without making a blot,
// and at a low quality without costing much score.
#pragma once

#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

// The original's pixels are grouped by their colours. This is the largest difference of CIELAB's a*
// and b* between the mean of a group and the mean of what is shown for it, less that of L*. Groups
// of few pixels are left out.
double largest_drift(const Image& original, const Image& shown, Job& job);

// The limit for a picture that is meant to reach this score.
double drift_limit(double score);

}  // namespace fewhue
