#include "methods/auto/split.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <memory>
#include <queue>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

// A group's principal axis, and the sum of squares along it: what a split can gain.
struct Elongation {
  std::array<int, 4> axis{};  // the largest component is +-kAxisScale
  float squares = 0;
};
constexpr float kAxisScale = 256;

Elongation elongation_of(const Moments& m) {
  // Count times the scatter matrix, which is exact in integers.
  std::array<std::array<float, 4>, 4> scatter{};
  int widest = 0;
  for (int a = 0; a < 4; ++a) {
    for (int b = a; b < 4; ++b) {
      scatter[a][b] = scatter[b][a] =
          static_cast<float>(m.count * m.product[a][b] - m.sum[a] * m.sum[b]);
    }
    widest = scatter[a][a] > scatter[widest][widest] ? a : widest;
  }
  if (scatter[widest][widest] == 0) return {};

  // Power iteration from the widest axis's row. Two steps are close enough to cut by.
  std::array<float, 4> axis = scatter[widest];
  for (float& component : axis) component /= scatter[widest][widest];
  float stretch = 0;
  for (int step = 0; step < (m.count < 64 ? 1 : 2); ++step) {
    std::array<float, 4> next{};
    for (int b = 0; b < 4; ++b) {
      for (int a = 0; a < 4; ++a) next[a] += scatter[b][a] * axis[b];
    }
    stretch = std::max(std::max(std::abs(next[0]), std::abs(next[1])),
                       std::max(std::abs(next[2]), std::abs(next[3])));
    for (int a = 0; a < 4; ++a) axis[a] = next[a] / stretch;
  }
  Elongation elongation;
  for (int a = 0; a < 4; ++a) elongation.axis[a] = static_cast<int>(axis[a] * kAxisScale);
  elongation.squares = stretch / static_cast<float>(m.count);
  return elongation;
}

Moments minus(Moments whole, const Moments& part) {
  whole.count -= part.count;
  for (int a = 0; a < 4; ++a) {
    whole.sum[a] -= part.sum[a];
    for (int b = 0; b < 4; ++b) whole.product[a][b] -= part.product[a][b];
  }
  return whole;
}

}  // namespace

std::vector<Group> split_into_groups(Points& points, int most, bool translucent) {
  assert(points.size() > 0 && most > 0);
  const Kernels& k = kernels();
  const std::unique_ptr<std::int32_t[]> spare(new std::int32_t[2 * points.xy.size()]);
  std::vector<Group> groups;
  groups.reserve(most);
  std::vector<Elongation> elongations(most);
  std::priority_queue<std::pair<float, int>> worst;
  const auto enqueue = [&](int g) {
    elongations[g] = elongation_of(groups[g].moments);
    if (elongations[g].squares > 0) worst.emplace(elongations[g].squares, g);
  };
  groups.push_back({0, k.clustering.moments(points.span(), points.size(), translucent)});
  enqueue(0);

  while (count_of(groups) < most && !worst.empty()) {
    const int g = worst.top().second;
    worst.pop();
    const Group whole = groups[g];
    const std::array<int, 4>& axis = elongations[g].axis;
    std::int64_t projected = 0;
    for (int a = 0; a < 4; ++a) projected += axis[a] * whole.moments.sum[a];
    const auto threshold =
        static_cast<int>(std::ceil(static_cast<double>(projected) / whole.count()));
    const int low = k.clustering.partition(&points.xy[whole.first], &points.zw[whole.first],
                                           whole.count(), axis.data(), threshold, spare.get());
    const int high = whole.count() - low;
    if (low == 0 || high == 0) continue;

    // Measure the smaller side; the other is what remains.
    const Moments part =
        low < high ? k.clustering.moments(points.span(whole.first), low, translucent)
                   : k.clustering.moments(points.span(whole.first + low), high, translucent);
    const Moments rest = minus(whole.moments, part);
    groups[g].moments = low < high ? part : rest;
    groups.push_back({whole.first + low, low < high ? rest : part});
    enqueue(g);
    enqueue(count_of(groups) - 1);
  }
  // In this order neighbouring groups have similar colours.
  std::sort(groups.begin(), groups.end(),
            [](const Group& a, const Group& b) { return a.first < b.first; });
  return groups;
}

}  // namespace fewhue
