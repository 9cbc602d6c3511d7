#include "palette/request.hpp"

#include <cmath>
#include <string>

#include "base/util.hpp"

namespace fewhue {
namespace {

std::string text_of(Color c) {
  return "(" + std::to_string(c.r) + ", " + std::to_string(c.g) + ", " + std::to_string(c.b) +
         (c.a == 255 ? "" : ", " + std::to_string(c.a)) + ")";
}

Palette checked_keep(const Options& options, const Grid& grid) {
  Palette keep;
  Colors seen;
  for (const Color color : options.keep) {
    const Rgba packed = pack({color})[0];
    if (contains(seen, packed)) continue;
    if (grid.snap(packed) != packed) {
      reject("keep has " + text_of(color) + ", which is not on the grid of bits; the nearest is " +
             text_of(unpack(grid.snap(packed))));
    }
    if (count_of(keep) == options.colors) {
      reject("keep has more colours than the " + std::to_string(options.colors) +
             " that colors allows");
    }
    keep.push_back(color);
    seen.push_back(packed);
  }
  return keep;
}

}  // namespace

Grid::Grid(const std::array<int, 4>& bits) {
  for (int c = 0; c < 4; ++c) {
    if (bits[c] < 1 || bits[c] > 8)
      reject("bits must be from 1 to 8, not " + std::to_string(bits[c]));
    steps_[c] = (1 << bits[c]) - 1;
    coarse_ = coarse_ || bits[c] < 8;
  }
}

Rgba Grid::snap(Rgba color) const {
  if (!coarse_) return color;
  const auto snapped = [&](int c) {
    const int step = (channel(color, c) * steps_[c] + 127) / 255;
    return (step * 255 + steps_[c] / 2) / steps_[c];
  };
  return without_hidden_color(pack(snapped(0), snapped(1), snapped(2), snapped(3)));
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

Request::Request(const Options& options)
    : method(find_method(options.method)),
      settings(method.info, options.method_options),
      space(checked_mapping_space(options, method.policy.space)),
      grid(options.bits),
      colors(options.colors),
      seed(options.seed),
      start(pack(options.start)) {
  if (colors < 1 || colors > kMaxColors)
    reject("colors must be from 1 to 256, not " + std::to_string(colors));
  if (options.target_psnr && !(*options.target_psnr > 0))
    reject("target_psnr must be a positive number of dB");
  if (!start.empty() && !method.info.warm_start) {
    reject("method '" + method.info.name + "' cannot go on from a palette, so it takes no start");
  }
  if (options.start.size() > static_cast<std::size_t>(colors)) {
    reject("start has " + std::to_string(start.size()) + " entries, but colors is " +
           std::to_string(colors));
  }
  keep = checked_keep(options, grid);
}

bool Request::leaves_palette_free(int entries) const {
  constexpr int kFineSteps = 7;  // three bits
  return 2 * count_of(keep) <= entries && grid.fewest_steps() >= kFineSteps;
}

Sampling Request::sampling() const {
  const auto choose = method.policy.sampling;
  return choose != nullptr ? choose(settings, colors, space) : Sampling{};
}

}  // namespace fewhue
