#include "palette/order.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/util.hpp"
#include "map/dither/light.hpp"

namespace fewhue {
namespace {

// HSV's hue, in sixths of a turn. A grey has -1.
double hue_of(Color c) {
  const int high = std::max({c.r, c.g, c.b});
  const double range = high - std::min({c.r, c.g, c.b});
  if (range == 0) return -1;
  if (high == c.r) return (c.g - c.b) / range + (c.g < c.b ? 6 : 0);
  return high == c.g ? (c.b - c.r) / range + 2 : (c.r - c.g) / range + 4;
}

}  // namespace

std::int64_t lightness_rank(Color color) {
  const auto& light = light_tables().to_linear;
  return 2126 * light[color.r] + 7152 * light[color.g] + 722 * light[color.b];
}

std::vector<int> sorted_places(const Palette& palette, const std::vector<std::int64_t>& counts,
                               PaletteOrder order) {
  if (order != PaletteOrder::lightness && order != PaletteOrder::hue &&
      order != PaletteOrder::count)
    reject("order must be lightness, hue or count");
  const auto key = [&](int i) {
    const Color c = palette[i];
    return std::tuple(c.a != 0, order == PaletteOrder::hue ? hue_of(c) : 0,
                      order == PaletteOrder::count ? -counts[i] : lightness_rank(c));
  };
  std::vector<int> places(palette.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(), [&](int a, int b) { return key(a) < key(b); });
  return places;
}

}  // namespace fewhue
