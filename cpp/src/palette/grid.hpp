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
  // Whether it has at least three bits of each colour, and so a shade near any.
  bool has_shades() const { return fewest_steps() >= 7; }
  bool is_coarse() const { return coarse_; }
  Rgba snap(Rgba color) const;
  // Whether each of these distinct colours has a near shade of its own. If those are all entries, a
  // dither could only bring specks of one colour into another.
  bool keeps_apart(const Colors& colors) const;

 private:
  std::array<int, 4> steps_{};
  bool coarse_ = false;
};

}  // namespace fewhue
