// The caller's options, checked and with the defaults resolved.
#pragma once

#include <fewhue/fewhue.hpp>

#include "base/color.hpp"
#include "methods/method.hpp"
#include "palette/grid.hpp"

namespace fewhue {

struct Request {
  explicit Request(const Options& options);

  Sampling sampling() const;
  // Whether most of so many entries can go where the picture needs them.
  bool leaves_palette_free(int entries) const;

  const Method& method;
  Settings settings;
  Space space;
  Grid grid;
  int colors;
  std::uint64_t seed;
  Palette keep;  // as given, without repeats
  Colors start;
  bool keep_may_fill;  // the palette, and so leave no room for alpha's ends
  bool history = false;
  // Whether the image is then mapped without dither, and entries that it does not use are dropped.
  bool maps_plainly = false;
  bool for_remap = false;  // whether the palette is returned alone, for remap() to use
};

// Refuses the options that only a still image can follow.
Request animation_request(const Options& options);

}  // namespace fewhue
