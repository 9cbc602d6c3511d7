#pragma once

#include <algorithm>
#include <array>

#include "base/color.hpp"

namespace fewhue {

// The colours that Options::bits allows.
class Grid {
 public:
  explicit Grid(const std::array<int, 4>& bits);

  int fewest_steps() const { return std::min({steps_[0], steps_[1], steps_[2]}); }
  bool is_coarse() const { return coarse_; }
  Rgba snap(Rgba color) const;

 private:
  std::array<int, 4> steps_{};
  bool coarse_ = false;
};

}  // namespace fewhue
