// How strongly each pixel is dithered. Smooth areas get the most, texture and edges little, and a
// pixel whose colour is in the palette none at all.
#pragma once

#include <cstdint>

#include "map/exact_table.hpp"
#include "map/grey_guard.hpp"
#include "map/mapping.hpp"

namespace fewhue {

// Columns outside the image repeat its edge, and so do rows.
void read_clamped(const Image& image, std::int64_t x, std::int64_t y, int count, Rgba* out);

class DampingPlanner {
 public:
  DampingPlanner(const Mapping& mapping, const GreyGuard& guard);

  // Whether the palette is too small or too far from the picture for its errors to be dropped. Its
  // entries are then inks, which must be mixed in the right amounts everywhere.
  bool has_inks() const { return inks_; }
  // Whether greys are mixed from the entries that show them alone, whatever their tint.
  bool keeps_greys() const { return keeps_greys_; }

  // For at most kRun pixels; reads one pixel to each side of `row`. See Kernels::plan_damping.
  void plan(const Rgba* above, const Rgba* row, const Rgba* below, int count,
            std::int32_t* out) const;

 private:
  bool inks_, keeps_greys_;
  Damping damping_;
  ExactTable exact_;
};

}  // namespace fewhue
