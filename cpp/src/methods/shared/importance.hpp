// The colour importance of Park, Kim and Cha: a bin's frequency over the largest, to a power.
#pragma once

#include <cstdint>
#include <vector>

#include "methods/method.hpp"
#include "simd/learner_kernels.hpp"
#include "survey/rated_colors.hpp"

namespace fewhue {

class Importance {
 public:
  enum class Spending { subtract, halve, never };  // the choices of the option

  // The settings are those of importance-som.
  Importance(const Colors& sample, const WorkingSpace& space, const Settings& settings, Job& job);

  // Gives each bin the frequency at which its importance is the mean value of its colours.
  void replace(const RatedColors& rated, const WorkingSpace& space);

  float of(Pixel pixel) const { return at(frequencies_[bin_of(pixel)]); }
  // The importance of the position's bin, before `cost` is subtracted or the importance halved.
  float spend(const Vec4& position, Spending spending, float cost);
  // The step for a winner whose bin has no importance.
  Routine where_spent(float rate) const { return {rate, frequencies_.data(), bin_parts_, nullptr}; }

 private:
  int bin_of(Pixel p) const {
    return bin_parts_[0][p[0]] + bin_parts_[1][p[1]] + bin_parts_[2][p[2]] + bin_parts_[3][p[3]];
  }
  float at(float frequency) const;

  std::int32_t bin_parts_[4][256] = {};
  std::vector<float> frequencies_;
  float largest_ = 1;
  const double power_;
};

}  // namespace fewhue
