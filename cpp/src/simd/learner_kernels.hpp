// The vector loops that the published methods share. See kernels.hpp.
#pragma once

#include <cstdint>

namespace fewhue {

// Kernels work on whole groups, so that no result depends on the number of lanes.
constexpr int kNeuronGroup = 16;
// More than a palette holds, as ART2 forms clusters first and chooses among them later.
constexpr int kMaxNeurons = 1024;
// The spare group keeps the axes from sharing cache sets.
constexpr int kAxisLength = kMaxNeurons + kNeuronGroup;

// Positions by axis. Those after `count`, to the end of its group, are too far away to win.
struct alignas(64) Neurons {
  float weight[4][kAxisLength];
  std::int32_t index[kMaxNeurons];  // 0, 1, 2...: loading them leaves the vector units free
  int count;
  bool translucent;  // whether the fourth axis counts
};

// For each centre, the sum of weight * membership^fuzzifier, alone and times each coordinate.
struct alignas(64) FuzzySums {
  float mass[kAxisLength], moment[4][kAxisLength];
};

// Colours whose memberships are added at once, so that the sums are loaded and stored less often.
constexpr int kFuzzyBatch = 4;
struct WeightedPoint {
  float at[4], weight;
};

// Neurons in the order of their projections on an axis. See methods/shared/contest.hpp.
constexpr int kShelfBuckets = 512;  // two levels wide, as no colour projects beyond 510 either way
struct alignas(64) Shelf {
  Neurons neurons;  // `index` is a neuron's own number
  // The projection of slot i when it was sorted is sorted_at[kNeuronGroup + i]. The slots before
  // the first and after the last are far away.
  float sorted_at[kMaxNeurons + 2 * kNeuronGroup];
  std::int16_t slot_near[kShelfBuckets], slot_of[kMaxNeurons];
  float axis[4];  // no longer than 1
  float drift;    // no projection has changed by more since the sorting
  int window;     // the slots that a search reads: whole groups, and no more than are in use
};

// Pixels whose winners are sought together. A key is a distance with a neuron's number in its
// lowest bits.
constexpr int kRound = 16;
struct alignas(64) Round {
  float pixel[4][kRound];
  std::int32_t favourite[kRound];  // the winner when the round began
  std::int32_t key[kRound];        // of the favourite, as it is now
  std::int32_t rival[kRound];      // no other neuron has a lower key
  int window_misses;               // grows by the pixels whose window was too narrow
  unsigned sure;                   // a bit for each pixel whose favourite is sure to win
};

// A learner's usual step, in which the winner alone moves the fraction `rate` of the way to the
// pixel, and one of two tests for a step that is not usual.
struct Routine {
  float rate;
  // The bin of the winner's weight is above 0. Its place is the sum of a part for each axis's
  // level.
  const float* bins;
  const std::int32_t (*bin_parts)[256];
  // The winner has only one win left. A usual step takes one.
  std::int32_t* wins_left;
};

// Up to kTileColors colours in a row, and the box that holds them.
constexpr int kTileColors = 192;
struct Tile {
  int first, count;
  float middle[4], half_side[4];
};

struct LearnerKernels {
  // The winner for the point `x`. Distances that agree to 16 bits (14 beyond 256 neurons) are a
  // tie, which goes to the lowest index.
  int (*nearest)(const Neurons&, const float x[4]);
  // With the difference on each axis multiplied by `scale`. Also moves the rate of each neuron, at
  // distance d, the fraction `step` of the way to d / (knee + d).
  int (*nearest_adapting)(const Neurons&, const float x[4], const float scale[4], float* rates,
                          float step, float knee);
  // By L1 distance plus gain * handicap, which is not negative.
  int (*nearest_handicapped)(const Neurons&, const float x[4], const float* handicap, float gain);

  // Moves each neuron i within `radius` of `winner` the fraction rate * profile[i - winner] of the
  // way to `x`. The profile is read up to a group further, and must be finite there.
  void (*pull)(Neurons&, const float x[4], int winner, int radius, const float* profile,
               float rate);

  // Begins a round of kRound pixels of four bytes, each raised by `lift`.
  void (*begin_round)(const Shelf&, const std::uint8_t* pixels, float lift, Round&);
  // Takes account of a neuron's new weight.
  void (*follow_move)(Shelf&, int neuron, Round&);
  // Learns the round's pixels from `first` to `count`, until one has no sure winner or needs an
  // unusual step. Returns the first that it has not learnt.
  int (*learn_routinely)(Shelf&, const Routine&, int first, int count, Round&);
  // The first pixel from `first` on that is not sure to be won by its label, within
  // `squared_reach`.
  int (*skip_settled)(const Round&, const std::int32_t* labels, float squared_reach, int first);
  // Moves each neuron whose number is d <= radius from `winner` the fraction rate / (1 + d^2) of
  // the way to `x`.
  void (*pull_shelved)(Shelf&, const float x[4], int winner, int radius, float rate);

  // Finds the exactly nearest of up to 256 centres to each colour of the tile, the first if several
  // tie. Where that is not its label, writes 256 * colour + centre to `changes`, and returns how
  // many there are. All three arrays need a spare group.
  int (*find_changes)(const Tile&, const std::uint8_t* colors, const std::int32_t* labels,
                      const Neurons& centres, std::int32_t* changes);

  // For kFuzzyBatch points.
  void (*add_memberships)(const Neurons& centres, const WeightedPoint*, float fuzzifier,
                          FuzzySums&);
};

}  // namespace fewhue
