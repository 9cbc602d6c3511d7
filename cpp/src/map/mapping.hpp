// What every way of choosing indices is given.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/image.hpp"
#include "image/space.hpp"

namespace fewhue {

// Mapping a pixel takes as long as the plain passes of Job::workers_for() take for so many.
constexpr int kMappingCost = 6;

struct Mapping {
  const Image& image;
  const Colors& palette;
  const WorkingSpace& space;  // translucent if the image or the palette is
  const Options& options;
  Job& job;
  std::uint8_t* indices;  // one for each pixel, without padding
  bool fitted = false;    // whether the palette was designed for this image
  // If the palette is for some of the tiles only, the entries of all their palettes.
  const Colors* all_tiles = nullptr;
};

void check_palette_size(const Palette& palette);

// Checks the options that mapping reads. The result is the space to map in.
Space checked_mapping_space(const Options& options, Space usual = Space::perceptual);

}  // namespace fewhue
