// M. E. Celebi, "Improving the performance of k-means for color quantization", Image and Vision
// Computing 29(4), 2011: weighted sort-means. From the same start it gives the palette of `kmeans`.
//
// The cold start and the tolerance were chosen on the eight images of Park, Kim and Cha.
#include <algorithm>
#include <utility>

#include "base/util.hpp"
#include "methods/shared/memberships.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

// A squared distance and a centre. Pairs order by distance, and then by index.
using Candidate = std::pair<float, int>;
using Neighbours = std::vector<Candidate>;

// A centre more than twice as far from a colour's own centre as the colour is cannot be nearer.
// The margin covers rounding.
float reach_of(float squared) { return 4.001F * squared; }

// The other centres within `reach`, nearest first.
Neighbours neighbours_of(int centre, const std::vector<Vec4>& centres, float reach) {
  Neighbours neighbours;
  for (int i = 0; i < count_of(centres); ++i) {
    const float distance = squared_distance(centres[centre], centres[i]);
    if (i != centre && distance <= reach) neighbours.emplace_back(distance, i);
  }
  std::sort(neighbours.begin(), neighbours.end());
  return neighbours;
}

void reassign(const Bins& colors, const std::vector<Vec4>& centres, Memberships& members,
              Training& training) {
  // Any centre will do as a first guess.
  const auto own_centre = [&](int color) {
    const int centre = std::max(members.cluster_of(color), 0);
    return Candidate(squared_distance(position_of(colors[color].corner), centres[centre]), centre);
  };
  std::vector<float> radii(centres.size());
  for (int i = 0; i < count_of(colors); ++i) {
    const auto [distance, centre] = own_centre(i);
    radii[centre] = std::max(radii[centre], distance);
  }
  std::vector<Neighbours> neighbours(centres.size());
  for (int i = 0; i < count_of(centres); ++i) {
    neighbours[i] = neighbours_of(i, centres, reach_of(radii[i]));
  }

  for (int i = 0; i < count_of(colors); ++i) {
    training.tick();
    const Vec4 x = position_of(colors[i].corner);
    const Candidate own = own_centre(i);
    Candidate best = own;
    for (const auto& [apart, other] : neighbours[own.second]) {
      if (apart > reach_of(own.first)) break;
      best = std::min(best, Candidate(squared_distance(x, centres[other]), other));
    }
    members.move(i, best.second, colors[i].corner, colors[i].tally.count);
  }
}

Proposal design(const Problem& problem) {
  const Bins colors = histogram(problem, 8);
  std::vector<Vec4> centres = spread_colors(problem, colors, Spread::drawn);
  Memberships members(count_of(colors), count_of(centres));
  Training training(problem);
  while (training.goes_on(centres)) {
    reassign(colors, centres, members, training);
    for (int i = 0; i < count_of(centres); ++i) centres[i] = members.mean(i, centres[i]);
  }
  return training.result();
}

}  // namespace

Method sort_means_method() {
  return {{"sort-means", "K-means on the distinct colours, pruned by the triangle inequality",
           "Celebi, 2011", true, with_stopping({}, 0.1, 100)},
          design};
}

}  // namespace fewhue
