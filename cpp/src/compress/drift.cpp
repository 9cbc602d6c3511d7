#include "compress/drift.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "compress/blots.hpp"

namespace fewhue {
namespace {

// A group is a cube of so many levels. Smaller ones would hold the tails of noise, which any
// smoothing pulls in.
constexpr int kGroupLevels = 32, kGroupsAcross = 256 / kGroupLevels;
// A word of text has about so many pixels in its own colour.
constexpr int kLeastGroup = 100;
constexpr int kRowStep = 2;

// At a quality of 70 a colour may move by twice what is just seen side by side.
constexpr double kDriftPerPoint = 0.13;
constexpr double kLeastDriftLimit = 3.5;

struct Group {
  std::int64_t pixels = 0;
  std::array<std::int64_t, 3> original{}, shown{};

  Appearance mean_of(const std::array<std::int64_t, 3>& sums) const {
    const auto level = [&](int c) { return static_cast<int>((sums[c] + pixels / 2) / pixels); };
    return appearance_of(pack(level(0), level(1), level(2), 255));
  }

  // The edges of strokes fade at any quality, and lose about as much colour as lightness.
  float drift() const {
    const Appearance a = mean_of(original), b = mean_of(shown);
    return std::sqrt((a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2])) -
           std::abs(a[0] - b[0]);
  }
};

}  // namespace

double largest_drift(const Image& original, const Image& shown, Job& job) {
  std::vector<Group> groups(std::size_t{kGroupsAcross} * kGroupsAcross * kGroupsAcross);
  RunOf<Rgba> wanted, seen;
  for (std::int64_t y = 0; y < original.height(); y += kRowStep) {
    job.checkpoint(y, original.height());
    for (std::int64_t x = 0; x < original.width(); x += kRun) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kRun, original.width() - x));
      original.read(y * original.width() + x, count, wanted.data());
      shown.read(y * original.width() + x, count, seen.data());
      for (int i = 0; i < count; ++i) {
        if (!is_opaque(wanted[i])) continue;
        const auto place = [&](int c) { return channel(wanted[i], c) / kGroupLevels; };
        Group& group = groups[(place(0) * kGroupsAcross + place(1)) * kGroupsAcross + place(2)];
        ++group.pixels;
        for (int c = 0; c < 3; ++c)
          group.original[c] += channel(wanted[i], c), group.shown[c] += channel(seen[i], c);
      }
    }
  }
  float largest = 0;
  for (const Group& group : groups) {
    if (group.pixels * kRowStep >= kLeastGroup) largest = std::max(largest, group.drift());
  }
  return largest;
}

double drift_limit(double score) {
  return std::max(kDriftPerPoint * (100 - score), kLeastDriftLimit);
}

}  // namespace fewhue
