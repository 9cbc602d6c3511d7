// Ordered dithering for any palette. A colour is written as a mixture of up to three entries, and
// the tile's threshold picks one of them. Adding noise to the pixel instead would need an amplitude
// that suits the whole palette, and would not keep the mean colour.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dither/damping.hpp"
#include "dither/dither.hpp"
#include "nearest.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

// Premultiplied, so that mixtures are linear.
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

struct Mixture {
  Rgba color = 1;           // no pixel has this: it is clear, with hidden colour
  std::uint16_t error = 0;  // of the nearest entry alone
  std::uint8_t nearest = 0;
  // The two other entries take ranks from the dark end if they are darker than the nearest, and
  // else from the light end, so that patterns join up across a gradient.
  std::array<std::uint8_t, 2> other{};
  std::array<std::int16_t, 2> ranks{};  // negative from the light end
};

class Mixer {
 public:
  explicit Mixer(const Mapping& m)
      : mapper_(m.palette, m.space, m.image.size()),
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

  const Mixture& mixture(Rgba color) {
    Mixture& slot = cache_[(color * 0x9E3779B1U >> 16) & (cache_.size() - 1)];
    if (slot.color != color) slot = mix(color);
    return slot;
  }

 private:
  Value value_of(Rgba color) const {
    Value value{0, 0, 0, static_cast<float>(16 * alpha(color))};
    for (int c = 0; c < 3; ++c) {
      const int level = channel(color, c);
      value[c] = static_cast<float>((light_ != nullptr ? light_->to_linear[level] : 16 * level) *
                                    alpha(color)) /
                 255;
    }
    return value;
  }

  Rgba color_of(const Value& value) const {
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
  int entry_beyond(const Value& mixed, const Value& missing, float close) {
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
      return distance <= close || 8 * gain >= distance ? found : -1;
    }
    return -1;
  }

  // Two steps of the Frank-Wolfe method from the nearest entry.
  Mixture mix(Rgba color) {
    Mixture result;
    result.color = color;
    result.nearest = static_cast<std::uint8_t>(mapper_.nearest(color));
    const Value wanted = value_of(color);
    Value mixed = entries_[result.nearest];
    const Value error = minus(wanted, mixed);
    result.error = static_cast<std::uint16_t>(std::sqrt(dot(error, error) / 3));

    std::array<float, 2> shares{};
    for (int i = 0; i < 2; ++i) {
      const Value missing = minus(wanted, mixed);
      const int found = entry_beyond(mixed, missing, close_[result.nearest]);
      if (found < 0) break;
      const Value step = minus(entries_[found], mixed);
      const float share = std::min(dot(step, missing) / dot(step, step), 1.0F);
      shares[0] *= 1 - share;
      shares[i] = share;
      result.other[i] = static_cast<std::uint8_t>(found);
      mixed = along(mixed, step, share);
    }
    for (int i = 0; i < 2; ++i) {
      const bool lighter =
          dot(minus(entries_[result.other[i]], entries_[result.nearest]), {3, 6, 1, 0}) > 0;
      result.ranks[i] =
          static_cast<std::int16_t>(round_to_int(shares[i] * kTileRanks) * (lighter ? -1 : 1));
    }
    return result;
  }

  Mapper mapper_;
  const LightTables* light_;
  std::vector<Value> entries_;
  std::vector<float> close_;  // the squared distance within which an entry's neighbours lie
  std::vector<Mixture> cache_;
};

std::uint8_t pick(const Mixture& mixture, int rank, std::int32_t damping) {
  constexpr int kAll = low_half(kDropAllError);
  const int capped = high_half(damping) * kAll / std::max<int>(mixture.error, 1);
  const int strength = kAll - std::min(low_half(damping), capped);
  int from_dark = rank, from_light = kTileRanks - 1 - rank;
  for (int i = 0; i < 2; ++i) {
    int& left = mixture.ranks[i] < 0 ? from_light : from_dark;
    left -= std::abs(mixture.ranks[i]) * strength / kAll;
    if (left < 0) return mixture.other[i];
  }
  return mixture.nearest;
}

}  // namespace

void dither_ordered(const Mapping& m) {
  const ThresholdTile& tile = m.options.dither == Dither::bayer ? bayer_tile() : blue_noise_tile();
  const DampingPlanner planner(m);
  const std::int64_t width = m.image.width();
  RangeQueue queue(m.image.size(), m.job);
  m.job.run(m.job.workers_for(m.image.size()), [&](int) {
    Mixer mixer(m);
    std::array<RunOf<Rgba>, 3> rows{};
    RunOf<std::int32_t> damping;
    queue.drain(kRun / 2, [&](std::int64_t start, int total) {
      for (const std::int64_t end = start + total; start < end;) {
        const std::int64_t x = start % width, y = start / width;
        const auto count = static_cast<int>(std::min(end - start, width - x));
        for (int r = 0; r < 3; ++r)
          read_clamped(m.image, x - 1, y - 1 + r, count + 2, rows[r].data());
        planner.plan(&rows[0][1], &rows[1][1], &rows[2][1], count, damping.data());
        const std::uint16_t* ranks = &tile[y % kTileSide * kTileSide];
        for (int i = 0; i < count; ++i) {
          m.indices[start++] =
              pick(mixer.mixture(rows[1][i + 1]), ranks[(x + i) % kTileSide], damping[i]);
        }
      }
    });
  });
}

}  // namespace fewhue
