#include "methods/shared/importance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/portable_math.hpp"
#include "methods/shared/histogram.hpp"

namespace fewhue {
namespace {

// A frequency that halving has brought under this is spent.
constexpr float kLeastFrequency = 1e-6F;

// For a fraction from 0 to 1.
double raised(double fraction, double power) {
  if (power == 2 || fraction == 0) return fraction * fraction;
  return exponential(std::min(power * logarithm(fraction), 0.0));
}

// Of opaque colours in RGB, whose levels are their bytes. Neighbours tend to share a bin, and an
// increment waits for the last of its bin, so distant stretches take turns.
void count_opaque_rgb(const Colors& sample, int bits, std::vector<std::int32_t>& counts) {
  constexpr int kStretches = 4, kRunLength = 256;
  const Rgba mask = (1U << bits) - 1;
  const int drop = 8 - bits;
  const auto bin_of = [=](Rgba color) {
    return (color >> drop & mask) | (color >> (2 * drop) & mask << bits) |
           (color >> (3 * drop) & mask << (2 * bits));
  };
  const std::size_t stretch = sample.size() / kStretches / kRunLength * kRunLength;
  std::array<std::array<Rgba, kRunLength>, kStretches> bins;
  for (std::size_t first = 0; first < stretch; first += kRunLength) {
    for (int s = 0; s < kStretches; ++s) {
      const Rgba* const run = &sample[s * stretch + first];
      std::transform(run, run + kRunLength, bins[s].begin(), bin_of);
    }
    for (int i = 0; i < kRunLength; ++i) {
      for (int s = 0; s < kStretches; ++s) ++counts[bins[s][i]];
    }
  }
  for (std::size_t i = kStretches * stretch; i < sample.size(); ++i) ++counts[bin_of(sample[i])];
}

}  // namespace

Importance::Importance(const Colors& sample, const WorkingSpace& space, const Settings& settings,
                       Job& job)
    : power_(settings.number("importance_power")) {
  const int bits = settings.integer("histogram_bits"), axes = space.translucent() ? 4 : 3;
  for (int c = 0; c < axes; ++c) {
    for (int level = 0; level < 256; ++level)
      bin_parts_[c][level] = level >> (8 - bits) << (c * bits);
  }
  std::vector<std::int32_t> counts(std::size_t{1} << (axes * bits));
  if (space.is_rgb() && !space.translucent()) {
    count_opaque_rgb(sample, bits, counts);
  } else {
    for_each_pixel(sample, space, job, [&](const Pixel& pixel) { ++counts[bin_of(pixel)]; });
  }
  frequencies_.assign(counts.begin(), counts.end());
  std::int32_t largest = 1;
  for (const std::int32_t count : counts) largest = std::max(largest, count);
  largest_ = static_cast<float>(largest);
}

void Importance::replace(const RatedColors& rated, const WorkingSpace& space) {
  std::map<int, std::pair<double, int>> totals;  // by bin: the sum of the values, and their number
  const std::vector<Pixel> pixels = space.pixels(rated.colors());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    auto& [sum, count] = totals[bin_of(pixels[i])];
    sum += rated.values()[i];
    ++count;
  }
  std::fill(frequencies_.begin(), frequencies_.end(), 0.0F);
  for (const auto& [bin, total] : totals) {
    const double frequency = largest_ * raised(total.first / total.second, 1 / power_);
    // The method's own map, rounded to floats, must give back whole frequencies.
    const double whole = std::round(frequency);
    frequencies_[bin] =
        static_cast<float>(std::abs(frequency - whole) < 2e-6 * whole ? whole : frequency);
  }
}

float Importance::at(float frequency) const {
  const float share = frequency / largest_;
  return power_ == 0.5 ? std::sqrt(share) : static_cast<float>(raised(share, power_));
}

float Importance::spend(const Vec4& position, Spending spending, float cost) {
  Pixel levels{};
  for (int c = 0; c < 4; ++c) levels[c] = static_cast<std::uint8_t>(static_cast<int>(position[c]));
  float& frequency = frequencies_[bin_of(levels)];
  if (frequency == 0) return 0;
  const float importance = at(frequency);
  if (spending == Spending::subtract) frequency -= cost;
  if (spending == Spending::halve) frequency *= static_cast<float>(raised(0.5, 1 / power_));
  if (frequency < kLeastFrequency) frequency = 0;
  return importance;
}

}  // namespace fewhue
