// The time-adaptive map of H. Shah-Hosseini and R. Safabakhsh, IEEE Transactions on Systems, Man
// and Cybernetics 33(2), 2003, with the equations of the paper that applies it to colours.
//
// That paper gives no constants. The default s_g makes a settled width about one neuron at 32
// colours, so that neighbours do follow the winner; a larger one would lower the error by switching
// them off. Alpha and s_f were then chosen on four images of Park, Kim and Cha.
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

constexpr float kFirstRate = 0.9F, kFirstWidth = 0.125F, kWarmRate = 0.02F;

float saturate(float z) { return z / (1 + z); }

// The running standard deviation of each axis, by which its squared difference is divided.
class Scaling {
 public:
  // It starts from the first pixels, so that it means something at once.
  explicit Scaling(const std::vector<Pixel>& first) {
    for (int i = 0; i < count_of(first); ++i) track(position_of(first[i]), 1.0 / (i + 1));
  }

  void track(const Vec4& x, double rate = 0.001) {
    for (int c = 0; c < 4; ++c) {
      mean_[c] += rate * (x[c] - mean_[c]);
      mean_square_[c] += rate * (static_cast<double>(x[c]) * x[c] - mean_square_[c]);
      // An axis may be constant.
      const double variance = std::max(mean_square_[c] - mean_[c] * mean_[c], 1.0);
      const float deviation = std::sqrt(static_cast<float>(variance));
      factors_[c] = 1 / std::sqrt(deviation);  // applied before squaring
    }
  }

  const float* factors() const { return factors_.data(); }

  float distance(const Vec4& a, const Vec4& b) const {
    Vec4 offset{};
    for (int c = 0; c < 4; ++c) offset[c] = (a[c] - b[c]) * factors_[c];
    return std::sqrt(squared_distance(offset, Vec4{}));
  }

 private:
  std::array<double, 4> mean_{}, mean_square_{};
  Vec4 factors_{};
};

class TimeAdaptiveMap {
 public:
  TimeAdaptiveMap(const Problem& problem, const std::vector<Pixel>& first, bool warm)
      : network_(problem.space, grey_diagonal(problem, 0.5F)),
        scaling_(first),
        rates_(kMaxColors, warm ? kWarmRate : kFirstRate),
        widths_(network_.size(), warm ? 0 : kFirstWidth * static_cast<float>(network_.size())),
        rate_step_(static_cast<float>(problem.settings.number("rate_step"))),
        rate_scale_(static_cast<float>(problem.settings.number("rate_scale"))),
        width_step_(static_cast<float>(problem.settings.number("width_step"))),
        width_scale_(static_cast<float>(problem.settings.number("width_scale"))) {}

  std::vector<Vec4> weights() const { return network_.weights(); }

  void learn(const Vec4& x) {
    // Every rate adapts, near the winner or not: the paper's equation has no neighbourhood in it.
    const int winner = kernels_.nearest_adapting(network_.neurons(), x.data(), scaling_.factors(),
                                                 rates_.data(), rate_step_, rate_scale_);
    const double width = adapt_width(winner);
    const int radius = static_cast<int>(3 * width);
    // The Gaussian q^(d^2) by products: from d to d + 1 it gains the factor q^(2d + 1).
    const double q = radius > 0 ? exponential(-1 / (width * width)) : 0;
    double strength = 1, factor = q;
    float* const fractions = &fractions_[kMaxColors + kNeuronGroup];
    fractions[0] = rates_[winner];
    for (int d = 1; d <= radius && d < network_.size(); ++d, factor *= q * q) {
      strength *= factor;
      if (winner - d >= 0) fractions[-d] = rates_[winner - d] * static_cast<float>(strength);
      if (winner + d < network_.size())
        fractions[d] = rates_[winner + d] * static_cast<float>(strength);
    }
    network_.pull(x, winner, radius, fractions);
    scaling_.track(x);
  }

 private:
  float adapt_width(int winner) {
    const int last = network_.size() - 1;
    // At an end of the line, the one neighbour counts twice.
    const int before = winner > 0 ? winner - 1 : std::min(1, last);
    const int after = winner < last ? winner + 1 : before;
    const float gap = (scaling_.distance(network_[winner], network_[before]) +
                       scaling_.distance(network_[winner], network_[after])) /
                      2;
    const float wanted = static_cast<float>(last) * saturate(gap / width_scale_);
    return widths_[winner] += width_step_ * (wanted - widths_[winner]);
  }

  const LearnerKernels& kernels_ = more_kernels().learner;
  Network network_;
  Scaling scaling_;
  std::vector<float> rates_, widths_;
  std::array<float, 2 * (kMaxColors + kNeuronGroup)> fractions_{};  // around the middle
  const float rate_step_, rate_scale_, width_step_, width_scale_;
};

Proposal design(const Problem& problem) {
  const std::vector<Pixel> pixels = problem.space.pixels(problem.sample);
  Butterfly order(count_of(pixels), problem.width);
  TimeAdaptiveMap map(problem, Butterfly(order).sweep(pixels), start_is_close(problem));
  Training training(problem);
  while (training.goes_on(map.weights())) {
    for (const Pixel pixel : order.sweep(pixels)) {
      map.learn(stimulus(pixel));
    }
  }
  return training.result();
}

}  // namespace

Method tasom_method() {
  return {
      {"tasom", "A self-organizing map with no schedule: each neuron adapts its rate and width",
       "Shah-Hosseini and Safabakhsh, 2003", true,
       with_stopping(
           {real_option("rate_step", "How fast a neuron's rate adapts (alpha)", 0.001, 0.0001, 1),
            real_option("rate_scale", "Higher gives lower rates (s_f)", 300, 0.01, 10000),
            real_option("width_step", "How fast a neuron's width adapts (beta)", 0.6, 0.001, 1),
            real_option("width_scale", "Higher gives narrower widths (s_g)", 100, 0.01, 100000)},
           0.1, 100)},
      design};
}

}  // namespace fewhue
