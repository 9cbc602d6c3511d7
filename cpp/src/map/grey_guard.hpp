// Keeps coloured ink off grey pixels. On black, white and red, the entry nearest to mid grey is
// red, but nobody wants the soft edges of black text printed in it.
#pragma once

#include <array>
#include <cstdint>

#include "base/color.hpp"
#include "image/space.hpp"

namespace fewhue {

class GreyGuard {
 public:
  // `fitted` is as in a Mapping.
  GreyGuard(const Colors& palette, const WorkingSpace& space, bool fitted);

  // Whether the nearest entry would give some grey a colour that the palette can avoid.
  bool is_needed() const { return needed_; }
  // Whether greys get entries with next to no tint.
  bool greys_are_pure() const { return pure_; }
  bool shows_greys(int entry) const { return shows_greys_[entry]; }

  // Corrects the nearest entries of these pixels. Both arrays need kPad spare elements.
  void correct(const Rgba* pixels, int count, std::uint8_t* indices) const {
    kernels().mapping.guard_greys(rule_, pixels, count, indices);
  }

 private:
  GreyRule rule_{};
  std::array<bool, kMaxColors> shows_greys_{};
  bool needed_ = false, pure_ = false;
};

}  // namespace fewhue
