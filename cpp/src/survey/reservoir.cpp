#include "survey/reservoir.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <utility>

#include "base/color_set.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

// In four fixed chains, which is as reproducible as one and does not wait on each addition.
double sum_of(const std::vector<float>& masses) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + 4 <= masses.size(); i += 4) {
    for (int j = 0; j < 4; ++j) sums[j] += masses[i + j];
  }
  for (; i < masses.size(); ++i) sums[0] += masses[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

Colors resample(const Colors& colors, const std::vector<float>& masses, int count) {
  assert(colors.size() == masses.size() && count >= 0);
  constexpr int kFractionBits = 24, kSpare = 4;
  const double total = sum_of(masses);
  if (!(total > 0)) return {};
  const double scale = count * static_cast<double>(1 << kFractionBits) / total;
  Colors drawn(count + 1 + kSpare);
  std::int64_t covered = 1 << (kFractionBits - 1), filled = 0;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const Rgba color = colors[i];
    covered += static_cast<std::int64_t>(masses[i] * scale);
    const std::int64_t end = covered >> kFractionBits;
    // Writing a few copies too many is cheaper than a branch on their number.
    do {
      std::fill_n(&drawn[filled], kSpare, color);
      filled += kSpare;
    } while (filled < end);
    filled = end;
  }
  drawn.resize(filled);
  return drawn;
}

void Reservoir::add(Colors colors, double mass_each) {
  if (!colors_.empty()) {
    std::vector<float> masses(colors.size(), static_cast<float>(mass_each));
    return add(std::move(colors), std::move(masses));
  }
  colors_ = std::move(colors);
  uniform_mass_ = static_cast<float>(mass_each);
}

void Reservoir::add(Colors colors, std::vector<float> masses) {
  assert(colors.size() == masses.size());
  if (colors_.empty()) {
    colors_ = std::move(colors);
    masses_ = std::move(masses);
    return;
  }
  thin_if_full();
  masses_.resize(colors_.size(), uniform_mass_);
  append(colors_, colors);
  append(masses_, masses);
}

void Reservoir::thin_if_full() {
  if (count_of(colors_) < 2 * capacity_) return;
  masses_.resize(colors_.size(), uniform_mass_);
  uniform_mass_ = static_cast<float>(sum_of(masses_) / capacity_);
  colors_ = resample(colors_, masses_, capacity_);
  masses_.clear();
}

Colors Reservoir::draw(int count, const Colors& excluded) const {
  if (excluded.empty() && !masses_.empty()) {
    return resample(colors_, masses_, std::min(count, count_of(colors_)));
  }
  if (excluded.empty() && count_of(colors_) <= count) return colors_;
  ColorSet left_out;
  left_out.add(excluded.data(), count_of(excluded));
  if (masses_.empty() && count_of(colors_) <= count) {
    Colors rest = colors_;
    erase_where(rest, [&](Rgba color) { return left_out.has(color); });
    return rest;
  }
  std::vector<float> masses = masses_;
  masses.resize(colors_.size(), uniform_mass_);
  int remaining = 0;
  for (std::size_t i = 0; i < colors_.size(); ++i) {
    const bool stays = !left_out.has(colors_[i]);
    masses[i] = stays ? masses[i] : 0;
    remaining += stays ? 1 : 0;
  }
  return resample(colors_, masses, std::min(count, remaining));
}

}  // namespace fewhue
