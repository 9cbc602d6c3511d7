// How strongly each pixel is dithered. Smooth areas get the most, texture and edges little, and a
// pixel whose colour is in the palette none at all.
#pragma once

#include <cstdint>

#include "exact_table.hpp"
#include "remap.hpp"

namespace fewhue {

// Columns outside the image repeat its edge, and so do rows.
void read_clamped(const Image& image, std::int64_t x, std::int64_t y, int count, Rgba* out);

class DampingPlanner {
 public:
  explicit DampingPlanner(const Mapping& mapping);

  // For at most kRun pixels; reads one pixel to each side of `row`. See Kernels::plan_damping.
  void plan(const Rgba* above, const Rgba* row, const Rgba* below, int count,
            std::int32_t* out) const;

 private:
  Damping damping_;
  ExactTable exact_;
};

}  // namespace fewhue
