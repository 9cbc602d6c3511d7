#include "map/dither/partners.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/util.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/light.hpp"

namespace fewhue {
namespace {

// Error of one reach in each channel takes a diffusion about this many times as far.
constexpr double kStepsPerReach = 2.9;
// A pixel d levels from its entry lies in a gap, and may mix with an entry d * d / 8 levels away.
constexpr int kPartnerGapShift = 7;

// As points whose keys are multiples of 256.
Points all_directions(int count) {
  constexpr int kUnit = 8;
  Points directions(count);
  for (int i = 0; i < count; ++i) {
    const int alpha_digit = count == kAllDirections ? i / 27 : 1;
    directions.set(i, {kUnit * (i % 3 - 1), kUnit * (i / 3 % 3 - 1), kUnit * (i / 9 % 3 - 1),
                       kUnit * (alpha_digit - 1)});
  }
  return directions;
}

}  // namespace

// The partner in a direction is the entry with the greatest squared cosine to it over its distance.
// For the step s to an entry, the root of that is the direction's product with s / |s|^1.5, so the
// search for least keys can find it.
Partners::Partners(const Mapping& m, bool inks) {
  const int count = count_of(m.palette);
  const bool linear_light = m.options.linear_light;
  std::array<std::array<float, kMaxColors>, 4> values;
  for (int i = 0; i < count; ++i) {
    std::array<int, 4> own{};
    for (int c = 0; c < 4; ++c) {
      own[c] =
          mixing_value(m.palette[i], c, linear_light) * (c < 3 ? alpha(m.palette[i]) : 255) / 255;
    }
    const int luma = (77 * own[0] + 150 * own[1] + 29 * own[2]) >> 8;
    for (int c = 0; c < 4; ++c) {
      const int sixteenths = 16 * own[c] + (c < 3 ? kLumaStress * (luma - own[c]) : 0);
      values[c][i] = static_cast<float>(sixteenths) / 16;
    }
    for (int word = 0; word < 2; ++word) table_.values[word][i] = halves(own[word], own[word + 2]);
  }

  const Points directions =
      all_directions(m.space.translucent() ? kAllDirections : kColorDirections);
  partners_.reserve(static_cast<std::size_t>(count) * directions.size());
  for (int from = 0; from < count; ++from) {
    constexpr float kScale = -30000;  // fills 16 bits, and makes the best key the least
    std::array<float, kMaxColors> squares{}, factors;
    for (const auto& column : values) {
      for (int i = 0; i < count; ++i)
        squares[i] += (column[i] - column[from]) * (column[i] - column[from]);
    }
    int least = 4 * kFullValue * kFullValue;
    for (int i = 0; i < count; ++i) {
      const float length = std::sqrt(squares[i] + 1);
      factors[i] = kScale / (length * std::sqrt(length));
    }
    for (int i = 0; i < count; ++i) {
      const auto squared = static_cast<int>(squares[i]);
      least = std::min(least, squared + (squared == 0 ? 1 << 30 : 0));
    }
    std::array<std::array<std::int32_t, kMaxColors>, 2> words;
    for (int word = 0; word < 2; ++word) {
      const auto &low = values[2 * word], &high = values[2 * word + 1];
      for (int i = 0; i < count; ++i) {
        words[word][i] = halves(static_cast<int>((low[i] - low[from]) * factors[i]),
                                static_cast<int>((high[i] - high[from]) * factors[i]));
      }
    }
    std::array<Entry, kMaxColors> steps;
    for (int i = 0; i < count; ++i) steps[i] = {words[0][i], words[1][i], i};
    std::array<std::int32_t, kAllDirections + kPad> keys;
    kernels().mapping.nearest_keys(directions.span(), directions.size(), steps.data(), count,
                                   keys.data());
    for (int d = 0; d < directions.size(); ++d) {
      const int partner = keys[d] < 0 ? keys[d] & 255 : from;
      partners_.push_back((m.palette[partner] & ~kOpaqueBits) | pack(0, 0, 0, partner));
    }
    const auto close = static_cast<int>(std::sqrt(1.0 * kNeighbourSquares * least));
    table_.colors[from] =
        (m.palette[from] & ~kOpaqueBits) | pack(0, 0, 0, std::min((close >> kCloseShift) + 1, 255));
  }
  table_.partners = partners_.data();
  table_.to_linear = linear_light ? light_tables().to_linear.data() : nullptr;
  table_.entries = count;
  table_.translucent = m.space.translucent();
  table_.furthest =
      linear_light || inks ? 2 * kFullValue : round_to_int(16 * kStepsPerReach * most_reach(count));
  table_.gap_shift = kPartnerGapShift;
}

}  // namespace fewhue
