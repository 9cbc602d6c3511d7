// The thresholds of the ordered dithers.
#pragma once

#include <array>
#include <cstdint>

namespace fewhue {

// The ranks 0..4095 of a 64 x 64 tile.
constexpr int kTileSide = 64, kTileRanks = kTileSide * kTileSide;
using ThresholdTile = std::array<std::uint16_t, kTileRanks>;
const ThresholdTile& bayer_tile();
const ThresholdTile& blue_noise_tile();

}  // namespace fewhue
