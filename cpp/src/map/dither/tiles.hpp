// The thresholds of the ordered dithers.
#pragma once

#include <array>
#include <cstdint>

#include "simd/ordered_kernels.hpp"

namespace fewhue {

using ThresholdTile = std::array<std::int32_t, kTileRanks>;
const ThresholdTile& bayer_tile();
const ThresholdTile& blue_noise_tile();

}  // namespace fewhue
