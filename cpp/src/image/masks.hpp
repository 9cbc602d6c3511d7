// Telling masks and sprites, whose values a program may read as numbers, from pictures to look at.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

namespace fewhue {

// The values that lie mostly in flat areas, if most values do, and else none.
struct Labels {
  std::vector<std::uint16_t> values;
  bool cover_most = false;  // whether most pixels lie in flat areas too
};
Labels flat_labels(const std::uint16_t* values, std::int64_t width, std::int64_t height);

// The work of is_mask().
bool has_mask_values(const Palette& palette, const std::uint8_t* values, std::int64_t width,
                     std::int64_t height, bool quality_given);

}  // namespace fewhue
