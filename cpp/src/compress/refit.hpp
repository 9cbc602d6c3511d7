#pragma once

#include "base/color.hpp"
#include "compress/search_plan.hpp"

namespace fewhue {

// Moves each entry to the colour nearest to where its pixels pull it. Fixed entries stay, as do
// those that most of their pixels have exactly. Opaque entries stay opaque, and the others do not
// become so. No two entries become one.
Colors refitted(const Colors& palette, const Colors& fixed, const Pulls& pulls);

}  // namespace fewhue
