// The caller's options, checked and with the defaults resolved.
#pragma once

#include <fewhue/fewhue.hpp>

#include <array>

#include "base/color.hpp"
#include "methods/method.hpp"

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

// Checks the options that mapping reads. The result is the space to map in.
Space checked_mapping_space(const Options& options, Space usual = Space::perceptual);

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
  bool for_remap = false;  // whether the palette is returned alone, for remap() to use
};

}  // namespace fewhue
