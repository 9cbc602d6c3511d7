// How far apart a palette's entries lie, in the channel where two differ most. This bounds the
// error that a dither carries: more would reach a distant entry, and show as a speck.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/color.hpp"
#include "map/dither/hull.hpp"
#include "map/dither/light.hpp"

namespace fewhue {

// A channel as dithers mix it, 0..kFullValue.
int mixing_value(Rgba color, int c, bool linear_light);
Vector3 mixing_values(Rgba color, bool linear_light);

struct Gaps {
  std::array<std::int16_t, kMaxColors> to_nearest;  // from each entry, to another colour
  int widest;                                       // that mixing ever has to bridge
};

// With a palette that fits the picture, a pixel close to its entry carries no more error than this
// many levels. More shows as specks where a smooth area has few entries, and less as bands.
inline int most_reach(int colors) { return std::max(14, 14 * 32 * 32 / (colors * colors)); }

// An entry's neighbours lie within this many times the squared distance to the nearest of them.
constexpr int kNeighbourSquares = 5;

Gaps gaps_of(const Colors& palette, bool linear_light);

}  // namespace fewhue
