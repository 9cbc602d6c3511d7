// The colours that fill large flat areas of an animation's current frame.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "base/color.hpp"

namespace fewhue {

// It is told only of what changes, so a frame's unchanged part costs nothing.
class Backgrounds {
 public:
  // A run of pixels changes from `before` to `after`. All pixels begin clear.
  void replace(const Rgba* before, const Rgba* after, int count);
  // Visible colours, the largest area first.
  Colors largest(std::int64_t frame_pixels) const;
  // Whether they make the frame a drawing, by the survey's rule.
  bool is_drawing(std::int64_t frame_pixels) const;

 private:
  void tally(const Rgba* group, int change);

  std::unordered_map<Rgba, std::int64_t> flat_pixels_;
};

}  // namespace fewhue
