// The sample picture: balloons over a lake at dusk. Shapes are painted from far to near.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "base/portable_math.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

using Tint = std::array<double, 3>;

constexpr int kShore = 280, kSunX = 440, kSunY = 208;

struct SkyBand {
  double y;
  Tint tint;
};
constexpr std::array<SkyBand, 4> kSky = {
    {{0, {24, 44, 108}}, {90, {84, 92, 170}}, {160, {214, 130, 156}}, {230, {255, 190, 118}}}};

struct Mountains {
  double height, roughness;
  Tint tint;
};
constexpr std::array<Mountains, 3> kMountains = {
    {{62, 30, {170, 112, 150}}, {38, 24, {104, 78, 132}}, {13, 14, {44, 48, 84}}}};

struct Balloon {
  double x, y, radius;
  Tint stripe, other_stripe;
};
constexpr std::array<Balloon, 3> kBalloons = {{{545, 84, 21, {255, 214, 90}, {150, 70, 190}},
                                               {322, 128, 31, {60, 150, 235}, {250, 244, 230}},
                                               {160, 104, 64, {232, 56, 52}, {255, 200, 70}}}};

double squared(double x) { return x * x; }
double radius_of(double x, double y) { return std::sqrt(x * x + y * y); }
double within_unit(double x) { return std::clamp(x, 0.0, 1.0); }

Tint blend(Tint from, const Tint& to, double share) {
  for (int c = 0; c < 3; ++c) from[c] += share * (to[c] - from[c]);
  return from;
}

Tint lit(Tint tint, double gain, double sheen = 0) {
  for (double& level : tint) level = level * gain + sheen;
  return tint;
}

// Paints a shape with a smooth edge, given how many pixels inside it this pixel lies.
void paint(Tint& pixel, double depth, const Tint& tint) {
  pixel = blend(pixel, tint, within_unit(depth + 0.5));
}

// Octaves of value noise, roughly in -1..1.
class Noise {
 public:
  explicit Noise(std::mt19937& random) : lattices_(std::size_t{kOctaves} * kSide * kSide) {
    for (double& value : lattices_) {
      const auto high = static_cast<double>(random() >> 5),
                 low = static_cast<double>(random() >> 6);
      value = (high * 0x1p26 + low) * 0x1p-52 - 1;
    }
  }

  double at(double x, double y) const {
    double total = 0;
    for (int octave = 0; octave < kOctaves; ++octave, x *= 2, y *= 2) {
      const int left = static_cast<int>(x), top = static_cast<int>(y);
      const double* corner =
          &lattices_[(octave * kSide + top % (kSide - 1)) * kSide + left % (kSide - 1)];
      const double dx = x - left, dy = y - top;
      const double upper = corner[0] * (1 - dx) + corner[1] * dx;
      const double lower = corner[kSide] * (1 - dx) + corner[kSide + 1] * dx;
      total += (upper * (1 - dy) + lower * dy) / (1 << octave);
    }
    return total;
  }

 private:
  static constexpr int kOctaves = 5, kSide = 65;
  std::vector<double> lattices_;
};

Tint sky_at(double x, double y) {
  Tint pixel{};
  double total = 0;
  for (const SkyBand& band : kSky) {
    const double weight = exponential(-squared((y - band.y) / 62));
    total += weight;
    pixel = blend(pixel, band.tint, weight / total);
  }
  const double from_sun = radius_of(x - kSunX, y - kSunY);
  pixel = blend(pixel, {255, 232, 160}, exponential(-from_sun / 80));
  paint(pixel, 19 - from_sun, {255, 250, 226});
  return pixel;
}

void paint_balloon(Tint& pixel, double x, double y, const Balloon& balloon) {
  const double r = balloon.radius, u = (x - balloon.x) / r, v = (y - balloon.y) / r;
  const double ropes = std::min(0.012 - std::abs(std::abs(u) - 0.1), 0.15 - std::abs(v - 1.4));
  const double basket = std::min(0.12 - std::abs(u), 0.08 - std::abs(v - 1.58));
  paint(pixel, ropes * r, {60, 44, 56});
  paint(pixel, basket * r, {104, 66, 44});

  // A sphere that runs into its tangent cone.
  const bool on_sphere = v < 0.6;
  const double half_width = on_sphere ? std::sqrt(std::max(1 - v * v, 1e-6)) : 1.25 - 0.75 * v;
  const double across = std::clamp(u / std::max(half_width, 1e-3), -1.0, 1.0);
  const double facing = std::sqrt(1 - across * across);
  const auto tripled_angle = [](double cosine) { return cosine * (4 * cosine * cosine - 3); };
  const double gore = tripled_angle(tripled_angle(facing));
  const double light = 0.56 + 0.3 * across + 0.3 * facing - 0.14 * v + 0.05 * std::abs(gore);
  const double sheen = 70 * exponential(-(squared(u - 0.42) + squared(v + 0.36)) / 0.1);
  const Tint cloth = blend(balloon.other_stripe, balloon.stripe, within_unit(0.5 + gore * r / 14));
  const double depth =
      on_sphere ? 1 - radius_of(u, v) : std::min((half_width - std::abs(u)) * 0.8, 1.3 - v);
  paint(pixel, depth * r, lit(cloth, light, sheen));
}

void paint_boat(Tint& pixel, double x, double y) {
  paint(pixel, std::min(2 - std::abs(y - 3), 12 - std::abs(x - 2) - y), {28, 26, 44});
  paint(pixel, std::min({x + 2, -y, (y + 19) * 0.55 - x - 2}), {30, 224, 120});
}

class Landscape {
 public:
  Landscape() {
    std::mt19937 random(7);  // NOLINT: the picture is meant to be the same every time
    for (std::size_t i = 0; i < 2 * kMountains.size() + 1; ++i) noises_.emplace_back(random);
  }

  Tint above_shore(double x, double y) const {
    Tint pixel = sky_at(x, y);
    auto noise = noises_.begin();
    for (const Mountains& range : kMountains) {
      const double ridge = kShore - range.height + range.roughness * (noise++)->at(x / 130, 0);
      const Tint rock = lit(range.tint, 1 + 0.13 * (noise++)->at(x / 26, y / 18));
      paint(pixel, y - ridge, blend(rock, {230, 160, 150}, within_unit((y - ridge) / 200)));
    }
    for (const Balloon& balloon : kBalloons) paint_balloon(pixel, x, y, balloon);
    return pixel;
  }

  Tint on_lake(double x, double y) const {
    const double below = y - kShore;
    const double wave = noises_.back().at(x / 46, y / 3.2) * (0.25 + below / 90);
    const double column = std::clamp(x + 7 * wave, 0.0, kSampleWidth - 1.0);
    const double row = std::clamp(kShore - 1 - 1.25 * below + 7 * wave, 0.0, kShore - 1.0);
    const Tint mirrored = above_shore(std::floor(column), std::floor(row));
    Tint pixel = blend(mirrored, {16, 58, 104}, 0.2 + below / 260 + 0.05 * wave);
    paint_boat(pixel, x - 258, y - 338);
    return pixel;
  }

 private:
  std::vector<Noise> noises_;  // a ridge and a rock for each range, and then the ripples
};

}  // namespace

std::vector<std::uint8_t> sample_image() {
  const Landscape landscape;
  std::vector<std::uint8_t> rgb;
  for (int y = 0; y < kSampleHeight; ++y) {
    for (int x = 0; x < kSampleWidth; ++x) {
      for (const double level : y < kShore ? landscape.above_shore(x, y) : landscape.on_lake(x, y))
        rgb.push_back(static_cast<std::uint8_t>(round_to_int(std::clamp(level, 0.0, 255.0))));
    }
  }
  return rgb;
}

}  // namespace fewhue
