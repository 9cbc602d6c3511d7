// The working space, in which squared Euclidean distance is the error.
//
// A colour is a point (x, y, z, w) of integers. x, y and z place the colour as it looks over mid
// grey, and w grows from 0 with transparency, scaled so that the distance is the mean of the errors
// over black and over white. One RGB level is 4 units and no coordinate exceeds 1020, so a squared
// distance and a palette index fit in one 32-bit key.
#pragma once

#include <fewhue/fewhue.hpp>

#include <array>
#include <cassert>
#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

using Point = std::array<int, 4>;

// Methods see the same space in "byte units": shifted and scaled to 0..255 on every axis. For an
// opaque image in RGB they are the pixel's own bytes, and the fourth is 0.
using Pixel = std::array<std::uint8_t, 4>;
using Vec4 = std::array<float, 4>;

inline int squared_distance(const Point& a, const Point& b) {
  int sum = 0;
  for (int c = 0; c < 4; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

// Points in the kernels' form: two 16-bit coordinates a word, padded.
class Points {
 public:
  explicit Points(int count = 0) : xy(count + kPad), zw(count + kPad) {}

  int size() const { return static_cast<int>(xy.size()) - kPad; }
  Point operator[](int i) const {
    assert(i >= 0 && i < size());
    return {low_half(xy[i]), high_half(xy[i]), low_half(zw[i]), high_half(zw[i])};
  }
  void set(int i, const Point& p) {
    assert(i >= 0 && i < size());
    xy[i] = halves(p[0], p[1]);
    zw[i] = halves(p[2], p[3]);
  }
  PointSpan span(int first = 0) const { return {xy.data() + first, zw.data() + first}; }

  std::vector<std::int32_t> xy, zw;
};

// What a search compares points with. See `Entry` for the form.
inline Entry entry_for(const Point& p, int index) {
  assert(index >= 0 && index < kMaxColors);
  return {halves(-16 * p[0], -16 * p[1]), halves(-16 * p[2], -16 * p[3]),
          squared_distance(p, Point{}) * 256 + index};
}

inline std::vector<Entry> entries_for(const Points& points) {
  std::vector<Entry> entries(points.size());
  for (int i = 0; i < points.size(); ++i) entries[i] = entry_for(points[i], i);
  return entries;
}

// The least key of each point, and padding.
inline std::vector<std::int32_t> nearest_keys(const Points& points,
                                              const std::vector<Entry>& entries) {
  std::vector<std::int32_t> keys(points.xy.size());
  kernels().mapping.nearest_keys(points.span(), points.size(), entries.data(),
                                 static_cast<int>(entries.size()), keys.data());
  return keys;
}

class WorkingSpace {
 public:
  // `translucent` is false if every colour that will be converted is opaque.
  WorkingSpace(Space space, bool translucent);

  const Transform& transform() const { return transform_; }
  bool is_rgb() const { return is_rgb_; }
  bool translucent() const { return transform_.translucent; }
  // No coordinate on this axis is further from 0.
  int extent(int axis) const { return extent_[axis]; }

  Points points(const Colors& colors) const;
  Point point(Rgba color) const { return points({color})[0]; }

  int units_per_byte() const { return units_per_byte_; }
  std::vector<Pixel> pixels(const Colors& colors) const;
  Vec4 position(const std::array<double, 4>& point) const;
  Vec4 position(Rgba color) const;
  // The nearest visible colour.
  Rgba color_at(const Vec4& position) const;

 private:
  Transform transform_{};
  std::array<std::array<double, 3>, 3> inverse_{};
  std::array<int, 4> extent_{};
  int units_per_byte_;
  bool is_rgb_;
};

}  // namespace fewhue
