// The public operations on still images: survey, design, map.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <limits>
#include <new>
#include <string>

#include "base/renumbering.hpp"
#include "base/util.hpp"
#include "image/metrics.hpp"
#include "map/alpha.hpp"
#include "map/independent.hpp"
#include "map/remap.hpp"
#include "palette/design.hpp"
#include "palette/independent.hpp"
#include "tiles/tiles.hpp"

namespace fewhue {
namespace {

std::uint8_t* output_for(const Image& image, Result& result, std::uint8_t* given) {
  if (given != nullptr) return given;
  if (static_cast<std::uint64_t>(image.size()) > result.indices.max_size()) throw std::bad_alloc();
  result.indices.resize(static_cast<std::size_t>(image.size()));
  return result.indices.data();
}

bool needs_alpha(const AlphaKinds& kinds, const Colors& palette) {
  return kinds.clear || kinds.translucent ||
         !std::all_of(palette.begin(), palette.end(), is_opaque);
}

void drop_unused_entries(Result& result, std::size_t kept, std::uint8_t* indices,
                         std::int64_t pixels) {
  Renumbering renumbered{};
  std::size_t used = 0;
  for (std::size_t i = 0; i < result.palette.size(); ++i) {
    if (i >= kept && result.counts[i] == 0) continue;
    renumbered[i] = static_cast<std::uint8_t>(used);
    result.palette[used] = result.palette[i];
    result.counts[used++] = result.counts[i];
  }
  if (used == result.palette.size()) return;
  result.palette.resize(used);
  result.counts.resize(used);
  renumber_indices(indices, pixels, renumbered);
}

// The MSE of the image when it is mapped without dither.
double error_with(const ImageView& view, Mapping mapping) {
  std::vector<std::uint8_t> indices(static_cast<std::size_t>(mapping.image.size()));
  mapping.indices = indices.data();
  map_undithered(mapping);
  Palette shown(indices.size());
  std::transform(indices.begin(), indices.end(), shown.begin(),
                 [&](std::uint8_t index) { return unpack(mapping.palette[index]); });
  return difference(view, ImageView(shown.data(), view.width, view.height, Channels::rgba)).mse;
}

void finish(Result& result, const Image& image, const Options& options, const std::uint8_t* indices,
            Job& job) {
  if (options.measure) result.mse = estimate_mse(image, pack(result.palette), indices);
  job.finish();
}

void quantize_layers(const Image& image, const Request& request, const Options& options, Job& job,
                     Result& result, std::uint8_t* indices) {
  std::vector<Survey> surveys(kLayers.size(), Survey(request.sampling(), request.seed));
  survey_layers(surveys, image, job);
  job.begin_stage(0.6);
  const DesignedPalette designed = design_layers(surveys, request, job);
  job.begin_stage(1);
  result.palette = unpack(designed.palette);
  result.iterations = designed.iterations;
  result.converged = designed.converged;
  result.counts = map_layers(image, result.palette, request.space,
                             request.leaves_palette_free(request.colors), options, job, indices);
  drop_unused_entries(result, request.keep.size(), indices, image.size());
  finish(result, image, options, indices, job);
}

// With kDefaults, it reaches none of the code that only other options need.
template <bool kDefaults>
Result quantize_with(const ImageView& view, const Options& options, std::uint8_t* indices) {
  Request request(options);
  request.history = options.history;
  request.maps_plainly = options.dither == Dither::none;
  Job job(options);
  job.begin_stage(0.02);
  Image image(view, job);
  if (options.alpha == Alpha::binary) image.cut_alpha(kAlphaCut);
  Result result;
  indices = output_for(image, result, indices);
  job.begin_stage(0.2);
  if (!kDefaults && options.palettes != 0) {
    quantize_tiles(image, options, job, result, indices);
    finish(result, image, options, indices, job);
    return result;
  }
  if (!kDefaults && options.alpha == Alpha::independent) {
    const AlphaKinds kinds = image.alpha_kinds(job);
    if (kinds.clear || kinds.translucent) {
      quantize_layers(image, request, options, job, result, indices);
      return result;
    }
  }
  Survey survey(request.sampling(), request.seed);
  survey.add(image, job);

  // Fills the result, using the progress from `from` to `to`. Returns whether it meets the target.
  const auto attempt = [&](int colors, double from, double to) {
    job.begin_stage((from + to) / 2);
    const DesignedPalette designed = design(survey, request, colors, job);
    job.begin_stage(to);
    const WorkingSpace space(request.space, needs_alpha(survey.alpha, designed.palette));
    const bool fitted = request.leaves_palette_free(colors);
    const Mapping mapping = {image, designed.palette, space, options, job, indices, fitted};
    result.counts = kDefaults || !designed.needs_dither ? map_undithered(mapping)
                                                        : map_image(mapping, options.dither);
    result.palette = public_palette(designed.palette, request);
    result.iterations = designed.iterations;
    result.converged = designed.converged;
    if (kDefaults) return true;
    result.history.clear();
    for (const Colors& stage : designed.stages) {
      const WorkingSpace own(request.space, needs_alpha(survey.alpha, stage));
      result.history.push_back(
          error_with(view, {image, stage, own, options, job, nullptr, fitted}));
    }
    return !options.target_psnr ||
           reaches_psnr(image, designed.palette, indices, *options.target_psnr, job);
  };

  if (!options.target_psnr) {
    attempt(request.colors, 0.2, 1);
  } else if (!attempt(request.colors, 0.2, 0.28)) {
    result.target_reached = false;
  } else {
    result.target_reached = true;
    int low = fewest_colors(survey, request), enough = request.colors, latest = enough;
    for (double done = 0.28; low < enough; done += 0.08) {
      latest = (low + enough) / 2;
      if (attempt(latest, done, done + 0.08)) {
        enough = latest;
      } else {
        low = latest + 1;
      }
    }
    if (latest != enough) attempt(enough, 0.92, 1);
  }
  drop_unused_entries(result, request.keep.size(), indices, image.size());
  if (!kDefaults) finish(result, image, options, indices, job);
  return result;
}

}  // namespace

Result quantize(const ImageView& view) { return quantize_with<true>(view, {}, nullptr); }

Result quantize(const ImageView& view, const Options& options, std::uint8_t* indices) {
  return quantize_with<false>(view, options, indices);
}

Result remap(const ImageView& view, const Palette& palette, const Options& options,
             std::uint8_t* indices) {
  const Space space = checked_mapping_space(options);
  Job job(options);
  job.begin_stage(0.1);
  Image image(view, job);
  Result result;
  check_palette_size(palette);
  indices = output_for(image, result, indices);
  if (options.palettes != 0) {
    remap_tiles(image, palette, options, job, result, indices);
    finish(result, image, options, indices, job);
    return result;
  }
  result.palette = options.alpha == Alpha::binary ? with_clear_first(palette, "palette") : palette;
  if (options.alpha == Alpha::independent) {
    job.begin_stage(1);
    result.counts = map_layers(image, result.palette, space, options.fitted, options, job, indices);
    finish(result, image, options, indices, job);
    return result;
  }
  const AlphaKinds kinds =
      fit_alpha_to_palette(image, result.palette, job, options.alpha != Alpha::nearest);
  job.begin_stage(1);
  const Colors colors = pack(result.palette);
  const WorkingSpace working(space, needs_alpha(kinds, colors));
  result.counts =
      map_image({image, colors, working, options, job, indices, options.fitted}, options.dither);
  finish(result, image, options, indices, job);
  return result;
}

}  // namespace fewhue
