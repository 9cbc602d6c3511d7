// Gives pixels that repeat exactly within Deflate's window, such as a glyph in a line of text, the
// same indices again where one far copy is cheaper than what the row search chose. The search
// cannot offer these copies itself, as most lie in the very row that it is searching.
#pragma once

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "base/rect.hpp"
#include "simd/search_kernels.hpp"

namespace fewhue {

class Repeats {
 public:
  Repeats(const Rect& tile, std::int64_t image_width, const Terms& terms);

  // Each row of the tile in turn, and then its stretches from left to right.
  void start_row(const Rgba* pixels);
  void skip(int x, int count, int entry);
  // `entries` are those of SearchKernels::trace_path.
  void copy_into(const Stretch& stretch, int x, int count, std::int32_t* entries);

 private:
  struct Place {
    std::int32_t y, x;
  };
  struct Match {
    const std::uint8_t* indices;
    int length;
  };
  // The longest earlier place like the pixels from `x` to at most `end`, in the chain from `place`.
  Match longest(Place place, int x, int end) const;

  const Terms& terms_;
  const std::int64_t stride_;
  const int width_, rows_;
  // Rings of the rows in the window.
  std::vector<Rgba> pixels_;
  std::vector<std::uint8_t> indices_;
  std::vector<Place> before_;  // the last place in the same bucket
  std::vector<Place> latest_;  // of each bucket
  int y_ = -1, row_ = 0;       // the row in hand, and where it starts in the rings
  bool is_drawn_ = false;      // whether that row is worth the time
};

}  // namespace fewhue
