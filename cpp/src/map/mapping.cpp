#include "map/mapping.hpp"

#include <string>

#include "base/util.hpp"

namespace fewhue {

void check_palette_size(const Palette& palette) {
  if (palette.empty() || palette.size() > kMaxColors) {
    reject("palette must have from 1 to 256 entries, not " + std::to_string(palette.size()));
  }
}

Space checked_mapping_space(const Options& options, Space usual) {
  if (options.dither < Dither::none || options.dither > Dither::blue_noise) {
    reject("dither must be none, floyd_steinberg, atkinson, bayer or blue_noise");
  }
  if (options.dither_strength &&
      !(*options.dither_strength >= 0 && *options.dither_strength <= 1)) {
    reject("dither_strength must be from 0 to 1, not " + std::to_string(*options.dither_strength));
  }
  if (options.threads < 0) reject("threads must not be negative");
  const Space space = options.space.value_or(usual);
  if (space != Space::rgb && space != Space::perceptual) reject("space must be rgb or perceptual");
  return space;
}

}  // namespace fewhue
