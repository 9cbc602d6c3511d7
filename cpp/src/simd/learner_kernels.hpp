// The vector loops that the published methods share. See kernels.hpp.
#pragma once

namespace fewhue {

struct LearnerKernels {};

}  // namespace fewhue
