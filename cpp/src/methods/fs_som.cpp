// C. H. Chang, P. Xu and R. Xiao, "New adaptive color quantization method based on
// self-organizing maps", IEEE Transactions on Neural Networks 16(1), 2005: the frequency-sensitive
// map.
//
// The defaults were tuned on the eight images of Park, Kim and Cha.
#include <algorithm>
#include <cmath>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/orders.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

// The neurons of a close start count as having shared the wins of this many sweeps.
constexpr double kOrderingSweeps = 30;

Proposal design(const Problem& problem) {
  const Settings& settings = problem.settings;
  const std::vector<Pixel> pixels = problem.space.pixels(problem.sample);
  const bool warm = start_is_close(problem);
  Network network(problem.space, grey_diagonal(problem, 0.5F));
  Butterfly order(count_of(pixels), problem.width);
  std::vector<double> counts(network.size(), warm ? kOrderingSweeps * kSweep / network.size() : 1);
  const double exponent = settings.number("exponent");
  double sigma = warm ? 0 : settings.number("first_width") * network.size();

  Training training(problem);
  for (; training.goes_on(network.weights()); sigma *= settings.number("width_decay")) {
    const Neighbourhood around = Neighbourhood::gaussian(sigma);
    for (const Pixel pixel : order.sweep(pixels)) {
      const Vec4 x = stimulus(pixel);
      const int winner = network.nearest(x);
      const double rate = exponent == 0.5 ? 1 / std::sqrt(counts[winner])
                                          : exponential(-exponent * logarithm(counts[winner]));
      network.pull(x, winner, static_cast<float>(rate), around);
      const int last = std::min(winner + around.radius(), network.size() - 1);
      for (int i = std::max(winner - around.radius(), 0); i <= last; ++i) {
        counts[i] += around.profile()[i - winner];
      }
    }
  }
  return training.result();
}

}  // namespace

Method fs_som_method() {
  return {{"fs-som", "A self-organizing map in which a frequent winner learns more slowly",
           "Chang, Xu and Xiao, 2005", true,
           with_stopping(
               {real_option("exponent", "The rate is the winner's count to minus this power", 0.5,
                            0, 1),
                real_option("first_width", "The first width, as a fraction of the map", 0.05, 0, 1),
                real_option("width_decay", "Multiplies the width after each sweep", 0.7, 0, 1)},
               0.1, 100)},
          design};
}

}  // namespace fewhue
