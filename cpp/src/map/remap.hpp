// The mapping stage: an image and a palette in, indices out.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/image.hpp"
#include "image/space.hpp"

namespace fewhue {

struct Mapping {
  const Image& image;
  const Colors& palette;
  const WorkingSpace& space;  // translucent if the image or the palette is
  const Options& options;
  Job& job;
  std::uint8_t* indices;  // one for each pixel, without padding
  bool fitted = false;    // whether the palette was designed for this image
};

void check_palette_size(const Palette& palette);

// Makes the image's alpha all or nothing, unless the palette has a translucent entry.
void cut_alpha_for_palette(Image& image, const Palette& palette);

// Checks a palette that the caller gave, and applies the alpha rules of remap() to it and to the
// image. Returns the alpha that the image then has.
AlphaKinds fit_alpha_to_palette(Image& image, Palette& palette, Job& job);

// Fills the indices, and returns how many pixels each entry has.
std::vector<std::int64_t> map_image(const Mapping& mapping, Dither dither);

}  // namespace fewhue
