// A. Dekker, "Kohonen neural networks for optimal colour quantization", Network: Computation in
// Neural Systems 5(3), 1994; the "SOM" of Park, Kim and Cha.
//
// The constants are the method's own, in floating point and not in fixed point.
#include <algorithm>
#include <array>

#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/orders.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

constexpr int kCycles = 100, kWarmCycles = 25;
constexpr double kCooling = 1 - 1.0 / 30;
// A small image is read several times over.
constexpr int kLeastPixelsPerCycle = 512;

// Handicaps each neuron by how often it has won of late.
class Conscience {
 public:
  Conscience(int neurons, float gain) : gain_(gain) {
    std::fill_n(frequencies_.begin(), neurons, 1 / static_cast<float>(neurons));
  }

  int contest(const Network& network, const Vec4& x) {
    const int winner = kernels_.nearest_handicapped(network.neurons(), x.data(),
                                                    frequencies_.data(), gain_ * unit_);
    unit_ *= 1 - kRate;
    frequencies_[winner] += kRate / unit_;
    if (unit_ < 0.25F) {
      // The floor keeps out denormal numbers.
      for (float& frequency : frequencies_) frequency = std::max(frequency * unit_, 1e-12F);
      unit_ = 1;
    }
    return winner;
  }

 private:
  static constexpr float kRate = 1.0F / 1024;
  const LearnerKernels& kernels_ = more_kernels().learner;
  const float gain_;
  // All frequencies fade at each contest, which is done by shrinking the unit that they are in.
  float unit_ = 1;
  alignas(64) std::array<float, kMaxColors> frequencies_{};
};

Neighbourhood parabola(int radius) {
  if (radius <= 1) return {};
  return {radius - 1, [radius](int d) { return 1 - 1.0 * d * d / (radius * radius); }};
}

Proposal design(const Problem& problem) {
  const int pixels = count_of(problem.sample);
  const int visits = pixels / problem.settings.integer("sampling");
  const bool warm = start_is_close(problem);
  const int cycles = warm ? kWarmCycles : kCycles;
  Network network(problem.space, grey_diagonal(problem, 0));
  Conscience conscience(network.size(), static_cast<float>(problem.settings.number("gain")));
  PrimeStride order(pixels, problem.seed);
  Colors subset(std::max((visits + kCycles - 1) / kCycles, kLeastPixelsPerCycle));

  double heat = 1;
  for (int cycle = cycles; cycle < kCycles; ++cycle) heat *= kCooling;
  Training training(problem, cycles);
  for (; training.goes_on(network.weights()); heat *= kCooling) {
    const Neighbourhood around = parabola(warm ? 0 : static_cast<int>(heat * network.size() / 8));
    for (Rgba& color : subset) color = problem.sample[order.next()];
    for (const Pixel pixel : problem.space.pixels(subset)) {
      training.tick();
      const Vec4 x = stimulus(pixel);
      network.pull(x, conscience.contest(network, x), static_cast<float>(heat), around);
    }
  }
  return training.result();
}

}  // namespace

Method dekker_som_method() {
  return {
      {"dekker-som", "NeuQuant: a self-organizing map that handicaps frequent winners",
       "Dekker, 1994", true,
       with_stopping({integer_option("sampling", "Learn one pixel in this many", 1, 1, 30),
                      real_option("gain", "The handicap, in levels, of a neuron that always wins",
                                  1024, 0, 16384)},
                     0, std::nullopt)},
      design};
}

}  // namespace fewhue
