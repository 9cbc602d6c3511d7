// Chooses a GIF's indices together with the LZW strings that store them.
//
// Every code costs about the same, so a file is small if its strings are long. At each place the
// dictionary is searched for the string with the least
//
//     sum of (weight x squared error / lambda) - length x recent bits per pixel.
//
// In an animation the transparent index is one more symbol, whose error is that of what the screen
// already shows. Space and weights are those of compress/row_search.hpp. As there, error is
// diffused to the row below, and each string carries its own along the row.
#pragma once

#include <cstdint>

#include "compress/search_plan.hpp"
#include "formats/lzw.hpp"

namespace fewhue {

// What lies under a frame. The arrays are as SearchPlan::entries, which must be given.
struct Underlay {
  const Rgba* shown;
  std::int64_t shown_stride;
  // What the transparent index costs, or kForbidden. A free pixel adds the error of `shown`.
  const std::int16_t* stay_costs;
};

struct Strings {
  StringLengths lengths;
  Pulls pulls{};
};

// Fills one index for each pixel. The palette's only entry that is not opaque may be kClear.
Strings choose_strings(const Image& image, const SearchPlan& plan, const Underlay* underlay,
                       Job& job, std::uint8_t* indices);

}  // namespace fewhue
