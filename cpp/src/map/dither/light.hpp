#pragma once

#include <array>
#include <cstdint>

namespace fewhue {

// Dithers mix values of 0..4080: 16 times the sRGB level, or linear light on the same scale.
constexpr int kFullValue = 4080;
struct LightTables {
  std::array<std::int32_t, 256> to_linear;
  std::array<std::int32_t, kFullValue + 1> from_linear;
};
const LightTables& light_tables();

}  // namespace fewhue
