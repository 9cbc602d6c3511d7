// The winner search of the learners that take one pixel at a time and mostly move one neuron.
//
// It finds the same winners as Network::nearest, several times as fast. A plain search compares
// every neuron, and cannot begin until the last winner has moved. Two things avoid that:
//
// - The neurons are kept on a shelf, sorted along the main axis of the image's colours. A search
//   reads only a window of it, as the others are too far along that axis to win.
// - A round of pixels is searched at once, which gives each a favourite and a bound on its rivals.
//   When a neuron moves, one vector step brings those of the whole round up to date.
//
// A pixel whose favourite is not sure to win gets the plain search. So the axis, the window and the
// times of sorting change the speed alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/util.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {

class Contest {
 public:
  // Pixels are presented `lift` above their values.
  Contest(const Problem& problem, const std::vector<Vec4>& weights, float lift);

  int size() const { return shelf_->neurons.count; }
  Vec4 operator[](int neuron) const {
    const auto& w = shelf_->neurons.weight;
    const int slot = shelf_->slot_of[neuron];
    return {w[0][slot], w[1][slot], w[2][slot], w[3][slot]};
  }
  std::vector<Vec4> weights() const;

  // Calls learn(i, x, winner) for each of the pixels in turn, which may use the calls below. Usual
  // steps may be made by the `routine` in its place, if there is one.
  template <class Learn>
  void present(const std::vector<Pixel>& pixels, Training& training, const Routine* routine,
               Learn learn) {
    present(pixels, training, kMaxNeurons + 1, learn, [&](int /*start*/, int i, int count) {
      return routine != nullptr ? kernels_.learn_routinely(*shelf_, *routine, i, count, round_) : i;
    });
  }
  // The same, but leaves out pixels whose winner is already their label and is nearer than
  // `squared_reach`. Stops early when there are `enough` neurons. The labels need a spare round.
  template <class Learn>
  void present_misplaced(const std::vector<Pixel>& pixels, Training& training,
                         const std::int32_t* labels, float squared_reach, int enough, Learn learn) {
    present(pixels, training, enough, learn, [&](int start, int i, int count) {
      return std::min(kernels_.skip_settled(round_, labels + start, squared_reach, i), count);
    });
  }

  void set(int neuron, const Vec4& weight) {
    for (int c = 0; c < 4; ++c) shelf_->neurons.weight[c][shelf_->slot_of[neuron]] = weight[c];
    kernels_.follow_move(*shelf_, neuron, round_);
  }
  // Moves the winner the fraction `rate` of the way to `x`.
  void pull(const Vec4& x, int winner, float rate) {
    Vec4 weight = (*this)[winner];
    for (int c = 0; c < 4; ++c) weight[c] += rate * (x[c] - weight[c]);
    set(winner, weight);
  }
  // Also moves each neuron whose number is d <= radius away, by rate / (1 + d^2). For a palette's
  // worth of neurons at most.
  void pull(const Vec4& x, int winner, float rate, int radius) {
    if (sorted_ == 0) {
      kernels_.pull(shelf_->neurons, x.data(), winner, radius, falloff_.profile(), rate);
      unsettled_ = kStepsToFirstSort;
    } else {
      kernels_.pull_shelved(*shelf_, x.data(), winner, radius, rate);
      unsettled_ = kStepsToSettle;
    }
  }
  // Up to kMaxNeurons.
  void append(const Vec4& weight);

 private:
  // Changes to many neurons come in bursts, in which a round would be begun for nothing.
  static constexpr int kStepsToSettle = 3;
  // Until the first sorting, neighbours lie side by side and are cheaper to pull.
  static constexpr int kStepsToFirstSort = 24;

  // skip(start, i, count) may deal with pixels of the round that begins at `start`, from its i-th
  // on. It returns the first that is left.
  template <class Learn, class Skip>
  void present(const std::vector<Pixel>& pixels, Training& training, int enough, Learn learn,
               Skip skip) {
    for (int next = 0; next < count_of(pixels) && size() < enough;) {
      training.tick();
      if (unsettled_ > 0) {
        --unsettled_;
        Vec4 x = position_of(pixels[next]);
        for (float& each : x) each += lift_;
        learn(next++, x, nearest(x));
        continue;
      }
      const int count = std::min(kRound, count_of(pixels) - next);
      begin_round(&pixels[next], count);
      int i = 0;
      for (; unsettled_ == 0 && i < count && (i = skip(next, i, count)) < count; ++i) {
        const auto& at = round_.pixel;
        const Vec4 x = {at[0][i], at[1][i], at[2][i], at[3][i]};
        learn(next + i, x, (round_.sure >> i & 1U) != 0 ? round_.favourite[i] : nearest(x));
      }
      next += i;
    }
  }

  int nearest(Vec4 x) const { return kernels_.nearest(shelf_->neurons, x.data()); }
  void begin_round(const Pixel* pixels, int count);
  void review_window();
  void sort();

  Round round_{};
  const LearnerKernels& kernels_ = more_kernels().learner;
  std::unique_ptr<Shelf> shelf_ = std::make_unique<Shelf>();
  const Neighbourhood falloff_{kMaxColors - 1, [](int d) { return 1.0 / (1 + d * d); }};
  const float lift_;
  int unsettled_ = 0;  // the pixels to search plainly before the next round
  int rounds_ = 0;     // since the last review
  int sorted_ = 0;     // the neurons that there were at the last sorting
};

}  // namespace fewhue
