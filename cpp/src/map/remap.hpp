// The mapping stage: an image and a palette in, indices out.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

#include "map/mapping.hpp"

namespace fewhue {

void check_palette_size(const Palette& palette);

// Makes the image's alpha all or nothing, unless the palette has a translucent entry.
void cut_alpha_for_palette(Image& image, const Palette& palette);

// Checks a palette that the caller gave, and applies the alpha rules of remap() to it and to the
// image. Returns the alpha that the image then has.
AlphaKinds fit_alpha_to_palette(Image& image, Palette& palette, Job& job);

// Fills the indices, and returns how many pixels each entry has.
std::vector<std::int64_t> map_image(const Mapping& mapping, Dither dither);

}  // namespace fewhue
