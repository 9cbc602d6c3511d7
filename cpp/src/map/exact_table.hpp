// Tells in one probe whether a colour is a palette entry, and which.
#pragma once

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

class ExactTable {
 public:
  explicit ExactTable(const Colors& palette);

  // The lowest index that has this colour, or -1.
  int find(Rgba color) const {
    const std::uint32_t at = slot(color);
    return colors_[at] == color ? indices_[at] : -1;
  }
  // The same for many. Both arrays need kPad spare elements.
  void find(const Rgba* colors, int count, std::int32_t* indices) const {
    kernels().mapping.find_exact(colors, count, lookup(), indices);
  }
  ExactLookup lookup() const {
    return {colors_.data(), indices_.data(), red_blue_, green_alpha_, mask_};
  }

 private:
  std::uint32_t slot(Rgba color) const {
    const int hash =
        channel(color, 0) * low_half(red_blue_) + channel(color, 2) * high_half(red_blue_) +
        channel(color, 1) * low_half(green_alpha_) + alpha(color) * high_half(green_alpha_);
    return static_cast<std::uint32_t>(hash) >> kExactShift & static_cast<std::uint32_t>(mask_);
  }
  bool try_to_fill(const Colors& palette);

  Colors colors_;
  std::vector<std::uint8_t> indices_;
  std::int32_t red_blue_ = 0, green_alpha_ = 0, mask_ = 0;
};

}  // namespace fewhue
