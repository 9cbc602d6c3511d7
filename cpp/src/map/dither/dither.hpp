#pragma once

#include <array>
#include <cstdint>

#include "map/grey_guard.hpp"
#include "map/remap.hpp"

namespace fewhue {

// Both follow the dither options of the mapping.
void diffuse_errors(const Mapping& mapping, const GreyGuard& guard);
void dither_ordered(const Mapping& mapping, const GreyGuard& guard);

// The ranks 0..4095 of a 64 x 64 tile.
constexpr int kTileSide = 64, kTileRanks = kTileSide * kTileSide;
using ThresholdTile = std::array<std::uint16_t, kTileRanks>;
const ThresholdTile& bayer_tile();
const ThresholdTile& blue_noise_tile();

// Dithers mix values of 0..4080: 16 times the sRGB level, or linear light on the same scale.
constexpr int kFullValue = 4080;
struct LightTables {
  std::array<std::int32_t, 256> to_linear;
  std::array<std::int32_t, kFullValue + 1> from_linear;
};
const LightTables& light_tables();

}  // namespace fewhue
