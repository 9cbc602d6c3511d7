#include "map/dither/mixer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/util.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/hull.hpp"
#include "map/dither/light.hpp"
#include "map/dither/tiles.hpp"

namespace fewhue {
namespace {

// Inks are chosen to differ little in colour, if much in lightness: a greyish green is then black,
// white and green, and not red and green. A larger palette has closer shades of each hue, which
// give a calmer pattern.
constexpr double kPrimariesChromaCost = 3, kShadesChromaCost = 0.8;
constexpr int kMostPrimaries = 8;
// An ink would only show as specks if it lay beyond the nearest entry's neighbours, and further
// than the square of the pixel's error over this many levels.
constexpr float kGapLevels = 4;
// Error of one reach in each channel takes a diffusion about this many times as far.
constexpr float kStepsPerReach = 2.9F;

using Value = std::array<float, 4>;

Value minus(const Value& a, const Value& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}
Value along(const Value& from, const Value& step, float t) {
  return {from[0] + t * step[0], from[1] + t * step[1], from[2] + t * step[2],
          from[3] + t * step[3]};
}
float dot(const Value& a, const Value& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

float lightness(const Value& value) { return dot(value, {3, 6, 1, 0}); }

}  // namespace

Mixer::Mixer(const Mapping& m, const GreyGuard& guard, const DampingPlanner& planner)
    : palette_(m.palette),
      guard_(guard),
      inks_(planner.has_inks()),
      keeps_greys_(planner.keeps_greys()),
      mapper_(m.palette, m.space, m.image.size(), &guard),
      furthest_(m.options.linear_light
                    ? 2.0F * kFullValue
                    : 16 * kStepsPerReach * static_cast<float>(most_reach(count_of(m.palette)))),
      light_(m.options.linear_light ? &light_tables() : nullptr),
      cache_(m.image.size() < 100'000 ? 1 << 12 : 1 << 16) {
  for (const Rgba color : m.palette) entries_.push_back(value_of(color));
  for (const Value& entry : entries_) {
    float least = std::numeric_limits<float>::max() / 8;
    for (const Value& other : entries_) {
      const float distance = dot(minus(other, entry), minus(other, entry));
      least = distance > 0 ? std::min(least, distance) : least;
    }
    close_.push_back(5 * least);
  }
}

Mixer::Value Mixer::value_of(Rgba color) const {
  Value value{0, 0, 0, static_cast<float>(16 * alpha(color))};
  for (int c = 0; c < 3; ++c) {
    const int level = channel(color, c);
    value[c] = static_cast<float>((light_ != nullptr ? light_->to_linear[level] : 16 * level) *
                                  alpha(color)) /
               255;
  }
  return value;
}

Rgba Mixer::color_of(const Value& value) const {
  const float opacity = std::clamp<float>(value[3], 16, kFullValue);
  std::array<int, 3> rgb{};
  for (int c = 0; c < 3; ++c) {
    const int straight =
        round_to_int(std::clamp<float>(value[c] * (kFullValue / opacity), 0, kFullValue));
    rgb[c] = light_ != nullptr ? light_->from_linear[straight] : (straight + 8) / 16;
  }
  return pack(rgb[0], rgb[1], rgb[2], round_to_int(opacity / 16));
}

// The first entry that lies ahead in the direction of what is still missing, or -1.
int Mixer::entry_beyond(const Value& mixed, const Value& missing, float close) {
  const float length = std::sqrt(dot(missing, missing));
  if (length < 1) return -1;
  for (float reach = std::max(2 * length, 64.0F); reach < 6 * kFullValue; reach *= 2.5F) {
    const int found = mapper_.nearest(color_of(along(mixed, missing, reach / length)));
    const Value step = minus(entries_[found], mixed);
    const float gain = dot(step, missing);
    const float distance = dot(step, step);
    // An entry off to the side would add more noise than it removes error.
    if (gain <= 0 || 16 * gain * gain <= distance * length * length) continue;
    // A small share of a distant entry would show as specks.
    const float furthest = std::max(furthest_, length * length / (16 * 2 * kGapLevels));
    if (distance > furthest * furthest) return -1;
    return distance <= close || 8 * gain >= distance ? found : -1;
  }
  return -1;
}

// Two steps of the Frank-Wolfe method from the nearest entry.
Mixer::Parts Mixer::mix_neighbours(const Value& wanted, int nearest) {
  Parts parts{};
  Value mixed = entries_[nearest];
  for (int i = 0; i < 2; ++i) {
    const Value missing = minus(wanted, mixed);
    const int found = entry_beyond(mixed, missing, close_[nearest]);
    if (found < 0) break;
    const Value step = minus(entries_[found], mixed);
    const float share = std::min(dot(step, missing) / dot(step, step), 1.0F);
    parts[0].share *= 1 - share;
    parts[i] = {found, share};
    mixed = along(mixed, step, share);
  }
  return parts;
}

// Replaces `main`, the nearest entry, by the ink with the largest share.
Mixer::Parts Mixer::mix_inks(Rgba color, int& main) const {
  const Value wanted = value_of(color), error = minus(wanted, entries_[main]);
  const float across_gap = dot(error, error) / (16 * kGapLevels);
  const float reach = std::max(close_[main], across_gap * across_gap);
  const bool greys_only = stays_grey(color);
  const double cost = greys_only                             ? 0
                      : count_of(entries_) <= kMostPrimaries ? kPrimariesChromaCost
                                                             : kShadesChromaCost;
  std::array<Vector3, kMaxColors> around;
  std::array<int, kMaxColors> entry_at{};
  int count = 0;
  for (int i = 0; i < count_of(entries_); ++i) {
    const Value step = minus(entries_[i], wanted);
    const bool allowed = is_opaque(palette_[i]) && dot(step, step) <= reach &&
                         (!greys_only || guard_.shows_greys(i));
    if (i != main && !allowed) continue;
    const Vector3 axes = lightness_and_chroma({step[0], step[1], step[2]}, light_ != nullptr);
    around[count] = {axes[0], cost * axes[1], cost * axes[2]};
    entry_at[count++] = i;
  }
  const Blend blend = nearest_blend(around.data(), count);
  const auto largest = std::max_element(blend.shares.begin(), blend.shares.begin() + blend.count) -
                       blend.shares.begin();
  main = entry_at[blend.points[largest]];
  Parts parts{};
  for (int i = 0, filled = 0; i < blend.count; ++i) {
    if (i != largest)
      parts[filled++] = {entry_at[blend.points[i]], static_cast<float>(blend.shares[i])};
  }
  return parts;
}

Mixture Mixer::mix(Rgba color) {
  int main = mapper_.nearest(color);
  const Value wanted = value_of(color);
  const bool as_inks = (inks_ || stays_grey(color)) && is_opaque(color) &&
                       is_opaque(palette_[main]) && palette_[main] != color;
  Parts parts = as_inks ? mix_inks(color, main) : mix_neighbours(wanted, main);

  // The darkest and the lightest take the ends.
  const auto contrast = [&](const Part& part) {
    return lightness(minus(entries_[part.entry], entries_[main]));
  };
  for (const int i : {1, 2, 1}) {
    if (std::abs(contrast(parts[i])) > std::abs(contrast(parts[i - 1])))
      std::swap(parts[i], parts[i - 1]);
  }
  Mixture result;
  result.color = color;
  result.main = static_cast<std::uint8_t>(main);
  const Value error = minus(wanted, entries_[main]);
  result.error = static_cast<std::uint16_t>(std::sqrt(dot(error, error) / 3));
  for (int i = 0; i < Mixture::kOthers; ++i) {
    const int ranks = round_to_int(parts[i].share * kTileRanks);
    result.other[i] = static_cast<std::uint8_t>(parts[i].entry);
    result.ranks[i] = static_cast<std::int16_t>(contrast(parts[i]) > 0 ? -ranks : ranks);
  }
  return result;
}

}  // namespace fewhue
