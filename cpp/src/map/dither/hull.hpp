// The geometry of mixing: the point of a convex hull that is nearest to the origin.
#pragma once

#include <array>

namespace fewhue {

using Vector3 = std::array<double, 3>;

inline Vector3 minus(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Lightness, with Rec. 601's weights for sRGB values and Rec. 709's for light, and a plane across
// the grey axis in which the primaries and secondaries form a regular hexagon.
inline Vector3 lightness_and_chroma(const Vector3& rgb, bool linear_light) {
  const Vector3 weights =
      linear_light ? Vector3{0.2126, 0.7152, 0.0722} : Vector3{0.299, 0.587, 0.114};
  return {dot(rgb, weights), rgb[0] - (rgb[1] + rgb[2]) / 2, 0.866 * (rgb[1] - rgb[2])};
}

// Up to four points, with positive shares that sum to 1.
struct Blend {
  int count = 0;
  std::array<int, 4> points{};
  std::array<double, 4> shares{};
};

// Of the blends that come equally near, it favours those of points that are near themselves.
Blend nearest_blend(const Vector3* points, int count);

// Trades the points of a blend of four for others that give the same mixture with less noise: the
// least mean of the points' `costs`.
void calm_blend(const Vector3* points, const double* costs, int count, Blend& blend);

}  // namespace fewhue
