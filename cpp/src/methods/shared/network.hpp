// A line of neurons, as the competitive learners keep it.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "image/space.hpp"
#include "methods/shared/tally.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

// A pixel to learn from lies a little off 0, as a weight that decays to 0 passes through the
// denormal numbers, which are very slow on some CPUs.
constexpr float kLift = 0x1p-12F;
inline Vec4 stimulus(Pixel pixel) {
  Vec4 x = position_of(pixel);
  for (float& each : x) each += kLift;
  return x;
}

// How strongly a neuron follows the winner, by its distance along the line.
class Neighbourhood {
 public:
  Neighbourhood() = default;  // the winner alone
  template <class Strength>
  Neighbourhood(int reach, Strength strength) : radius_(reach) {
    for (int d = 0; d <= reach; ++d) {
      values_[kCentre - d] = values_[kCentre + d] = static_cast<float>(strength(d));
    }
  }
  // exp(-d^2 / sigma^2), out to three sigmas.
  static Neighbourhood gaussian(double sigma);

  int radius() const { return radius_; }
  // Indexed by the signed distance.
  const float* profile() const { return &values_[kCentre]; }

 private:
  static constexpr int kCentre = kMaxColors + kNeuronGroup;
  using Values = std::array<float, 2 * kCentre + 1>;
  static Values winner_alone() {
    Values values{};
    values[kCentre] = 1;
    return values;
  }

  int radius_ = 0;
  Values values_ = winner_alone();
};

// Adds a neuron, up to kMaxNeurons, whose number is its place.
void append_neuron(Neurons& neurons, const Vec4& weight);

class Network {
 public:
  Network(const WorkingSpace& space, const std::vector<Vec4>& weights);

  int size() const { return neurons_->count; }
  Vec4 operator[](int i) const {
    const auto& w = neurons_->weight;
    return {w[0][i], w[1][i], w[2][i], w[3][i]};
  }
  std::vector<Vec4> weights() const;
  const Neurons& neurons() const { return *neurons_; }

  void set(int i, const Vec4& weight) {
    for (int c = 0; c < 4; ++c) neurons_->weight[c][i] = weight[c];
  }

  int nearest(const Vec4& x) const { return kernels_.nearest(*neurons_, x.data()); }
  // Moves the winner the fraction `rate` of the way to `x`, and its neighbours less.
  void pull(const Vec4& x, int winner, float rate, const Neighbourhood& around) {
    kernels_.pull(*neurons_, x.data(), winner, around.radius(), around.profile(), rate);
  }
  // Moves each neuron i within `radius` by fractions[i - winner], which are read a group further.
  void pull(const Vec4& x, int winner, int radius, const float* fractions) {
    kernels_.pull(*neurons_, x.data(), winner, radius, fractions, 1);
  }

 private:
  const LearnerKernels& kernels_ = more_kernels().learner;
  std::unique_ptr<Neurons> neurons_ = std::make_unique<Neurons>();
};

}  // namespace fewhue
