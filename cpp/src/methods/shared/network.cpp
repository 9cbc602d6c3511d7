#include "methods/shared/network.hpp"

#include <algorithm>
#include <numeric>

#include "base/portable_math.hpp"

namespace fewhue {

Neighbourhood Neighbourhood::gaussian(double sigma) {
  return {static_cast<int>(std::min(3 * sigma, kMaxColors - 1.0)),
          [sigma](int d) { return d == 0 ? 1 : exponential(-d * d / (sigma * sigma)); }};
}

Network::Network(const WorkingSpace& space, const std::vector<Vec4>& weights) {
  neurons_->translucent = space.translucent();
  for (const Vec4& weight : weights) append_neuron(*neurons_, weight);
}

std::vector<Vec4> Network::weights() const {
  std::vector<Vec4> all(size());
  for (int i = 0; i < size(); ++i) all[i] = (*this)[i];
  return all;
}

void append_neuron(Neurons& neurons, const Vec4& weight) {
  constexpr float kFarAway = 1e7F;
  const int at = neurons.count++;
  if (at % kNeuronGroup == 0) {
    std::fill_n(neurons.weight[0] + at, kNeuronGroup, kFarAway);
    std::iota(neurons.index + at, neurons.index + at + kNeuronGroup, at);
  }
  for (int c = 0; c < 4; ++c) neurons.weight[c][at] = weight[c];
}

}  // namespace fewhue
