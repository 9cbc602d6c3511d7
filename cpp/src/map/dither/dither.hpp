#pragma once

#include "map/grey_guard.hpp"
#include "map/mapping.hpp"

namespace fewhue {

// Both follow the dither options of the mapping.
void diffuse_errors(const Mapping& mapping, const GreyGuard& guard);
void dither_ordered(const Mapping& mapping, const GreyGuard& guard);

}  // namespace fewhue
