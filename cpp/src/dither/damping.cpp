// The adaptive constants were tuned with those in space.cpp, on the same photos.
#include "dither/damping.hpp"

#include <algorithm>

#include "util.hpp"

namespace fewhue {
namespace {

constexpr int kAll = low_half(kDropAllError);

// 12% of the error is dropped in a smooth area, half in light texture and all of it at an edge.
// The cap, 1.25 levels where it is smooth, lets a coarse palette still get the right tone.
constexpr Damping kAdaptive = {kAll * 12 / 100, kAll * 51 / 1000, 20, 48, 8, 35};

Damping damping_for(const Options& options) {
  if (!options.dither_strength) return kAdaptive;
  return {round_to_int((1 - *options.dither_strength) * kAll), 0, kAll, 0, 0, 0};
}

}  // namespace

void read_clamped(const Image& image, std::int64_t x, std::int64_t y, int count, Rgba* out) {
  const std::int64_t row = std::clamp<std::int64_t>(y, 0, image.height() - 1) * image.width();
  const std::int64_t first = std::clamp<std::int64_t>(x, 0, image.width() - 1);
  const std::int64_t last = std::clamp<std::int64_t>(x + count - 1, 0, image.width() - 1);
  const auto inside = static_cast<int>(last - first + 1);
  const auto before = static_cast<int>(std::clamp<std::int64_t>(first - x, 0, count - inside));
  image.read(row + first, inside, out + before);
  std::fill(out, out + before, out[before]);
  std::fill(out + before + inside, out + count, out[before + inside - 1]);
}

DampingPlanner::DampingPlanner(const Mapping& mapping)
    : damping_(damping_for(mapping.options)), exact_(mapping.palette) {}

void DampingPlanner::plan(const Rgba* above, const Rgba* row, const Rgba* below, int count,
                          std::int32_t* out) const {
  const Rgba* const cross[5] = {row, row - 1, row + 1, above, below};
  kernels().roughness(cross, count, out);
  kernels().plan_damping(row, out, count, damping_, exact_.lookup(), out);
}

}  // namespace fewhue
