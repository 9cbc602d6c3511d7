// The palette stage: a survey in, a palette out.
#pragma once

#include "base/color.hpp"
#include "base/job.hpp"
#include "palette/request.hpp"
#include "survey/survey.hpp"

namespace fewhue {

struct DesignedPalette {
  Colors palette;  // the kept entries, then the clear one, the translucent ones and the opaque ones
  bool lossless = false;
  int iterations = 0;
  bool converged = true;
  std::vector<Colors> stages = {};  // the palette after each iteration, if the request has history
  bool needs_dither = true;
};

DesignedPalette design(const Survey& survey, const Request& request, int colors, Job& job);

// The least `colors` that leaves room for the kept entries and for alpha's ends.
int fewest_colors(const Survey& survey, const Request& request);

// With the kept entries exactly as they were given, hidden colour included.
Palette public_palette(const Colors& palette, const Request& request);

}  // namespace fewhue
