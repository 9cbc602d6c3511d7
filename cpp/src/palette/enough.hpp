// A palette of no more colours than an error needs, judged on the survey alone.
#pragma once

#include "palette/design.hpp"

namespace fewhue {

// All of the request's colours, if even they leave more than `enough_mse`.
Design design_enough(const Survey& survey, const Request& request, double enough_mse, Job& job);

}  // namespace fewhue
