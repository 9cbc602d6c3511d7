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

// Both fill the job's current stage. The images have one size.
Ssimulacra2 measure_ssimulacra2(const Image& original, const Image& shown, Job& job);
// There is an index for each pixel, in raster order, and each is within the palette.
Ssimulacra2 measure_ssimulacra2(const Image& original, const Colors& palette,
                                const std::uint8_t* indices, Job& job);

}  // namespace fewhue
