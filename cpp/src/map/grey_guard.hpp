// Keeps coloured ink off grey pixels. On black, white and red, the entry nearest to mid grey is
// red, but nobody wants the soft edges of black text printed in it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/color.hpp"
#include "image/space.hpp"

namespace fewhue {

class GreyGuard {
 public:
  GreyGuard(const Colors& palette, const WorkingSpace& space);

  // Whether the nearest entry would give some grey a colour that the palette can avoid.
  bool is_needed() const { return needed_; }
  // Whether greys get entries with next to no tint.
  bool greys_are_pure() const { return pure_; }
  bool shows_greys(int entry) const { return shows_greys_[entry]; }

  // The entry for `color`, given its nearest one.
  int entry_for(Rgba color, int nearest) const {
    if (!is_opaque(color) || chroma(color) > kGreyChroma) return nearest;
    return entry_for_level(luma(color), nearest);
  }

 private:
  int entry_for_level(int level, int nearest) const;

  const Colors palette_;
  Colors neutrals_;  // darkest first
  std::vector<std::uint8_t> neutral_indices_;
  std::array<bool, kMaxColors> shows_greys_{};
  bool needed_ = false, pure_ = false;
};

}  // namespace fewhue
