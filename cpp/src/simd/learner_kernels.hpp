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

struct LearnerKernels {
  // The winner for the point `x`. Distances that agree to 16 bits (14 beyond 256 neurons) are a
  // tie, which goes to the lowest index.
  int (*nearest)(const Neurons&, const float x[4]);
  // With the difference on each axis multiplied by `scale`.
  int (*nearest_scaled)(const Neurons&, const float x[4], const float scale[4]);
  // By L1 distance plus gain * handicap, which is not negative.
  int (*nearest_handicapped)(const Neurons&, const float x[4], const float* handicap, float gain);

  // Moves each neuron i within `radius` of `winner` the fraction rate * profile[i - winner] of the
  // way to `x`. The profile is read up to a group further, and must be finite there.
  void (*pull)(Neurons&, const float x[4], int winner, int radius, const float* profile,
               float rate);

  // The exactly nearest of `centres` to each of `points`, and its squared distance.
  void (*assign)(const Neurons& points, const Neurons& centres, std::int32_t* nearest,
                 float* distance);

  void (*add_memberships)(const Neurons& centres, const float x[4], float weight, float fuzzifier,
                          FuzzySums&);
};

}  // namespace fewhue
