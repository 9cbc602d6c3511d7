#include "methods/shared/contest.hpp"

#include <array>
#include <cmath>
#include <type_traits>

namespace fewhue {
namespace {

// The window is reviewed after this many rounds, or sooner if it has been too narrow for many
// pixels. Such a miss costs about as much as another group in twenty windows.
constexpr int kRoundsToReview = 64, kManyMisses = 40, kFewMisses = 6;
// In levels. Sorting costs as much as thirty misses.
constexpr float kDriftWorthSorting = 3;

// About the direction in which the colours vary most, by power iteration on a few of them.
Vec4 main_axis(const Problem& problem) {
  constexpr int kProbes = 251, kSteps = 4;
  Colors probes(kProbes);
  for (int i = 0; i < kProbes; ++i) probes[i] = problem.sample[problem.sample.size() * i / kProbes];
  const std::vector<Pixel> pixels = problem.space.pixels(probes);
  Tally all;
  for (const Pixel pixel : pixels) all.add(pixel);
  const Vec4 mean = all.mean();

  Vec4 axis = {0.6F, 0.6F, 0.5F, problem.space.translucent() ? 0.1F : 0};
  for (int step = 0; step < kSteps; ++step) {
    Vec4 next = axis;  // which remains if the colours do not vary
    for (const Pixel pixel : pixels) {
      Vec4 away = position_of(pixel);
      float along = 0;
      for (int c = 0; c < 4; ++c) along += (away[c] -= mean[c]) * axis[c];
      for (int c = 0; c < 4; ++c) next[c] += along * away[c];
    }
    const float length = std::sqrt(squared_distance(next, {}));
    for (int c = 0; c < 4; ++c) axis[c] = 0.9999F * next[c] / length;
  }
  return axis;
}

}  // namespace

Contest::Contest(const Problem& problem, const std::vector<Vec4>& weights, float lift)
    : lift_(lift) {
  const Vec4 axis = main_axis(problem);
  std::copy(axis.begin(), axis.end(), shelf_->axis);
  shelf_->neurons.translucent = problem.space.translucent();
  for (const Vec4& weight : weights) append(weight);
  shelf_->window = std::min((size() - 1) / kNeuronGroup + 1, 4) * kNeuronGroup;
}

std::vector<Vec4> Contest::weights() const {
  std::vector<Vec4> all(size());
  for (int i = 0; i < size(); ++i) all[i] = (*this)[i];
  return all;
}

void Contest::append(const Vec4& weight) {
  shelf_->slot_of[size()] = static_cast<std::int16_t>(size());
  append_neuron(shelf_->neurons, weight);
  unsettled_ = sorted_ == 0 ? kStepsToFirstSort : kStepsToSettle;
}

void Contest::begin_round(const Pixel* pixels, int count) {
  if (sorted_ != size()) sort();
  if (++rounds_ == kRoundsToReview || round_.window_misses >= kManyMisses) review_window();
  std::array<Pixel, kRound> padded;
  if (count < kRound) {
    padded.fill(pixels[0]);
    std::copy_n(pixels, count, padded.begin());
    pixels = padded.data();
  }
  kernels_.begin_round(*shelf_, pixels->data(), lift_, round_);
}

void Contest::review_window() {
  int& window = shelf_->window;
  if (round_.window_misses >= kManyMisses && window < size()) window += kNeuronGroup;
  if (round_.window_misses <= kFewMisses && window > kNeuronGroup) window -= kNeuronGroup;
  if (shelf_->drift > kDriftWorthSorting) sort();
  rounds_ = round_.window_misses = 0;
}

void Contest::sort() {
  constexpr float kFarAway = 1e6F;
  Neurons& neurons = shelf_->neurons;
  const int count = size();
  float* const at = shelf_->sorted_at + kNeuronGroup;
  std::fill_n(at, count, 0.0F);
  for (int c = 0; c < 4; ++c) {
    const float part = shelf_->axis[c];
    for (int i = 0; i < count; ++i) at[i] += part * neurons.weight[c][i];
  }
  at[-1] = -kFarAway;
  std::fill_n(at + count, kNeuronGroup, kFarAway);

  // By insertion, as they are nearly in order already.
  std::array<std::int16_t, kMaxNeurons> from;
  for (int i = 0; i < count; ++i) {
    const float along = at[i];
    int slot = i;
    for (; at[slot - 1] > along; --slot) {
      at[slot] = at[slot - 1];
      from[slot] = from[slot - 1];
    }
    at[slot] = along;
    from[slot] = static_cast<std::int16_t>(i);
  }
  const auto reorder = [&](auto* values) {
    std::array<std::remove_pointer_t<decltype(values)>, kMaxNeurons> before;
    std::copy_n(values, count, before.begin());
    for (int i = 0; i < count; ++i) values[i] = before[from[i]];
  };
  for (float* axis : neurons.weight) reorder(axis);
  reorder(+neurons.index);

  // A bucket's slot is the number of neurons before it.
  std::array<std::int16_t, kShelfBuckets> held{};
  for (int i = 0; i < count; ++i) {
    shelf_->slot_of[neurons.index[i]] = static_cast<std::int16_t>(i);
    ++held[std::clamp((static_cast<int>(at[i]) + kShelfBuckets) / 2, 0, kShelfBuckets - 1)];
  }
  for (int bucket = 0, before = 0; bucket < kShelfBuckets; before += held[bucket++]) {
    shelf_->slot_near[bucket] = static_cast<std::int16_t>(before + held[bucket] / 2);
  }
  shelf_->drift = 0;
  sorted_ = count;
}

}  // namespace fewhue
