#include "survey/survey.hpp"

#include <algorithm>
#include <utility>

#include "base/util.hpp"
#include "survey/marks.hpp"
#include "survey/spots.hpp"

namespace fewhue {
namespace {

// A pixel's importance is kSmoothness / (kSmoothness + roughness), with a floor, since edges that
// the sample never met would get any colour. Tuned with the constants in space.cpp.
constexpr float kSmoothness = 15;
constexpr int kMostRoughness = 50;
constexpr std::int64_t kLargeImage = 3'000'000;  // pixels

// The clear colour and the three largest flat ones, if they cover much of the image. A sample would
// be wasted on them.
Flats background_of(const Flats& flats, const Image& image) {
  Flats background;
  double pixels = 0;
  for (const Flat& flat : flats) {
    if (flat.color != kClear && count_of(background) == 3) continue;
    if (flat.color != kClear) background.push_back(flat);
    pixels += flat.pixels;
  }
  if (pixels < kBackgroundShare * static_cast<double>(image.size())) return {};
  background.push_back({kClear, 0});
  return background;
}

// Every third row of a photo meets any 3 x 3 patch. A drawing's lines can be one pixel thick, or
// two at the sizes of high-density screens.
int census_row_step(const Image& image, bool drawing) {
  if (image.height() <= 64) return 1;
  if (!drawing) return 3;
  return image.size() < kLargeImage ? 1 : 2;
}

std::optional<Rgba> first_faint(const Image& image, Job& job) {
  RunOf<Rgba> run;
  for (std::int64_t start = 0; start < image.size(); start += kRun) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kRun, image.size() - start));
    if (start % (1 << 20) == 0) job.checkpoint(0);
    image.read(start, count, run.data());
    for (int i = 0; i < count; ++i) {
      if (alpha(run[i]) < kAlphaCut) return run[i];
    }
  }
  return std::nullopt;
}

void drop_clear(Probes& probes) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < probes.colors.size(); ++i) {
    if (!probes.roughness.empty()) probes.roughness[kept] = probes.roughness[i];
    probes.colors[kept] = probes.colors[i];
    kept += probes.colors[i] != kClear ? 1 : 0;
  }
  probes.colors.resize(kept);
  if (!probes.roughness.empty()) probes.roughness.resize(kept);
}

}  // namespace

void add_colors(const Image& image, ColorSet& colors, Job& job) {
  RunOf<Rgba> run;
  for (std::int64_t start = 0; start < image.size() && !colors.overflowed(); start += kRun) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kRun, image.size() - start));
    if (start % (1 << 20) == 0) job.checkpoint(start, image.size());
    image.read(start, count, run.data());
    colors.add(run.data(), count);
  }
}

Survey::Survey(const Sampling& sampling, std::uint64_t seed)
    : sampling_(sampling), random_(seed), reservoir_(std::max(sampling.size, 1 << 18)) {}

void Survey::add(const Image& image, Job& job) {
  const bool first = is_empty();
  const AlphaKinds kinds = image.alpha_kinds(job);
  alpha.include(kinds);
  if (kinds.translucent && !alpha.clear && !faint) faint = first_faint(image, job);

  if (image.importance() != nullptr) importance.add(image, job);

  const bool whole = !sampling_.flats && !kinds.clear && image.weights() == nullptr &&
                     image.size() <= sampling_.size;
  width = whole && first ? image.width() : 0;
  if (whole) {
    Colors pixels(static_cast<std::size_t>(image.size()));
    image.read(0, count_of(pixels), pixels.data());
    visible_pixels += count_of(pixels);
    reservoir_.add(std::move(pixels), 1);
  } else if (kinds.translucent || kinds.opaque) {
    add_sample(image, kinds, job);
  }

  add_colors(image, distinct, job);
}

void Survey::add_sample(const Image& image, const AlphaKinds& kinds, Job& job) {
  Spots spots;
  if (image.weights() != nullptr) spots = weighted_spots(image, sampling_.size, random_, job);
  const bool weighted = !spots.at.empty();
  if (!weighted) spots = uniform_spots(image, sampling_.size, random_);

  Flats background;
  if (sampling_.flats) {
    const Flats found = find_flats(image, spots);
    merge_flats(flats, found);
    if (!weighted && spots.pixels_each > 1) background = background_of(found, image);
  } else if (kinds.clear && !weighted) {
    background = {{kClear, 0}};
  }
  if (!background.empty()) {
    std::array<Rgba, 4> colors{};
    for (int i = 0; i < count_of(background); ++i) colors[i] = background[i].color;
    spots = foreground_spots(image, colors, sampling_.size, random_, job);
  }

  // This reads the image in order, which also brings it into the cache for the scattered probes.
  if (sampling_.marks) {
    const bool large = image.size() >= kLargeImage && !image.has_alpha_channel();
    find_marks(image, large ? census_row_step(image, !background.empty()) : 1, marks, job);
  }

  // Thinning the rough parts of a sample that has every pixel would lose them altogether. And in
  // artwork with soft alpha, the edges are the drawing.
  const bool favour_smooth = sampling_.favour_smooth && !kinds.translucent && spots.pixels_each > 1;
  Probes probes = probe(image, spots.at, favour_smooth);
  spots.at = {};
  if (kinds.clear) drop_clear(probes);
  visible_pixels += count_of(probes.colors) * spots.pixels_each;
  // Most images show here that they have too many colours, which saves reading them for that.
  distinct.add(probes.colors.data(), count_of(probes.colors));
  if (sampling_.census_from && visible_pixels >= *sampling_.census_from) {
    census.add(image, probes.colors, spots.pixels_each, background,
               census_row_step(image, !background.empty()), job);
  }

  if (favour_smooth) {
    const float numerator = kSmoothness * static_cast<float>(spots.pixels_each);
    std::vector<float> masses(probes.colors.size());
    for (std::size_t i = 0; i < masses.size(); ++i) {
      masses[i] = numerator /
                  (kSmoothness + static_cast<float>(std::min(probes.roughness[i], kMostRoughness)));
    }
    reservoir_.add(std::move(probes.colors), std::move(masses));
  } else {
    reservoir_.add(std::move(probes.colors), spots.pixels_each);
  }
  for (const Flat& flat : background) {
    if (flat.color == kClear) continue;
    visible_pixels += flat.pixels;
    reservoir_.add({flat.color}, flat.pixels);
  }
}

}  // namespace fewhue
