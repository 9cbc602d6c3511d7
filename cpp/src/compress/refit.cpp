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

void add_neighbours(Rgba color, int step, Colors& out) {
  const auto moved = [&](int c, int by) {
    return std::clamp(channel(color, c) + by * step, 0, 255);
  };
  for (int i = 0; i < 27; ++i)
    out.push_back(
        pack(moved(0, i % 3 - 1), moved(1, i / 3 % 3 - 1), moved(2, i / 9 - 1), alpha(color)));
  for (const int by : {-1, 1}) {
    const int a = is_opaque(color) ? 255 : std::clamp(moved(3, by), 1, 254);
    out.push_back((color & ~kOpaqueBits) | pack(0, 0, 0, a));
  }
}
constexpr int kNeighbourCount = 29;

double distance(const Point& point, const std::array<double, 4>& goal) {
  double sum = 0;
  for (int c = 0; c < 4; ++c) sum += (point[c] - goal[c]) * (point[c] - goal[c]);
  return sum;
}

}  // namespace

Colors refitted(const Colors& palette, const Colors& fixed, const Pulls& pulls) {
  const Points before = look_points(palette);
  std::vector<int> movers;
  std::vector<std::array<double, 4>> goals;
  for (int i = 0; i < count_of(palette); ++i) {
    const Pull& pull = pulls[i];
    if (pull.weight == 0 || 2 * pull.exact > pull.pixels || contains(fixed, palette[i])) continue;
    const double trust =
        static_cast<double>(pull.pixels) / (static_cast<double>(pull.pixels) + kDoubtPixels);
    movers.push_back(i);
    goals.emplace_back();
    for (int c = 0; c < 4; ++c)
      goals.back()[c] =
          before[i][c] +
          trust *
              (static_cast<double>(pull.sum[c]) / static_cast<double>(pull.weight) - before[i][c]);
  }

  Colors moved = palette;
  for (const int step : kStepSizes) {
    Colors around;
    for (const int i : movers) add_neighbours(moved[i], step, around);
    const Points points = look_points(around);
    for (int m = 0; m < count_of(movers); ++m) {
      constexpr int kItself = 13;
      const int first = m * kNeighbourCount;
      int best = first + kItself;
      double least = distance(points[best], goals[m]);
      for (int at = first; at < first + kNeighbourCount; ++at) {
        const double own = distance(points[at], goals[m]);
        if (own < least) least = own, best = at;
      }
      moved[movers[m]] = around[best];
    }
  }

  Colors result = palette;
  for (const int i : movers) {
    if (!contains(result, moved[i])) result[i] = moved[i];
  }
  return result;
}

}  // namespace fewhue
