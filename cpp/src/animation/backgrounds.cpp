#include "animation/backgrounds.hpp"

#include <algorithm>

#include "base/util.hpp"
#include "survey/flats.hpp"

namespace fewhue {
namespace {

constexpr int kGroup = 16;  // this many equal pixels in a row are flat
// A background covers one pixel in this many. More would take in the flat blocks of compressed
// video, whose noise would then be painted exactly.
constexpr int kRarest = 100;
constexpr int kMostBackgrounds = 32;  // each costs a comparison for every changed pixel

}  // namespace

void Backgrounds::tally(const Rgba* group, int change) {
  if (group[0] == kClear || group[0] != group[kGroup - 1]) return;
  if (!std::equal(group + 1, group + kGroup, group)) return;
  const std::int64_t pixels = flat_pixels_[group[0]] += change;
  if (pixels == 0) flat_pixels_.erase(group[0]);
}

void Backgrounds::replace(const Rgba* before, const Rgba* after, int count) {
  for (int i = 0; i + kGroup <= count; i += kGroup) {
    if (std::equal(before + i, before + i + kGroup, after + i)) continue;
    tally(before + i, -kGroup);
    tally(after + i, kGroup);
  }
}

Colors Backgrounds::largest(std::int64_t frame_pixels) const {
  Colors colors;
  for (const auto& [color, pixels] : flat_pixels_) {
    if (pixels * kRarest >= frame_pixels) colors.push_back(color);
  }
  std::sort(colors.begin(), colors.end(), [&](Rgba a, Rgba b) {
    return std::pair(flat_pixels_.at(a), a) > std::pair(flat_pixels_.at(b), b);
  });
  colors.resize(std::min(count_of(colors), kMostBackgrounds));
  return colors;
}

bool Backgrounds::is_drawing(std::int64_t frame_pixels) const {
  Flats flats;
  for (const Rgba color : largest(frame_pixels))
    flats.push_back({color, static_cast<double>(flat_pixels_.at(color))});
  return fewhue::is_drawing(flats, static_cast<double>(frame_pixels));
}

}  // namespace fewhue
