// H. J. Park, K. B. Kim and E. Y. Cha, "An effective color quantization method using color
// importance-based self-organizing maps", Neural Network World 25(2), 2015: Algorithm 1.
//
// The cold start has the paper's constants. The paper does not say which bin is the winner's, or
// how its importance is reduced; the reading here is the one nearest to its Table IV. The warm
// schedule was tuned on consecutive frames of an animated film.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/util.hpp"
#include "methods/shared/histogram.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/portable_math.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

constexpr int kPaperInterval = 100;
// A small image gets a shorter interval, so that an iteration still has this many pixels.
constexpr int kLeastPixelsPerIteration = 2048;
// A close start joins the schedule late, and goes through the rest in long steps.
constexpr double kWarmTime = 12, kWarmTimeStep = 4;

// A 5-bit histogram, from which each win takes the pixels that it stands for.
class Importance {
 public:
  explicit Importance(const Problem& problem)
      : frequencies_(problem.space.translucent() ? 1 << 20 : 1 << 15) {
    for_each_pixel(problem,
                   [&](const Pixel& p) { ++frequencies_[bin_of(p[0], p[1], p[2], p[3])]; });
    largest_ = static_cast<float>(*std::max_element(frequencies_.begin(), frequencies_.end()));
  }

  // The importance of the weight's bin before the reduction.
  float spend(const Vec4& weight, int pixels) {
    const auto level = [&](int c) { return std::clamp(static_cast<int>(weight[c]), 0, 255); };
    int& frequency = frequencies_[bin_of(level(0), level(1), level(2), level(3))];
    if (frequency == 0) return 0;
    const float importance = std::sqrt(static_cast<float>(frequency) / largest_);
    frequency = std::max(frequency - pixels, 0);
    return importance;
  }

 private:
  static int bin_of(int x, int y, int z, int w) {
    return x >> 3 | y >> 3 << 5 | z >> 3 << 10 | w >> 3 << 15;
  }

  std::vector<int> frequencies_;
  float largest_;
};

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
  const int interval = interval_for(problem);
  const bool warm = start_is_close(problem);
  Network network(problem.space, random_colors(problem));
  const float half_line = static_cast<float>(network.size()) / 2;
  const Neighbourhood around(network.size() / 2, [](int d) { return 1.0 / (1 + d * d); });
  // Importance is all but spent in the first iterations, which a warm map has behind it.
  std::optional<Importance> importance;
  if (!warm) importance.emplace(problem);

  // The paper stops when every pixel has been learnt; a small image must be read many times over.
  const auto limit =
      static_cast<int>(problem.settings.optional("interval").value_or(kPaperInterval));
  Training training(problem, Training::kEndless, limit);
  while (training.goes_on(network.weights())) {
    const int n = training.iteration();
    const double time = warm ? kWarmTime + kWarmTimeStep * n : n + 1;
    const auto decay = static_cast<float>(exponential(-0.25 * time));
    for (const Pixel pixel : problem.space.pixels(subset(problem.sample, n % interval, interval))) {
      training.tick();
      const Vec4 x = stimulus(pixel);
      const int winner = network.nearest(x);
      const float i = importance ? importance->spend(network[winner], interval) : 0;
      // The usual case has its own branch, so that the next search need not wait for square roots.
      if (i == 0) {
        network.pull(x, winner, decay / 2, around, 0);
      } else {
        network.pull(x, winner, decay * std::sqrt(i + 0.25F), around,
                     static_cast<int>(half_line * std::sqrt(i)));
      }
    }
  }
  return training.result();
}

}  // namespace

Method importance_som_method() {
  return {{"importance-som",
           "A self-organizing map whose rate and radius follow the importance of each colour",
           "Park, Kim and Cha, 2015", true,
           with_stopping({integer_option("interval",
                                         "An iteration learns one pixel in this many; 100 unless "
                                         "given, and less for a small image",
                                         std::nullopt, 1, 10000)},
                         0.01, std::nullopt)},
          design};
}

}  // namespace fewhue
