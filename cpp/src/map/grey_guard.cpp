#include "map/grey_guard.hpp"

#include <cassert>
#include <cstdlib>

#include "base/util.hpp"

namespace fewhue {
namespace {

// An entry with no more chroma is neutral, as the measured black and white of a display are.
constexpr int kNeutralChroma = 24;
// A grey gives up this many levels of lightness for each level of chroma past that which it avoids.
// More would put black and white specks into a sepia photo.
constexpr int kLevelsPerChroma = 2;
// Beyond the darkest or lightest neutral, an ink that reaches this much further is the only ink.
constexpr int kOnlyInkLevels = 32;
constexpr int kProbeStep = 5;  // between the greys that are tried

}  // namespace

GreyGuard::GreyGuard(const Colors& palette, const WorkingSpace& space) : palette_(palette) {
  assert(is_palette(palette));
  for (int i = 0; i < count_of(palette); ++i) {
    if (is_opaque(palette[i]) && chroma(palette[i]) <= kNeutralChroma)
      neutral_indices_.push_back(static_cast<std::uint8_t>(i));
  }
  std::stable_sort(neutral_indices_.begin(), neutral_indices_.end(),
                   [&](int a, int b) { return luma(palette[a]) < luma(palette[b]); });
  for (const int index : neutral_indices_) {
    neutrals_.push_back(palette[index]);
    shows_greys_[index] = true;
  }
  if (neutrals_.empty()) return;

  Colors greys;
  for (int level = 0; level < 256; level += kProbeStep)
    greys.push_back(pack(level, level, level, 255));
  const Points points = space.points(greys);
  std::vector<Entry> entries = entries_for(space.points(palette));
  for (int i = 0; i < count_of(palette); ++i)
    entries[i] = is_opaque(palette[i]) ? entries[i] : kNoEntry;
  std::vector<std::int32_t> keys(points.xy.size());
  pure_ = true;
  kernels().mapping.nearest_keys(points.span(), points.size(), entries.data(), count_of(entries),
                                 keys.data());
  for (int i = 0; i < points.size(); ++i) {
    const int nearest = keys[i] & 255, chosen = entry_for_level(i * kProbeStep, nearest);
    shows_greys_[chosen] = true;
    needed_ = needed_ || chosen != nearest;
    pure_ = pure_ && chroma(palette[chosen]) <= kGreyChroma;
  }
}

int GreyGuard::entry_for_level(int level, int nearest) const {
  const Rgba ink = palette_[nearest];
  if (chroma(ink) <= kNeutralChroma) return nearest;
  const auto lighter = std::partition_point(neutrals_.begin(), neutrals_.end(),
                                            [&](Rgba color) { return luma(color) < level; });
  auto neutral = lighter;
  if (lighter == neutrals_.end() ||
      (lighter != neutrals_.begin() && level - luma(lighter[-1]) < luma(*lighter) - level)) {
    --neutral;
  }
  const int miss = std::abs(luma(*neutral) - level);
  const bool between = lighter != neutrals_.begin() && lighter != neutrals_.end();
  const bool only_ink = !between && miss > std::abs(luma(ink) - level) + kOnlyInkLevels;
  if (only_ink || miss > kLevelsPerChroma * (chroma(ink) - kNeutralChroma)) return nearest;
  return neutral_indices_[neutral - neutrals_.begin()];
}

}  // namespace fewhue
