#include "compress/palette_sizes.hpp"

#include <algorithm>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// More would steady the figure, which is then as dear as a small design.
constexpr std::size_t kErrorSamples = 4096;
// Flat areas are only estimated, so what they leave is taken to be at least this share.
constexpr double kLeastOtherShare = 0.02;
// The error is measured at palette sizes this factor apart, and interpolated between them.
constexpr int kSizeStep = 3;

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

const Colors& PaletteSizes::of_size(int colors, Job& job) {
  if (palettes_.count(colors) == 0)
    palettes_[colors] = design(survey_, request_, colors, job).palette;
  return palettes_[colors];
}

double PaletteSizes::error_with(int colors, Job& job) {
  if (errors_.count(colors) == 0) errors_[colors] = error_.of(of_size(colors, job));
  return errors_[colors];
}

int PaletteSizes::size_for(double allowed, Job& job) {
  const int fewest = std::min(std::max(fewest_colors(survey_, request_), 2), request_.colors);
  int more = request_.colors;
  if (error_with(more, job) >= allowed) return more;
  for (int fewer = 0; more > fewest; more = fewer) {
    fewer = std::max(more / kSizeStep, fewest);
    if (error_with(fewer, job) < allowed) continue;
    const auto log = [&](double error) { return portable_log2(std::max(error, allowed / 16)); };
    const double share = (log(allowed) - log(error_with(more, job))) /
                         (log(error_with(fewer, job)) - log(error_with(more, job)));
    return std::clamp(round_to_int(more * portable_exp2(share * portable_log2(1.0 * fewer / more))),
                      fewer, more);
  }
  return fewest;
}

}  // namespace fewhue
