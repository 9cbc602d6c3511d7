// The look space has no cheap inverse, and rounding in it is not rounding in RGB. So each entry
// walks among its neighbours on the grid of colours.
#include "compress/refit.hpp"

#include <algorithm>

#include "base/color_set.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"

namespace fewhue {
namespace {

constexpr std::array kStepSizes = {4, 2, 1, 1};
// An entry with this many pixels behind it moves half the way, as their mean is still noisy.
constexpr double kDoubtPixels = 60;

constexpr int kNeighbourCount = 29, kItself = 13;

void find_neighbours(Rgba color, int step, Rgba* out) {
  std::array<std::array<Rgba, 3>, 4> levels{};  // of each channel, in its place
  for (int c = 0; c < 4; ++c) {
    const bool is_alpha = c == 3;
    const int own = channel(color, c), reach = is_alpha && is_opaque(color) ? 0 : step;
    const int least = is_alpha ? 1 : 0, most = is_alpha && !is_opaque(color) ? 254 : 255;
    for (int i = 0; i < 3; ++i)
      levels[c][i] = static_cast<Rgba>(std::clamp(own + (i - 1) * reach, least, most)) << 8 * c;
  }
  for (const Rgba b : levels[2]) {
    for (const Rgba g : levels[1]) {
      for (const Rgba r : levels[0]) *out++ = r | g | b | (color & kOpaqueBits);
    }
  }
  for (const int i : {0, 2}) *out++ = (color & ~kOpaqueBits) | levels[3][i];
}

using Goal = std::array<float, 4>;

// Among the neighbours that start at `first`.
int nearest_to(const Goal& goal, const Points& points, int first) {
  std::array<float, kNeighbourCount> distances{};
  for (int i = 0; i < kNeighbourCount; ++i) {
    const std::int32_t xy = points.xy[first + i], zw = points.zw[first + i];
    const auto squared = [&](int c, int value) {
      const float difference = static_cast<float>(value) - goal[c];
      return difference * difference;
    };
    distances[i] = (squared(0, low_half(xy)) + squared(1, high_half(xy))) +
                   (squared(2, low_half(zw)) + squared(3, high_half(zw)));
  }
  int best = kItself;
  float least = distances[best];
  for (int i = 0; i < kNeighbourCount; ++i) {
    best += (i - best) * (distances[i] < least ? 1 : 0);
    least = std::min(least, distances[i]);
  }
  return first + best;
}

}  // namespace

Colors refitted(const Colors& palette, const Colors& fixed, const Pulls& pulls) {
  const Points before = look_points(palette);
  std::vector<int> movers;
  std::vector<Goal> goals;
  for (int i = 0; i < count_of(palette); ++i) {
    const Pull& pull = pulls[i];
    if (pull.weight == 0 || 2 * pull.exact > pull.pixels || contains(fixed, palette[i])) continue;
    const double trust =
        static_cast<double>(pull.pixels) / (static_cast<double>(pull.pixels) + kDoubtPixels);
    movers.push_back(i);
    goals.emplace_back();
    for (int c = 0; c < 4; ++c)
      goals.back()[c] = static_cast<float>(
          before[i][c] +
          trust *
              (static_cast<double>(pull.sum[c]) / static_cast<double>(pull.weight) - before[i][c]));
  }

  Colors moved = palette, around;
  for (const int step : kStepSizes) {
    around.resize(movers.size() * kNeighbourCount);
    for (std::size_t m = 0; m < movers.size(); ++m)
      find_neighbours(moved[movers[m]], step, &around[m * kNeighbourCount]);
    const Points points = look_points(around);
    for (int m = 0; m < count_of(movers); ++m)
      moved[movers[m]] = around[nearest_to(goals[m], points, m * kNeighbourCount)];
  }

  Colors result = palette;
  for (const int i : movers) {
    if (!contains(result, moved[i])) result[i] = moved[i];
  }
  return result;
}

}  // namespace fewhue
