#include "methods/shared/starts.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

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

std::vector<Vec4> random_pixels(const Problem& problem, const std::vector<Pixel>& pixels) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  // Drawing without replacement ends even if nearly all pixels are alike.
  std::vector<Pixel> urn = pixels;
  std::set<Pixel> seen;
  for (Random random(problem.seed); !urn.empty() && count_of(start) < problem.colors;) {
    Pixel& drawn = urn[random.below(count_of(urn))];
    if (seen.insert(drawn).second) start.push_back(position_of(drawn));
    drawn = urn.back();
    urn.pop_back();
  }
  return start;
}

std::vector<Vec4> spread_colors(const Problem& problem, const Bins& colors, Spread spread) {
  std::vector<Vec4> start = given_start(problem);
  if (!start.empty()) return start;
  std::vector<Pixel> pixels;
  std::vector<int> counts;
  for (const Bin& color : colors) {
    pixels.push_back(color.corner);
    counts.push_back(color.tally.count);
  }
  // Equal distances leave the first choice to the counts.
  std::vector<int> distances(colors.size(), 1 << 20);
  Random random(problem.seed);
  const auto choose = [&]() -> std::ptrdiff_t {
    if (spread == Spread::farthest) {
      const std::vector<int>& claims = start.empty() ? counts : distances;
      return std::max_element(claims.begin(), claims.end()) - claims.begin();
    }
    const auto claim = [&](int i) { return std::int64_t{counts[i]} * distances[i]; };
    std::int64_t total = 0;
    for (int i = 0; i < count_of(pixels); ++i) total += claim(i);
    auto mark = static_cast<std::int64_t>(random.next() % static_cast<std::uint64_t>(total));
    int chosen = 0;
    while ((mark -= claim(chosen)) >= 0) ++chosen;
    return chosen;
  };

  while (count_of(start) < std::min(problem.colors, count_of(colors))) {
    problem.job.checkpoint(0);
    const Pixel chosen = pixels[choose()];
    start.push_back(position_of(chosen));
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      int distance = 0;
      for (int c = 0; c < 4; ++c)
        distance += (pixels[i][c] - chosen[c]) * (pixels[i][c] - chosen[c]);
      distances[i] = std::min(distances[i], distance);
    }
  }
  return start;
}

}  // namespace fewhue
