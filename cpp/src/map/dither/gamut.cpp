#include "map/dither/gamut.hpp"

#include <algorithm>
#include <cmath>

#include "base/util.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/light.hpp"
#include "simd/kernels.hpp"

namespace fewhue {
namespace {

// What a level of lightness and a level of hue cost, in levels of saturation. With much more on
// hue, orange on black, white and red would turn grey and not red.
constexpr double kLightnessCost = 4, kHueCost = 2;

bool spans_the_cube(const Colors& palette) {
  for (int corner = 0; corner < 8; ++corner) {
    if (!contains(palette, pack(corner & 1, corner >> 1 & 1, corner >> 2, 1) * 255)) return false;
  }
  return true;
}

}  // namespace

Gamut::Gamut(const Colors& palette, bool linear_light, bool keep_greys)
    : linear_light_(linear_light),
      keep_greys_(keep_greys),
      luma_alone_(!linear_light && are_opaque_greys(palette)),
      shifts_(luma_alone_ ? 0 : kGamutNodes, kUnsolvedShift) {
  if (spans_the_cube(palette)) return;
  for (const Rgba color : palette) {
    if (!is_opaque(color)) continue;
    entries_.push_back(mixing_values(color, linear_light_));
    axes_.push_back(lightness_and_chroma(entries_.back(), linear_light));
  }
}

std::int32_t Gamut::shift_of(Rgba color) const {
  // 1. Place the entries around the colour, on axes of lightness, saturation and hue.
  const Vector3 wanted = mixing_values(color, linear_light_);
  const auto [lightness, u, v] = lightness_and_chroma(wanted, linear_light_);
  const double saturation = std::sqrt(u * u + v * v);
  const bool is_grey = saturation == 0;
  const double cosine = is_grey ? 1 : u / saturation, sine = is_grey ? 0 : v / saturation;
  std::array<Vector3, kMaxColors> around;
  for (int i = 0; i < count_of(entries_); ++i) {
    const auto [lighter, du, dv] = minus(axes_[i], {lightness, u, v});
    around[i] = {kLightnessCost * lighter, cosine * du + sine * dv,
                 (is_grey ? 1 : kHueCost) * (cosine * dv - sine * du)};
  }

  // 2. Take their mixture that comes nearest.
  const Blend blend = nearest_blend(around.data(), count_of(entries_));
  std::array<int, 3> shift{};
  for (int c = 0; c < 3; ++c) {
    double value = 0;
    for (int i = 0; i < blend.count; ++i) value += blend.shares[i] * entries_[blend.points[i]][c];
    value = std::clamp<double>(value, 0, kFullValue);
    const int level =
        linear_light_ ? light_tables().from_linear[round_to_int(value)] : round_to_int(value / 16);
    shift[c] = round_to_int(value) == wanted[c] ? 0 : level - channel(color, c);
  }
  return pack_shift(shift[0], shift[1], shift[2]);
}

void Gamut::solve_cell_of(Rgba color) {
  bool stays = true;
  int node = 0;
  for (int corner = 7; corner >= 0; --corner) {
    node = 0;
    std::array<int, 3> levels{};
    for (int c = 2; c >= 0; --c) {
      const int step = channel(color, c) / kGamutStep + (corner >> c & 1);
      node = node * kGamutSide + step;
      levels[c] = std::min(step * kGamutStep, 255);
    }
    if (shifts_[node] == kUnsolvedShift)
      shifts_[node] = shift_of(pack(levels[0], levels[1], levels[2], 255));
    stays = stays && (shifts_[node] & ~kCellStays) == pack_shift(0, 0, 0);
  }
  if (stays) shifts_[node] |= kCellStays;
}

void Gamut::fit(Rgba* pixels, const std::int32_t* plans, int count) {
  if (entries_.empty()) return;
  if (luma_alone_) return dithering_kernels().dither.drop_chroma(pixels, count);
  for (int done = 0; (done = dithering_kernels().dither.shift_colors(
                          pixels, plans, done, count, shifts_.data(), keep_greys_)) < count;) {
    for (int i = done; i < std::min(done + kPad, count); ++i) {
      if (is_opaque(pixels[i]) && plans[i] != kExactPixel) solve_cell_of(pixels[i]);
    }
  }
}

}  // namespace fewhue
