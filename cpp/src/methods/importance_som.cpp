// H. J. Park, K. B. Kim and E. Y. Cha, "An effective color quantization method using color
// importance-based self-organizing maps", Neural Network World 25(2), 2015: Algorithm 1.
//
// The defaults are the paper's constants. The paper does not say which bin is the winner's, or
// how its importance is reduced; the reading here is the one nearest to its Table IV. The warm
// schedule was tuned on consecutive frames of an animated film.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "methods/shared/contest.hpp"
#include "methods/shared/importance.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

constexpr int kPaperInterval = 100;
// A small image gets a shorter interval, so that an iteration still has this many pixels.
constexpr int kLeastPixelsPerIteration = 2048;
// A close start joins the schedule late, and goes through the rest in long steps.
constexpr double kWarmTime = 12, kWarmTimeStep = 4;

enum Subject { kWinner, kPixel };  // the choices of `importance_of`

int interval_for(const Problem& problem) {
  const int pixels = count_of(problem.sample);
  const int usual = std::clamp(pixels / kLeastPixelsPerIteration, 1, kPaperInterval);
  int interval = static_cast<int>(problem.settings.optional("interval").value_or(usual));
  interval = std::min(interval, pixels);
  // An iteration sees one column in gcd(interval, width); on the paper's images, one in four.
  while (std::gcd(interval, problem.width) > 4) --interval;
  return interval;
}

Colors subset(const Colors& sample, int first, int interval) {
  Colors taken((count_of(sample) - first + interval - 1) / interval);
  for (int i = 0; i < count_of(taken); ++i) taken[i] = sample[first + i * interval];
  return taken;
}

Proposal design(const Problem& problem) {
  const Settings& settings = problem.settings;
  const int interval = interval_for(problem);
  const bool own_map = problem.survey != nullptr && problem.survey->importance.given();
  const bool warm = !own_map && start_is_close(problem);
  Contest network(problem, random_colors(problem), kLift);
  const auto widest = static_cast<float>(settings.number("radius") * network.size());
  const auto base = static_cast<float>(settings.number("base_importance"));
  const bool of_pixel = settings.integer("importance_of") == kPixel;
  const auto spending = static_cast<Importance::Spending>(settings.integer("spending"));
  const auto cost = static_cast<float>(settings.number("cost") * interval);

  // Importance is all but spent in the first iterations, which a warm map has behind it.
  std::optional<Importance> importance;
  if (!warm) importance.emplace(problem.sample, problem.space, settings, problem.job);
  if (own_map) importance->replace(problem.survey->importance, problem.space);

  // The paper stops when every pixel has been learnt, which a short interval does long before the
  // rate has fallen.
  Training training(problem, Training::kEndless, std::max(interval, kPaperInterval));
  while (training.goes_on(network.weights())) {
    const int n = training.iteration();
    const double time = warm ? kWarmTime + kWarmTimeStep * n : n + 1;
    const auto decay = static_cast<float>(exponential(-settings.number("cooling") * time));
    // No neuron moves past the pixel.
    const auto rate_at = [&](float i) { return std::min(decay * std::sqrt(i + base), 1.0F); };
    const Routine routine =
        importance ? importance->where_spent(rate_at(0)) : Routine{rate_at(0), {}, {}, {}};
    const auto pixels = problem.space.pixels(subset(problem.sample, n % interval, interval));
    network.present(
        pixels, training, of_pixel ? nullptr : &routine,
        [&](int /*pixel*/, const Vec4& x, int winner) {
          const float i =
              importance ? importance->spend(of_pixel ? x : network[winner], spending, cost) : 0;
          if (i == 0) {
            network.pull(x, winner, routine.rate);
          } else {
            network.pull(x, winner, rate_at(i), static_cast<int>(widest * std::sqrt(i)));
          }
        });
  }
  return training.result();
}

std::vector<OptionInfo> options() {
  return {
      integer_option("interval",
                     "An iteration learns one pixel in this many; 100 unless given, and less for a "
                     "small image",
                     std::nullopt, 1, 10000),
      integer_option("histogram_bits", "Bits a channel of the histogram", 5, 1, 6),
      real_option("importance_power",
                  "Importance is a bin's frequency over the largest, to this power", 0.5, 0.1, 4),
      real_option("radius", "The radius at importance 1, as a fraction of the map", 0.5, 0, 1),
      real_option("cooling", "The rate falls as exp(-cooling t)", 0.25, 0, 4),
      real_option("base_importance", "Added to the importance in the rate", 0.25, 0, 1),
      choice_option("importance_of", "Whose bin gives the importance of a step",
                    {"winner", "pixel"}),
      choice_option("spending", "How a step reduces the importance of that bin",
                    {"subtract", "halve", "never"}),
      real_option("cost", "What a step subtracts from the bin's frequency, in intervals", 1, 0,
                  1000)};
}

}  // namespace

Method importance_som_method() {
  Policy policy;
  policy.importance = true;
  return {{"importance-som",
           "A self-organizing map whose rate and radius follow the importance of each colour",
           "Park, Kim and Cha, 2015", true, with_stopping(options(), 0.01, std::nullopt)},
          design,
          policy};
}

}  // namespace fewhue
