// The perceptual constants were tuned for SSIMULACRA2, MSE and PNG size together on the
// odd-numbered Kodak photos, and confirmed on the even-numbered ones.
#include "image/space.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "base/util.hpp"

namespace fewhue {
namespace {

using Matrix = std::array<std::array<double, 3>, 3>;

constexpr Matrix kRgbAxes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
// Luma, red against green, and blue against both.
constexpr Matrix kPerceptualAxes = {{{0.58, 1.19, 0.23}, {0.66, -0.66, 0}, {-0.17, -0.59, 0.76}}};
// Lowers the slope of the tone curve to 0.81 at black, and raises it to 1.19 at white.
constexpr int kPerceptualBend = 12;

// Transparency units per 256 alpha levels: half the distance from black to white.
constexpr int kRgbAlphaScale = 887, kPerceptualAlphaScale = 1024;

Matrix inverse_of(const Matrix& m) {
  Matrix inverse{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
      inverse[j][i] = m[i1][j1] * m[i2][j2] - m[i1][j2] * m[i2][j1];
    }
  }
  const double determinant =
      m[0][0] * inverse[0][0] + m[0][1] * inverse[1][0] + m[0][2] * inverse[2][0];
  for (auto& row : inverse) {
    for (double& value : row) value /= determinant;
  }
  return inverse;
}

// The level whose tone, level * (kFullGain - bend * (255 - level)) / 512, is `tone`.
double level_of(double tone, int bend) {
  const double clamped = std::clamp(tone, 0.0, 2.0 * kMidTone);
  if (bend == 0) return clamped / 32;
  const double linear = kFullGain - 255 * bend;
  return (std::sqrt(linear * linear + 2048 * bend * clamped) - linear) / (2 * bend);
}

Pixel bytes_of(Rgba word) {
  Pixel bytes;
  std::memcpy(bytes.data(), &word, sizeof word);
  return bytes;
}

}  // namespace

WorkingSpace::WorkingSpace(Space space, bool translucent)
    : units_per_byte_(space == Space::rgb ? 4 : 8), is_rgb_(space == Space::rgb) {
  Matrix axes = is_rgb_ ? kRgbAxes : kPerceptualAxes;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<int, 3> fixed{};
    int reach = 0;
    for (int c = 0; c < 3; ++c) {
      fixed[c] = round_to_int(axes[axis][c] * 8192);
      axes[axis][c] = fixed[c] / 65536.0;
      reach += std::abs(fixed[c]);
    }
    transform_.red_blue[axis] = halves(fixed[0], fixed[2]);
    transform_.green[axis] = halves(fixed[1], 0);
    extent_[axis] = reach * kMidTone / 65536 + 1;
  }
  inverse_ = inverse_of(axes);
  transform_.bend = is_rgb_ ? 0 : kPerceptualBend;
  transform_.alpha_scale = is_rgb_ ? kRgbAlphaScale : kPerceptualAlphaScale;
  transform_.translucent = translucent;
  extent_[3] = translucent ? 255 * transform_.alpha_scale / 256 : 0;
}

Points WorkingSpace::points(const Colors& colors) const {
  Points points(count_of(colors));
  // Converted in place, as `colors` has no padding.
  auto* padded = reinterpret_cast<Rgba*>(points.xy.data());
  std::copy(colors.begin(), colors.end(), padded);
  kernels().pixel.to_points(transform_, padded, points.size(), points.xy.data(), points.zw.data());
  return points;
}

std::vector<Pixel> WorkingSpace::pixels(const Colors& colors) const {
  std::vector<Pixel> pixels(colors.size());
  // A masked copy does, where red is the first byte in memory.
  if (is_rgb_ && !translucent() && bytes_of(pack(1, 0, 0, 0))[0] == 1) {
    std::transform(colors.begin(), colors.end(), pixels.begin(),
                   [](Rgba color) { return bytes_of(color & ~kOpaqueBits); });
    return pixels;
  }
  const Points all = points(colors);
  const int shift = is_rgb_ ? 2 : 3;
  for (int i = 0; i < all.size(); ++i) {
    const Point p = all[i];
    for (int c = 0; c < 4; ++c) {
      const int origin = c < 3 ? 128 * units_per_byte_ : units_per_byte_ / 2;
      pixels[i][c] = static_cast<std::uint8_t>(std::min((p[c] + origin) >> shift, 255));
    }
  }
  return pixels;
}

Vec4 WorkingSpace::position(const std::array<double, 4>& point) const {
  Vec4 position{};
  for (int c = 0; c < 4; ++c) {
    position[c] = static_cast<float>(point[c] / units_per_byte_ + (c < 3 ? 127.5 : 0));
  }
  return position;
}

Vec4 WorkingSpace::position(Rgba color) const {
  const Point p = point(color);
  return position({1.0 * p[0], 1.0 * p[1], 1.0 * p[2], 1.0 * p[3]});
}

Rgba WorkingSpace::color_at(const Vec4& position) const {
  assert(std::all_of(position.begin(), position.end(), [](float v) { return std::isfinite(v); }));
  const double transparency = 256.0 * position[3] * units_per_byte_ / transform_.alpha_scale;
  const int a = translucent() ? 255 - round_to_int(std::clamp(transparency, 0.0, 254.0)) : 255;
  const double unmultiply = 255.0 * units_per_byte_ / a;
  std::array<int, 3> rgb{};
  for (int c = 0; c < 3; ++c) {
    double tone = 0;
    for (int axis = 0; axis < 3; ++axis) tone += inverse_[c][axis] * (position[axis] - 127.5);
    rgb[c] = round_to_int(level_of(tone * unmultiply + kMidTone, transform_.bend));
  }
  return pack(rgb[0], rgb[1], rgb[2], a);
}

}  // namespace fewhue
