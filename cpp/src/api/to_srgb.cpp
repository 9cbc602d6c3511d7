// Conversion to sRGB from primaries and a transfer curve, with Bradford's adaptation of white.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/portable_math.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

using Triple = std::array<double, 3>;
using Columns = std::array<Triple, 3>;

constexpr std::array<Triple, 3> kBradfordRows = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
// Light is rounded to so many steps before it is encoded. Fewer would move dark levels.
constexpr int kLightSteps = 65535;
// HDR is scaled so that paper, which has 203 nits by ITU-R BT.2408, is 1. Light up to the knee is
// kept. A higher knee leaves less room for highlights.
constexpr double kPaperNits = 203, kKnee = 0.5;
constexpr double kPqNits = 10000, kHlgNits = 1000;
// HLG's gain is interpolated among so many steps of the root of luminance. Fewer move dark levels.
constexpr int kGainSteps = 1024;
// The light of 16-bit levels is computed once in so many, and interpolated. At 1, that takes longer
// than converting a frame of video.
constexpr int kDeepStride = 32;
// Pixels pass through each stage in blocks of this many, so that the arithmetic is vectorized.
constexpr int kBlock = 256;
using Block = std::array<double, kBlock>;

double inner(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

double determinant(const Columns& m) {
  const auto& [a, b, c] = m;
  return inner(a,
               {b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]});
}

// The amounts of the columns that add up to `sum`, by Cramer's rule.
Triple solve(const Columns& columns, const Triple& sum) {
  Triple amounts{};
  for (int i = 0; i < 3; ++i) {
    Columns replaced = columns;
    replaced[i] = sum;
    amounts[i] = determinant(replaced) / determinant(columns);
  }
  return amounts;
}

Triple cones_of(double x, double y) {
  const Triple xyz = {x / y, 1, (1 - x - y) / y};
  return {inner(kBradfordRows[0], xyz), inner(kBradfordRows[1], xyz), inner(kBradfordRows[2], xyz)};
}

// The cone responses to full red, green and blue, scaled so that white is (1, 1, 1).
Columns adapted_cones(const std::array<double, 8>& xy) {
  const Triple white = cones_of(xy[0], xy[1]);
  Columns primaries = {cones_of(xy[2], xy[3]), cones_of(xy[4], xy[5]), cones_of(xy[6], xy[7])};
  const Triple amounts = solve(primaries, white);
  for (int i = 0; i < 3; ++i) {
    for (int cone = 0; cone < 3; ++cone) primaries[i][cone] *= amounts[i] / white[cone];
  }
  return primaries;
}

Columns primaries_in_srgb(const std::array<double, 8>& xy) {
  constexpr Columns kSame = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  constexpr double kLeastArea = 1e-12;  // PNG's five decimals cannot make a smaller triangle
  const Columns corners = {{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}}};
  if (std::abs(determinant(corners)) < kLeastArea) return kSame;
  const Columns srgb = adapted_cones(RgbSpace().chromaticities);
  Columns primaries = adapted_cones(xy);
  for (Triple& primary : primaries) {
    primary = solve(srgb, primary);
    if (!std::isfinite(inner(primary, primary))) return kSame;
  }
  return primaries;
}

// For a base of at most 1.
double raised(double base, double power) {
  return base > 0 ? exponential(power * std::min(logarithm(base), 0.0)) : 0;
}

double light_of(double level, std::optional<double> power) {
  if (!power && level <= 0.04045) return level / 12.92;
  if (level <= 0 || level >= 1) return std::clamp(level, 0.0, 1.0);
  const double base = power ? level : (level + 0.055) / 1.055;
  return raised(base, power.value_or(2.4));
}

// Undoes a curve of ITU-R BT.2100, giving 0 to 1.
double hdr_light_of(double signal, Hdr curve) {
  if (curve == Hdr::hlg) {
    return signal <= 0.5 ? signal * signal / 3
                         : (exponential((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  }
  const double root = raised(signal, 1 / 78.84375);
  return raised((root - 0.8359375) / (18.8515625 - 18.6875 * root), 16384.0 / 2610);
}

// From the light of an HDR pixel to that of a screen on which paper is nearly white.
class ToneMap {
 public:
  explicit ToneMap(Hdr curve) {
    // HLG's system gamma of 1.2 makes a pixel's gain its luminance to the power 0.2.
    for (int step = 0; curve == Hdr::hlg && step <= kGainSteps + 1; ++step)
      gains_.push_back(kHlgNits / kPaperNits * raised(static_cast<double>(step) / kGainSteps, 0.4));
  }

  double gain(const Triple& light) const {
    if (gains_.empty()) return kPqNits / kPaperNits;
    const double place = std::sqrt(inner(light, {0.2627, 0.678, 0.0593})) * kGainSteps;
    const int step = static_cast<int>(place);
    return gains_[step] + (place - step) * (gains_[step + 1] - gains_[step]);
  }

  // Two loops, as compilers leave a division scalar if it follows a choice.
  static void roll_off(const Block& gains, int size, Block& light) {
    Block above;
    for (int i = 0; i < size; ++i) above[i] = std::max(light[i] *= gains[i], kKnee);
    for (int i = 0; i < size; ++i)
      light[i] = std::min(light[i], 1 - (1 - kKnee) * (1 - kKnee) / (above[i] + 1 - 2 * kKnee));
  }

 private:
  std::vector<double> gains_;
};

std::vector<std::uint8_t> levels_by_light() {
  std::vector<std::uint8_t> levels;
  for (int level = 0; level < 255; ++level)
    levels.resize(static_cast<int>(light_of((level + 0.5) / 255, {}) * kLightSteps) + 1, level);
  levels.resize(kLightSteps + 1, 255);
  return levels;
}

std::vector<double> light_by_level(const RgbSpace& space, int bits) {
  const int levels = 1 << bits, step = levels / 256;
  const int black = space.narrow_range ? 16 * step : 0;
  const int white = space.narrow_range ? 235 * step : levels - 1;
  const auto exact = [&](int level) {
    const double signal = static_cast<double>(level - black) / (white - black);
    return space.hdr == Hdr::none ? light_of(signal, space.power) : hdr_light_of(signal, space.hdr);
  };
  std::vector<double> light(levels, exact(black));
  for (int from = black, to = 0; from < white; from = to) {
    // A power curve bends too sharply for interpolation as it leaves black.
    to = std::min(from + (bits == 8 || from < black + step ? 1 : kDeepStride), white);
    light[to] = exact(to);
    const double slope = (light[to] - light[from]) / (to - from);
    for (int i = 1; i < to - from; ++i) light[from + i] = light[from] + slope * i;
  }
  std::fill(light.begin() + white + 1, light.end(), exact(white));
  return light;
}

template <class Sample>
void convert(const Sample* rgb, std::int64_t count, const RgbSpace& space, std::uint8_t* srgb) {
  if (count < 0 || (count > 0 && (rgb == nullptr || srgb == nullptr)))
    reject("pixels are null, or fewer than none");
  if (space.power && !(*space.power > 0 && std::isfinite(*space.power)))
    reject("the power of a transfer curve must be a positive number");
  if (space.hdr != Hdr::none && space.hdr != Hdr::pq && space.hdr != Hdr::hlg)
    reject("hdr must be none, pq or hlg");
  const bool is_hdr = space.hdr != Hdr::none;
  const std::vector<double> light = light_by_level(space, 8 * sizeof(Sample));
  const auto [red, green, blue] = primaries_in_srgb(space.chromaticities);
  const ToneMap tones(space.hdr);
  const std::vector<std::uint8_t> levels = levels_by_light();
  Block r{}, g{}, b{}, gains{}, mixed{};
  std::array<int, kBlock> steps{};
  for (; count > 0; count -= kBlock) {
    const int size = static_cast<int>(std::min<std::int64_t>(count, kBlock));
    for (int i = 0; i < size; ++i, rgb += 3) {
      r[i] = light[rgb[0]];
      g[i] = light[rgb[1]];
      b[i] = light[rgb[2]];
    }
    for (int i = 0; is_hdr && i < size; ++i) gains[i] = tones.gain({r[i], g[i], b[i]});
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < size; ++i) mixed[i] = r[i] * red[c] + g[i] * green[c] + b[i] * blue[c];
      if (is_hdr) ToneMap::roll_off(gains, size, mixed);
      for (int i = 0; i < size; ++i) mixed[i] = std::min(std::max(mixed[i], 0.0), 1.0);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): none is negative
      for (int i = 0; i < size; ++i) steps[i] = static_cast<int>(mixed[i] * kLightSteps + 0.5);
      for (int i = 0; i < size; ++i) srgb[3 * i + c] = levels[steps[i]];
    }
    srgb += 3 * size;
  }
}

}  // namespace

void convert_to_srgb(std::uint8_t* rgb, std::int64_t count, const RgbSpace& space) {
  convert(rgb, count, space, rgb);
}

void convert_to_srgb(const std::uint16_t* rgb, std::int64_t count, const RgbSpace& space,
                     std::uint8_t* srgb) {
  convert(rgb, count, space, srgb);
}

}  // namespace fewhue
