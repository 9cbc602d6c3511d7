#pragma once

#include <cstdint>
#include <vector>

#include "image/image.hpp"

namespace fewhue {

// Visible pixels, each with its value in the caller's importance map. All are kept up to a limit,
// and beyond it an even share.
class RatedColors {
 public:
  void add(const Image& image, Job& job);

  bool given() const { return seen_ > 0; }
  const Colors& colors() const { return colors_; }
  const std::vector<float>& values() const { return values_; }

 private:
  void thin();

  Colors colors_;
  std::vector<float> values_;
  std::int64_t seen_ = 0, stride_ = 1;
};

}  // namespace fewhue
