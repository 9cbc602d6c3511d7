#include "methods/shared/network.hpp"

#include <algorithm>
#include <numeric>

#include "methods/shared/portable_math.hpp"

namespace fewhue {

Neighbourhood Neighbourhood::gaussian(double sigma) {
  return {static_cast<int>(std::min(3 * sigma, kMaxColors - 1.0)),
          [sigma](int d) { return d == 0 ? 1 : exponential(-d * d / (sigma * sigma)); }};
}

Network::Network(const WorkingSpace& space, const std::vector<Vec4>& weights) {
  neurons_->translucent = space.translucent();
  for (const Vec4& weight : weights) append(weight);
}

std::vector<Vec4> Network::weights() const {
  std::vector<Vec4> all(size());
  for (int i = 0; i < size(); ++i) all[i] = (*this)[i];
  return all;
}

void Network::append(const Vec4& weight) {
  constexpr float kFarAway = 1e7F;
  if (size() % kNeuronGroup == 0) {
    std::fill_n(neurons_->weight[0] + size(), kNeuronGroup, kFarAway);
    std::iota(neurons_->index + size(), neurons_->index + size() + kNeuronGroup, size());
  }
  set(neurons_->count++, weight);
}

}  // namespace fewhue
