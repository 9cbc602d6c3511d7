// Mapping with Alpha::independent, in which a pixel takes an entry of its own layer.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

#include "image/image.hpp"
#include "image/space.hpp"

namespace fewhue {

// The four stored channels as they are, about 0.
Points straight_points(const Rgba* colors, int count);
// For each point, the index of the nearest of `entries`.
std::vector<std::uint8_t> nearest_entries(const Points& points, const std::vector<Entry>& entries);

// Fills the indices and returns the counts. The palette gains clear entries if it needs them.
std::vector<std::int64_t> map_layers(Image image, Palette& palette, Space space, bool fitted,
                                     const Options& options, Job& job, std::uint8_t* indices);

}  // namespace fewhue
