#pragma once

#include <vector>

#include "base/color.hpp"

namespace fewhue {

class Archive;

// Systematic resampling: about `count` colours, in order, each repeated in proportion to its mass.
Colors resample(const Colors& colors, const std::vector<float>& masses, int count);

// Colours, each with a mass, from which an unweighted sample is drawn.
class Reservoir {
 public:
  // Thins itself to `capacity` when it has grown to twice that.
  explicit Reservoir(int capacity) : capacity_(capacity) {}

  void add(Colors colors, double mass_each);
  void add(Colors colors, std::vector<float> masses);

  // At most `count` colours, in order and in proportion to mass, leaving out `excluded`.
  Colors draw(int count, const Colors& excluded) const;
  const Colors& colors() const { return colors_; }

  void scale_to(double mass);
  void merge(const Reservoir& other);
  void transfer(Archive& archive);

 private:
  void thin_if_full();

  int capacity_;
  Colors colors_;
  std::vector<float> masses_;  // empty while all are `uniform_mass_`
  float uniform_mass_ = 0;
};

}  // namespace fewhue
