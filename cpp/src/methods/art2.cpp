// K. B. Kim, M. Kim and Y. W. Woo, "Recognition of shipping container identifiers using ART2-based
// quantization and a refined RBF network", ICANNGA 2007, as Park, Kim and Cha describe it.
//
// The tolerance was chosen on their eight images.
#include <cmath>

#include "base/util.hpp"
#include "methods/shared/contest.hpp"
#include "methods/shared/histogram.hpp"
#include "methods/shared/memberships.hpp"
#include "methods/shared/orders.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

constexpr double kWidestVigilance = 512;  // no two colours are further apart
// Clusters drift toward the common colours, and those left behind found new ones. Most of that is
// over after this many passes.
constexpr int kTrialPasses = 12;

// Equal pixels are presented one after another. They all go where the first goes, so one step does.
struct Presented {
  std::vector<Pixel> colors;
  std::vector<int> counts;
};

// In raster order a cluster would drift along each gradient.
Presented in_prime_stride(const Bins& bins, std::uint64_t seed) {
  Presented presented;
  PrimeStride order(count_of(bins), seed);
  for (int i = 0; i < count_of(bins); ++i) {
    const Bin& bin = bins[order.next()];
    presented.colors.push_back(bin.corner);
    presented.counts.push_back(bin.tally.count);
  }
  return presented;
}

class Resonance {
 public:
  Resonance(const Problem& problem, const Presented& presented, double vigilance)
      : presented_(presented),
        squared_vigilance_(static_cast<float>(vigilance * vigilance)),
        centres_(problem, {position_of(presented.colors[0])}, 0),
        members_(count_of(presented.colors), kMaxNeurons) {}

  const Contest& centres() const { return centres_; }
  const Memberships& members() const { return members_; }

  // Presents every colour, but stops early and returns true if there are `enough` clusters.
  bool pass(Training& training, int enough = kMaxNeurons + 1) {
    centres_.present_misplaced(
        presented_.colors, training, members_.labels(), squared_vigilance_, enough,
        [&](int color, const Vec4& x, int winner) { learn(color, x, winner); });
    return centres_.size() >= enough;
  }

 private:
  void learn(int color, const Vec4& x, int cluster) {
    if (squared_distance(x, centres_[cluster]) > squared_vigilance_ &&
        centres_.size() < kMaxNeurons) {
      cluster = centres_.size();
      centres_.append(x);
    }
    const int former = members_.cluster_of(color);
    if (cluster == former) return;
    members_.move(color, cluster, presented_.colors[color], presented_.counts[color]);
    centres_.set(cluster, members_.mean(cluster, x));
    if (former != Memberships::kNone) centres_.set(former, members_.mean(former, centres_[former]));
  }

  const Presented& presented_;
  const float squared_vigilance_;
  Contest centres_;
  Memberships members_;
};

// About the widest vigilance at which enough clusters form, by geometric bisection.
double search_vigilance(const Problem& problem, const Presented& colors, Training& training) {
  if (problem.colors == 1) return kWidestVigilance;
  const auto forms_enough = [&](double vigilance) {
    Resonance trial(problem, colors, vigilance);
    for (int pass = 0; pass < kTrialPasses; ++pass) {
      if (trial.pass(training, problem.colors)) return true;
      if (3 * trial.centres().size() < problem.colors) break;  // too far off to catch up
    }
    return false;
  };
  double narrow = 0.25, wide = kWidestVigilance;
  while (wide > 1.04 * narrow) {
    const double middle = std::sqrt(narrow * wide);
    (forms_enough(middle) ? narrow : wide) = middle;
  }
  return narrow;
}

Proposal design(const Problem& problem) {
  const Presented colors = in_prime_stride(histogram(problem, 8), problem.seed);
  Training training(problem);
  const std::optional<double> vigilance = problem.settings.optional("vigilance");
  Resonance resonance(problem, colors,
                      vigilance ? *vigilance : search_vigilance(problem, colors, training));
  const auto fullest = [&] { return fullest_means(resonance.members().tallies(), problem.colors); };
  std::vector<std::vector<Vec4>> stages;
  while (training.goes_on(resonance.centres().weights())) {
    resonance.pass(training);
    if (problem.history) stages.push_back(fullest());
  }
  return {fullest(), training.result().iterations, training.result().converged, stages};
}

}  // namespace

Method art2_method() {
  return {{"art2", "Adaptive resonance: a pixel far from every cluster founds a new one",
           "Kim, Kim and Woo, 2007", false,
           with_stopping({real_option("vigilance",
                                      "The distance, in levels, beyond which a pixel founds a "
                                      "cluster; searched for unless given",
                                      std::nullopt, 0, kWidestVigilance)},
                         0.5, 100)},
          design};
}

}  // namespace fewhue
