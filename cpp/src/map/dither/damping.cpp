// The adaptive constants were tuned with those in space.cpp, on the same photos.
#include "map/dither/damping.hpp"

#include <algorithm>
#include <cassert>

#include "base/random.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kAll = low_half(kDropAllError);

constexpr int kLevel = 16;

// With a palette that fits the picture, 14% of the error is dropped in a smooth area, half in light
// texture and all of it at an edge, where the eye misses nothing and the file gains. The cap, 1.25
// levels where it is smooth, lets a coarse palette still get the right tone.
constexpr Damping for_fitting_palette() {
  Damping damping{};
  damping.loss_base = kAll * 14 / 100;
  damping.loss_slope = kAll * 39 / 1000;
  damping.cap_base = kLevel * 5 / 4;
  damping.cap_slope = kLevel;
  damping.knee = 8;
  damping.most = 35;
  return damping;
}

// Inks must keep the tone of texture and of strokes too. Only at an edge from nearly black to
// nearly white are up to 25 levels dropped, so that scanned print stays clean.
constexpr Damping for_inks() {
  Damping damping{};
  damping.loss_base = kAll * 12 / 100;
  damping.loss_slope = kAll / 100;
  damping.cap_base = kLevel * 5 / 4;
  damping.cap_slope = kLevel / 4;
  damping.least = 256;
  damping.knee = damping.most = 100;
  return damping;
}

constexpr Damping for_strength(int loss) {
  Damping damping{};
  damping.loss_base = loss;
  damping.cap_base = kAll;
  return damping;
}

// A palette with no more entries is always inks, whether it was designed for the picture or given.
// So few designed ones may have no shade for a pale stroke.
constexpr int kMostFittedInks = 4, kMostGivenInks = 16;
// A larger one is too, if it leaves the pixels that it lacks this many levels off on average. One
// of 32 entries that was designed for a photo leaves 8 to 20.
constexpr int kMostMisfit = 22;
constexpr int kProbes = 1024, kLeastProbes = 8;

bool are_inks(const Mapping& m) {
  const Colors& palette = m.all_tiles != nullptr ? *m.all_tiles : m.palette;
  if (count_of(palette) <= (m.fitted ? kMostFittedInks : kMostGivenInks)) return true;
  if (m.fitted) return false;
  Random random(0);
  Colors probes(kProbes);
  for (Rgba& color : probes)
    m.image.read(
        static_cast<std::int64_t>(random.next() % static_cast<std::uint64_t>(m.image.size())), 1,
        &color);
  const Points points = m.space.points(probes);
  const std::vector<Entry> entries = entries_for(m.space.points(palette));
  const std::vector<std::int32_t> keys = nearest_keys(points, entries);
  int lacking = 0, error = 0;
  for (int i = 0; i < kProbes; ++i) {
    const int own = squared_distance(probes[i], palette[keys[i] & 255]);
    lacking += own > 0 ? 1 : 0;
    error += own;
  }
  return lacking < kLeastProbes || error > kMostMisfit * kMostMisfit * lacking;
}

Damping damping_for(const Options& options, bool inks) {
  if (options.dither_strength)
    return for_strength(round_to_int((1 - *options.dither_strength) * kAll));
  return inks ? for_inks() : for_fitting_palette();
}

}  // namespace

void read_clamped(const Image& image, std::int64_t x, std::int64_t y, int count, Rgba* out) {
  assert(count > 0);
  const std::int64_t row = std::clamp<std::int64_t>(y, 0, image.height() - 1) * image.width();
  const std::int64_t first = std::clamp<std::int64_t>(x, 0, image.width() - 1);
  const std::int64_t last = std::clamp<std::int64_t>(x + count - 1, 0, image.width() - 1);
  const auto inside = static_cast<int>(last - first + 1);
  const auto before = static_cast<int>(std::clamp<std::int64_t>(first - x, 0, count - inside));
  image.read(row + first, inside, out + before);
  std::fill(out, out + before, out[before]);
  std::fill(out + before + inside, out + count, out[before + inside - 1]);
}

DampingPlanner::DampingPlanner(const Mapping& mapping, const GreyGuard& guard)
    : inks_(are_inks(mapping)),
      keeps_greys_(guard.is_needed() ? inks_ || !mapping.fitted : inks_ && guard.greys_are_pure()),
      damping_(damping_for(mapping.options, inks_)),
      exact_(mapping.palette) {}

void DampingPlanner::plan(const Rgba* above, const Rgba* row, const Rgba* below, int count,
                          std::int32_t* out) const {
  assert(count >= 0 && count <= kRun);
  const Rgba* const cross[5] = {row, row - 1, row + 1, above, below};
  kernels().pixel.roughness(cross, count, out);
  dithering_kernels().dither.plan_damping(row, out, count, damping_, exact_.lookup(), out);
}

}  // namespace fewhue
