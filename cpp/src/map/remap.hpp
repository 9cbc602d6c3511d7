// The mapping stage: an image and a palette in, indices out.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

#include "map/mapping.hpp"

namespace fewhue {

// Fills the indices, and returns how many pixels each entry has.
std::vector<std::int64_t> map_image(const Mapping& mapping, Dither dither);
// The same, and links no dither.
std::vector<std::int64_t> map_undithered(const Mapping& mapping);

// How often each of so many entries occurs.
std::vector<std::int64_t> count_indices(const std::uint8_t* indices, std::int64_t size,
                                        int entries);

}  // namespace fewhue
