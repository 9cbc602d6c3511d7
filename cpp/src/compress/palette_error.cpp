#include "compress/palette_error.hpp"

#include <algorithm>

#include "base/util.hpp"
#include "compress/look.hpp"

namespace fewhue {
namespace {

// More would steady the figure, which is then as dear as a small design.
constexpr std::size_t kErrorSamples = 4096;
// Flat areas are only estimated, so what they leave is taken to be at least this share.
constexpr double kLeastOtherShare = 0.02;

}  // namespace

PaletteError::PaletteError(const Survey& survey)
    : flats_(survey.flats), other_pixels_(survey.visible_pixels) {
  Colors colors;
  for (const Flat& flat : flats_) {
    colors.push_back(flat.color);
    other_pixels_ -= flat.pixels;
  }
  other_pixels_ = std::max({other_pixels_, kLeastOtherShare * survey.visible_pixels, 1.0});
  const Colors all = survey.sample(colors);
  for (std::size_t i = 0; i < all.size(); i += all.size() / kErrorSamples + 1)
    sample_.push_back(all[i]);
}

double PaletteError::of(const Colors& palette) const {
  double error = look_error(sample_, palette);
  for (const Flat& flat : flats_) {
    if (!contains(palette, flat.color))
      error += look_error({flat.color}, palette) * flat.pixels / other_pixels_;
  }
  return error;
}

}  // namespace fewhue
