// quantize() and remap() with a palette for each tile. fewhue.hpp has the contract.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>

#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

// Both cut the image's alpha, and fill the result's palette, counts and tile_palettes.
void quantize_tiles(Image& image, const Options& options, Job& job, Result& result,
                    std::uint8_t* indices);
void remap_tiles(Image& image, const Palette& palette, const Options& options, Job& job,
                 Result& result, std::uint8_t* indices);

}  // namespace fewhue
