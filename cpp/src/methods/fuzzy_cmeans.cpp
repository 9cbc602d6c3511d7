// Fuzzy c-means, as in D. W. Kim, K. Lee and D. Lee, "A novel initialization scheme for the fuzzy
// c-means algorithm for color clustering", Pattern Recognition Letters 25(2), 2004, but started
// from the colours farthest apart.
//
// The tolerance was chosen on the eight images of Park, Kim and Cha.
#include <algorithm>
#include <array>
#include <memory>

#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

// The kernel sums in single precision, which is enough for this many colours.
constexpr int kBatch = 1024;

// Each distinct colour is weighted by its count, which gives the same sums as every pixel would.
// Beyond `most` of them, those that are close together are merged.
std::vector<WeightedPoint> points_of(const ColorTiles& colors, int most) {
  std::vector<WeightedPoint> points;
  for (const Tally& cell : colors.cells(most)) {
    const Vec4 mean = cell.mean();
    points.push_back({{mean[0], mean[1], mean[2], mean[3]}, static_cast<float>(cell.count)});
  }
  while (points.size() % kFuzzyBatch != 0) points.push_back({});
  return points;
}

void iterate(const std::vector<WeightedPoint>& colors, float fuzzifier, Network& centres,
             const Training& training) {
  std::vector<double> masses(centres.size());
  std::vector<std::array<double, 4>> moments(centres.size());
  const auto add_memberships = more_kernels().learner.add_memberships;
  for (int first = 0; first < count_of(colors); first += kBatch) {
    training.checkpoint();
    const auto sums = std::make_unique<FuzzySums>();
    for (int i = first; i < std::min(first + kBatch, count_of(colors)); i += kFuzzyBatch) {
      add_memberships(centres.neurons(), &colors[i], fuzzifier, *sums);
    }
    for (int i = 0; i < centres.size(); ++i) {
      masses[i] += sums->mass[i];
      for (int c = 0; c < 4; ++c) moments[i][c] += sums->moment[c][i];
    }
  }
  for (int i = 0; i < centres.size(); ++i) {
    Vec4 mean{};
    for (int c = 0; c < 4; ++c) mean[c] = static_cast<float>(moments[i][c] / masses[i]);
    centres.set(i, mean);
  }
}

Proposal design(const Problem& problem) {
  const ColorTiles colors(problem);
  const std::vector<WeightedPoint> points = points_of(colors, problem.settings.integer("points"));
  const auto fuzzifier = static_cast<float>(problem.settings.number("fuzzifier"));
  Network centres(problem.space, spread_colors(problem, colors, Spread::farthest));
  Training training(problem);
  while (training.goes_on(centres.weights())) iterate(points, fuzzifier, centres, training);
  return training.result();
}

}  // namespace

Method fuzzy_cmeans_method() {
  return {
      {"fuzzy-cmeans", "K-means in which every colour belongs a little to every centre",
       "Kim, Lee and Lee, 2004", true,
       with_stopping(
           {real_option("fuzzifier", "Near 1 it is k-means; higher shares more", 2, 1.05, 5),
            integer_option("points", "Close colours are merged until there are at most this many",
                           16384, 1024, 1 << 21)},
           0.1, 100)},
      design};
}

}  // namespace fewhue
