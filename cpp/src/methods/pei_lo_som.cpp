// S. C. Pei and Y. S. Lo, "Color image compression and limited display using self-organizing
// Kohonen map", IEEE Transactions on Circuits and Systems for Video Technology 8(2), 1998.
//
// The defaults were tuned on the eight images of Park, Kim and Cha.
#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/orders.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

// A close start skips this many sweeps.
constexpr int kOrderingSweeps = 30;

Proposal design(const Problem& problem) {
  const Settings& settings = problem.settings;
  const std::vector<Pixel> pixels = problem.space.pixels(problem.sample);
  Network network(problem.space, grey_diagonal(problem, 0));
  Butterfly order(count_of(pixels), problem.width);
  double rate = settings.number("rate"), sigma = settings.number("first_width") * network.size();
  if (start_is_close(problem)) {
    sigma = 0;
    for (int sweep = 0; sweep < kOrderingSweeps; ++sweep) rate *= settings.number("rate_decay");
  }

  Training training(problem);
  while (training.goes_on(network.weights())) {
    const Neighbourhood around = Neighbourhood::gaussian(sigma);
    for (const Pixel pixel : order.sweep(pixels)) {
      const Vec4 x = stimulus(pixel);
      network.pull(x, network.nearest(x), static_cast<float>(rate), around);
    }
    rate *= settings.number("rate_decay");
    sigma *= settings.number("width_decay");
  }
  return training.result();
}

}  // namespace

Method pei_lo_som_method() {
  return {{"pei-lo-som", "A self-organizing map whose rate and Gaussian width decay on a schedule",
           "Pei and Lo, 1998", true,
           with_stopping(
               {real_option("rate", "The learning rate in the first sweep", 0.3, 0.001, 1),
                real_option("rate_decay", "Multiplies the rate after each sweep", 0.92, 0.1, 1),
                real_option("first_width", "The first width, as a fraction of the map", 0.05, 0, 1),
                real_option("width_decay", "Multiplies the width after each sweep", 0.8, 0, 1)},
               0.1, 100)},
          design};
}

}  // namespace fewhue
