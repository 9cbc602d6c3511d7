#include "methods/shared/starts.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <set>
#include <utility>

#include "base/random.hpp"
#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/orders.hpp"

namespace fewhue {

std::vector<Vec4> given_start(const Problem& problem) {
  std::vector<Vec4> start;
  for (const Rgba color : problem.start) start.push_back(problem.space.position(color));
  return start;
}

// A palette that suits the image has each entry near the mean of its pixels. The threshold was
// tuned on consecutive video frames and on pairs of unrelated photos.
bool start_is_close(const Problem& problem) {
  constexpr int kProbes = 4096;
  constexpr double kMostRemovableError = 0.08;
  if (problem.start.empty()) return false;

  Colors probes(std::min(kProbes, count_of(problem.sample)));
  PrimeStride order(count_of(problem.sample), problem.seed);
  for (Rgba& probe : probes) probe = problem.sample[order.next()];

  const Network network(problem.space, given_start(problem));
  std::vector<Tally> won(network.size());
  double error = 0, removable = 0;
  for (const Pixel pixel : problem.space.pixels(probes)) {
    const int winner = network.nearest(position_of(pixel));
    won[winner].add(pixel);
    error += squared_distance(network[winner], position_of(pixel));
  }
  for (int i = 0; i < network.size(); ++i) {
    if (won[i].count == 0) continue;
    removable += static_cast<double>(squared_distance(network[i], won[i].mean())) * won[i].count;
  }
  // The mean of a few probes is off by chance too, unless they are the whole sample.
  const double chance = network.size() * (1.0 / count_of(probes) - 1.0 / count_of(problem.sample));
  return removable <= (kMostRemovableError + chance) * error;
}

std::vector<Vec4> grey_diagonal(const Problem& problem, float shift) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  const Vec4 black = problem.space.position(pack(0, 0, 0, 255));
  const Vec4 white = problem.space.position(pack(255, 255, 255, 255));
  start.resize(problem.colors);
  for (int i = 0; i < problem.colors; ++i) {
    const float along = (static_cast<float>(i) + shift) / static_cast<float>(problem.colors);
    for (int c = 0; c < 4; ++c) start[i][c] = black[c] + along * (white[c] - black[c]);
  }
  return start;
}

std::vector<Vec4> random_colors(const Problem& problem) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  const Rgba forced = problem.space.translucent() ? 0 : kOpaqueBits;
  for (Random random(problem.seed); count_of(start) < problem.colors;) {
    start.push_back(problem.space.position(static_cast<Rgba>(random.next()) | forced));
  }
  return start;
}

std::vector<Vec4> random_pixels(const Problem& problem) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  // Drawing without replacement ends even if nearly all pixels are alike.
  std::vector<Pixel> urn = problem.space.pixels(problem.sample);
  std::set<Pixel> seen;
  for (Random random(problem.seed); !urn.empty() && count_of(start) < problem.colors;) {
    Pixel& drawn = urn[random.below(count_of(urn))];
    if (seen.insert(drawn).second) start.push_back(position_of(drawn));
    drawn = urn.back();
    urn.pop_back();
  }
  return start;
}

namespace {

// The squared distance from each colour to the nearest of those chosen so far.
class Remoteness {
 public:
  explicit Remoteness(const ColorTiles& colors)
      : colors_(colors),
        distances_(colors.size(), kUnserved),
        farthest_(colors.tiles().size(), Claim(kUnserved, 0)),
        places_(colors.size()),
        run_claims_(colors.size() / kRunLength + 1) {
    for (int i = 0; i < colors.size(); ++i) {
      places_[colors.rank(i)] = i;
      run_claims_[colors.rank(i) / kRunLength] += claim(i);
    }
  }

  void choose(Pixel chosen) {
    for (int t = 0; t < count_of(colors_.tiles()); ++t) {
      const Tile& tile = colors_.tiles()[t];
      float to_box = 0;
      for (int c = 0; c < 4; ++c) {
        const float gap =
            std::abs(static_cast<float>(chosen[c]) - tile.middle[c]) - tile.half_side[c];
        to_box += std::max(gap, 0.0F) * std::max(gap, 0.0F);
      }
      if (to_box < static_cast<float>(farthest_[t].first)) farthest_[t] = serve(tile, chosen);
    }
  }

  // These three return a colour's place. Ties go to the first in the image.
  int commonest() const {
    return *std::max_element(places_.begin(), places_.end(),
                             [&](int a, int b) { return colors_.count(a) < colors_.count(b); });
  }
  int farthest() const {
    return places_[-std::max_element(farthest_.begin(), farthest_.end())->second];
  }
  int drawn(Random& random) const {
    const auto total = std::accumulate(run_claims_.begin(), run_claims_.end(), std::int64_t{0});
    auto mark = static_cast<std::int64_t>(random.next() % static_cast<std::uint64_t>(total));
    int run = 0;
    for (; mark >= run_claims_[run]; ++run) mark -= run_claims_[run];
    int rank = run * kRunLength;
    while ((mark -= claim(places_[rank])) >= 0) ++rank;
    return places_[rank];
  }

 private:
  using Claim = std::pair<int, int>;  // a distance, and minus the colour's rank
  // Equal distances leave the first draw to the counts.
  static constexpr int kUnserved = 1 << 20;
  static constexpr int kRunLength = 512;

  std::int64_t claim(int i) const { return std::int64_t{colors_.count(i)} * distances_[i]; }

  Claim serve(const Tile& tile, Pixel chosen) {
    Claim farthest(-1, 0);
    for (int i = tile.first; i < tile.first + tile.count; ++i) {
      int distance = 0;
      for (int c = 0; c < 4; ++c)
        distance += (colors_[i][c] - chosen[c]) * (colors_[i][c] - chosen[c]);
      if (distance < distances_[i]) {
        run_claims_[colors_.rank(i) / kRunLength] -=
            std::int64_t{colors_.count(i)} * (distances_[i] - distance);
        distances_[i] = distance;
      }
      farthest = std::max(farthest, Claim(distances_[i], -colors_.rank(i)));
    }
    return farthest;
  }

  const ColorTiles& colors_;
  std::vector<int> distances_;
  std::vector<Claim> farthest_;           // of each tile
  std::vector<int> places_;               // by rank
  std::vector<std::int64_t> run_claims_;  // summed over runs of ranks
};

}  // namespace

std::vector<Vec4> spread_colors(const Problem& problem, const ColorTiles& colors, Spread spread) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  Remoteness remoteness(colors);
  for (Random random(problem.seed); count_of(start) < std::min(problem.colors, colors.size());) {
    problem.job.checkpoint(0);
    const int chosen = spread == Spread::drawn ? remoteness.drawn(random)
                       : start.empty()         ? remoteness.commonest()
                                               : remoteness.farthest();
    start.push_back(position_of(colors[chosen]));
    remoteness.choose(colors[chosen]);
  }
  return start;
}

}  // namespace fewhue
