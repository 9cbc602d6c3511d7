#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

namespace fewhue {

// Rises with the colour's luminance, and so with its L*.
std::int64_t lightness_rank(Color color);

// The places of the entries, in the order that they are to have.
std::vector<int> sorted_places(const Palette& palette, const std::vector<std::int64_t>& counts,
                               PaletteOrder order);

}  // namespace fewhue
