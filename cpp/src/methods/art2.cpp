// K. B. Kim, M. Kim and Y. W. Woo, "Recognition of shipping container identifiers using ART2-based
// quantization and a refined RBF network", ICANNGA 2007, as Park, Kim and Cha describe it.
//
// The tolerance was chosen on their eight images.
#include <cmath>

#include "methods/shared/histogram.hpp"
#include "methods/shared/memberships.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/orders.hpp"
#include "methods/shared/training.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

constexpr double kWidestVigilance = 512;  // no two colours are further apart

class Resonance {
 public:
  Resonance(const Problem& problem, const std::vector<Pixel>& pixels, double vigilance)
      : pixels_(pixels),
        squared_vigilance_(static_cast<float>(vigilance * vigilance)),
        centres_(problem.space, {position_of(pixels[0])}),
        members_(count_of(pixels), kMaxNeurons) {}

  const Network& centres() const { return centres_; }
  const Memberships& members() const { return members_; }

  // Presents every pixel, unless more than `most` clusters form. Returns whether it did.
  bool pass(Training& training, int most = kMaxNeurons) {
    for (int i = 0; i < count_of(pixels_) && centres_.size() <= most; ++i) {
      training.tick();
      present(i);
    }
    return centres_.size() <= most;
  }

 private:
  void present(int pixel) {
    const Vec4 x = position_of(pixels_[pixel]);
    int cluster = centres_.nearest(x);
    if (squared_distance(x, centres_[cluster]) > squared_vigilance_ &&
        centres_.size() < kMaxNeurons) {
      cluster = centres_.size();
      centres_.append(x);
    }
    const int former = members_.cluster_of(pixel);
    if (cluster == former) return;
    members_.move(pixel, cluster, pixels_[pixel]);
    centres_.set(cluster, members_.mean(cluster, x));
    if (former != Memberships::kNone) centres_.set(former, members_.mean(former, centres_[former]));
  }

  const std::vector<Pixel>& pixels_;
  const float squared_vigilance_;
  Network centres_;
  Memberships members_;
};

// About the widest vigilance at which the first pass forms enough clusters, by geometric bisection.
double search_vigilance(const Problem& problem, const std::vector<Pixel>& pixels,
                        Training& training) {
  double narrow = 0.25, wide = kWidestVigilance;
  while (wide > 1.02 * narrow) {
    const double middle = std::sqrt(narrow * wide);
    (Resonance(problem, pixels, middle).pass(training, problem.colors - 1) ? wide : narrow) =
        middle;
  }
  return problem.colors > 1 ? narrow : kWidestVigilance;
}

Design design(const Problem& problem) {
  // In raster order a cluster would drift along each gradient.
  Colors shuffled(problem.sample.size());
  PrimeStride order(count_of(shuffled), problem.seed);
  for (Rgba& color : shuffled) color = problem.sample[order.next()];
  const std::vector<Pixel> pixels = problem.space.pixels(shuffled);

  Training training(problem);
  const std::optional<double> vigilance = problem.settings.optional("vigilance");
  Resonance resonance(problem, pixels,
                      vigilance ? *vigilance : search_vigilance(problem, pixels, training));
  while (training.goes_on(resonance.centres().weights())) resonance.pass(training);

  Design result = training.result();
  result.centres = fullest_means(resonance.members().tallies(), problem.colors);
  return result;
}

}  // namespace

Method art2_method() {
  return {{"art2", "Adaptive resonance: a pixel far from every cluster founds a new one",
           "Kim, Kim and Woo, 2007", false,
           with_stopping({real_option("vigilance",
                                      "The distance, in levels, beyond which a pixel founds a "
                                      "cluster; searched for unless given",
                                      std::nullopt, 0, kWidestVigilance)},
                         0.1, 50)},
          design};
}

}  // namespace fewhue
