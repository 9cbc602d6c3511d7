// SSIMULACRA2 for the core's own use. fewhue.hpp has the contract.
#pragma once

#include <cstdint>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

struct Ssimulacra2 {
  double whole;  // the ordinary score
  // With the errors averaged over all but the plain background: the blocks of 8x8 that are one
  // colour, or clear, and are shown exactly. A photo on a page scores about as it does alone.
  double subject;
};

// Fills the job's current stage. The images have one size, and are mirrored out to `least_side`.
Ssimulacra2 measure_ssimulacra2(const Image& original, const Image& shown, Job& job,
                                std::int64_t least_side = 1);

}  // namespace fewhue
