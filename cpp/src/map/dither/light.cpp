// The sRGB transfer function (IEC 61966-2-1), without pow(), whose last bit differs by platform.
#include <algorithm>

#include "base/util.hpp"
#include "map/dither/light.hpp"

namespace fewhue {
namespace {

double linear_light(double code) {
  if (code <= 0.04045) return code / 12.92;
  const double base = (code + 0.055) / 1.055, square = base * base;
  double fifth_root = 1;  // of the square, by Newton's method: base^2.4 is their product
  for (int i = 0; i < 24; ++i) {
    const double fourth_power = fifth_root * fifth_root * fifth_root * fifth_root;
    fifth_root = (4 * fifth_root + square / fourth_power) / 5;
  }
  return square * fifth_root;
}

LightTables make_tables() {
  LightTables tables{};
  for (int level = 0; level < 256; ++level) {
    tables.to_linear[level] = round_to_int(linear_light(level / 255.0) * kFullValue);
  }
  for (int value = 0, level = 0; value <= kFullValue; ++value) {
    if (level < 255 && 2 * value > tables.to_linear[level] + tables.to_linear[level + 1]) ++level;
    tables.from_linear[value] = level;
  }
  return tables;
}

}  // namespace

const LightTables& light_tables() {
  static const LightTables tables = make_tables();
  return tables;
}

}  // namespace fewhue
