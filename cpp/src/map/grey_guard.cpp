#include "map/grey_guard.hpp"

#include <algorithm>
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
// A palette that was designed for a picture has the greys that it needs. So its dull entries may
// show the few others, which would else be specks of black or white.
constexpr int kDullChroma = 56;
// Beyond the darkest or lightest neutral, an ink that reaches this much further is the only ink.
constexpr int kOnlyInkLevels = 32;
constexpr int kProbeStep = 5;  // between the greys that are tried

// `neutrals` are entries, darkest first.
GreyRule rule_for(const Colors& palette, const std::vector<int>& neutrals, int most_chroma) {
  GreyRule rule{};
  rule.entries = count_of(palette);
  for (int i = 0; i < rule.entries; ++i) {
    const int excess = chroma(palette[i]) - most_chroma;
    rule.inks[i] = luma(palette[i]) | (excess > 0 ? kLevelsPerChroma * excess + 1 : 0) << 8;
    rule.tinted[i / 16] |= (excess > 0 ? 1 : 0) << i % 16;
  }
  const auto luma_of = [&](int entry) { return rule.inks[entry] & 255; };
  auto lighter = neutrals.begin();
  for (int level = 0; level < 256; ++level) {
    while (lighter != neutrals.end() && luma_of(*lighter) < level) ++lighter;
    const bool between = lighter != neutrals.begin() && lighter != neutrals.end();
    const bool darker = between ? level - luma_of(lighter[-1]) < luma_of(*lighter) - level
                                : lighter == neutrals.end();
    const int neutral = darker ? lighter[-1] : *lighter;
    rule.neutrals.set(level, neutral | luma_of(neutral) << 8);
  }
  rule.darkest = luma_of(neutrals.front());
  rule.lightest = luma_of(neutrals.back());
  rule.only_ink_levels = kOnlyInkLevels;
  return rule;
}

}  // namespace

GreyGuard::GreyGuard(const Colors& palette, const WorkingSpace& space, bool fitted) {
  assert(is_palette(palette));
  std::vector<int> neutrals;
  for (int i = 0; i < count_of(palette); ++i) {
    shows_greys_[i] = is_opaque(palette[i]) && chroma(palette[i]) <= kNeutralChroma;
    if (shows_greys_[i]) neutrals.push_back(i);
  }
  if (neutrals.empty()) return;
  std::stable_sort(neutrals.begin(), neutrals.end(),
                   [&](int a, int b) { return luma(palette[a]) < luma(palette[b]); });
  rule_ = rule_for(palette, neutrals, fitted ? kDullChroma : kNeutralChroma);

  constexpr int kGreys = 255 / kProbeStep + 1;
  std::array<Rgba, kGreys + kPad> greys{};
  for (int i = 0; i < kGreys; ++i) greys[i] = pack(1, 1, 1, 0) * i * kProbeStep | kOpaqueBits;
  std::vector<Entry> entries = entries_for(space.points(palette));
  erase_where(entries, [&](const Entry& entry) { return !is_opaque(palette[entry.bias & 255]); });
  std::array<std::uint8_t, kGreys + kPad> nearest{};
  kernels().mapping.search_palette(space.transform(),
                                   {entries.data(), count_of(entries), count_of(entries)},
                                   greys.data(), kGreys, nearest.data());
  auto chosen = nearest;
  correct(greys.data(), kGreys, chosen.data());
  pure_ = true;
  for (int i = 0; i < kGreys; ++i) {
    shows_greys_[chosen[i]] = true;
    needed_ = needed_ || chosen[i] != nearest[i];
    pure_ = pure_ && chroma(palette[chosen[i]]) <= kGreyChroma;
  }
}

}  // namespace fewhue
