#include "map/dither/gaps.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"
#include "map/dither/light.hpp"

namespace fewhue {

int mixing_value(Rgba color, int c, bool linear_light) {
  return linear_light && c < 3 ? light_tables().to_linear[channel(color, c)]
                               : 16 * channel(color, c);
}

Vector3 mixing_values(Rgba color, bool linear_light) {
  Vector3 values{};
  for (int c = 0; c < 3; ++c) values[c] = mixing_value(color, c, linear_light);
  return values;
}

// The widest gap is the longest edge of the palette's minimum spanning tree (Prim's algorithm).
Gaps gaps_of(const Colors& palette, bool linear_light) {
  assert(is_palette(palette));
  using Column = std::array<std::int16_t, kMaxColors>;
  constexpr std::int16_t kJoined = INT16_MAX, kFull = kFullValue;
  const int count = count_of(palette);
  std::array<Column, 4> values;
  for (int c = 0; c < 4; ++c) {
    for (int i = 0; i < count; ++i)
      values[c][i] = static_cast<std::int16_t>(mixing_value(palette[i], c, linear_light));
  }

  Gaps result{};
  result.to_nearest.fill(kFull);
  Column to_tree = result.to_nearest, floor{}, gaps;
  for (int joined = 0, latest = 0; joined < count; ++joined) {
    floor[latest] = kJoined;
    const auto gap = [&](int c, int i) {
      const auto difference = static_cast<std::int16_t>(values[c][i] - values[c][latest]);
      return std::max(difference, static_cast<std::int16_t>(-difference));
    };
    for (int i = 0; i < count; ++i)
      gaps[i] = std::max(std::max(gap(0, i), gap(1, i)), std::max(gap(2, i), gap(3, i)));
    std::int16_t least = kJoined, nearest = kFull;
    for (int i = 0; i < count; ++i) {
      const std::int16_t own = gaps[i], closer = std::min(to_tree[i], own), lowest = floor[i];
      to_tree[i] = std::max(closer, lowest);
      least = std::min(least, std::max(closer, lowest));
      nearest = std::min(nearest, own == 0 ? kFull : own);
    }
    result.to_nearest[latest] = nearest;
    if (least == kJoined) break;
    latest = static_cast<int>(std::find(to_tree.begin(), to_tree.end(), least) - to_tree.begin());
    result.widest = std::max<int>(result.widest, least);
  }
  return result;
}

}  // namespace fewhue
