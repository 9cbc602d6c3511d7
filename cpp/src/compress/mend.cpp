#include "compress/mend.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

// A pixel that differs by less than this share of the limit stays. Less spends more bytes on each
// blot, and more leaves blots that painting cannot mend.
constexpr float kPaintedFrom = 0.6F;

// An entry that is nearer in CIELAB alone would mend a hue with a speck of the wrong lightness.
constexpr float kLightnessWeight = 2.5F;

Appearance weighted_appearance(Rgba color) {
  Appearance seen = appearance_of(color);
  seen[0] *= kLightnessWeight, seen[3] *= kLightnessWeight;
  return seen;
}

bool may_show(Rgba entry, Rgba color) {
  return is_opaque(color) ? is_opaque(entry) : entry != kClear;
}

class Mender {
 public:
  Mender(const Canvas& canvas, double limit) : canvas_(canvas), limit_(static_cast<float>(limit)) {
    for (const Rgba color : canvas.palette) entries_.push_back(weighted_appearance(color));
  }

  // The entries that there are come first. Then one is added at a time, for the worst pixel.
  void mend(const Blot& blot) {
    Colors& palette = canvas_.palette;
    for (int first_entry = 0; read(blot); first_entry = count_of(palette) - 1) {
      const std::optional<Rgba> worst = paint(blot, first_entry);
      if (!worst || count_of(palette) >= canvas_.most_colors || !read(blot)) return;
      palette.push_back(*worst);
      entries_.push_back(weighted_appearance(*worst));
    }
  }

  std::int64_t painted = 0;

 private:
  // Returns whether the square is still a blot.
  bool read(const Blot& blot) {
    for (std::size_t row = 0; row < kBlotSide; ++row) {
      const std::int64_t y = blot.y + static_cast<std::int64_t>(row);
      canvas_.original.read_mirrored(blot.x, y, kBlotSide, &original_[row * kBlotSide]);
      canvas_.shown.read_mirrored(blot.x, y, kBlotSide, &shown_[row * kBlotSide]);
    }
    return difference_of(original_, shown_) > limit_;
  }

  // Gives each pixel the nearest of the entries from `first_entry` on, if that is nearer than its
  // own. Returns the colour that is then shown worst, if any is far off.
  std::optional<Rgba> paint(const Blot& blot, int first_entry) {
    const float tolerated = kPaintedFrom * limit_ * kPaintedFrom * limit_;
    std::optional<Rgba> worst;
    float largest = tolerated;
    for (int i = 0; i < kBlotPixels; ++i) {
      const std::int64_t pixel = blot.pixel(i, canvas_.original);
      const Rgba color = original_[i];
      if (color == shown_[i] || color == kClear || !canvas_.may_change(pixel)) continue;
      const Appearance wanted = weighted_appearance(color);
      float least = squared_difference(wanted, weighted_appearance(shown_[i]));
      if (least <= tolerated) continue;
      int best = -1;
      for (int entry = first_entry; entry < count_of(entries_); ++entry) {
        const float own = squared_difference(wanted, entries_[entry]);
        if (own < least && may_show(canvas_.palette[entry], color)) least = own, best = entry;
      }
      if (best >= 0) canvas_.paint(pixel, best), ++painted;
      if (least > largest) largest = least, worst = color;
    }
    return worst;
  }

  const Canvas& canvas_;
  const float limit_;
  std::vector<Appearance> entries_;
  Square original_{}, shown_{};
};

}  // namespace

double mend(const Canvas& canvas, double limit, Job& job) {
  std::vector<Blot> blots = find_blots(canvas.original, canvas.shown, limit, job);
  if (blots.empty()) return 0;
  Mender mender(canvas, limit);
  const auto key = [](const Blot& blot) { return std::tuple(-blot.difference, blot.y, blot.x); };
  for (int round = 0; round < kMostMendingRounds && !blots.empty(); ++round) {
    // The worst come first, as the palette may run out.
    std::sort(blots.begin(), blots.end(),
              [&](const Blot& a, const Blot& b) { return key(a) < key(b); });
    blots.erase(std::unique(blots.begin(), blots.end(),
                            [&](const Blot& a, const Blot& b) { return key(a) == key(b); }),
                blots.end());
    const std::int64_t painted = mender.painted;
    for (std::size_t i = 0; i < blots.size(); ++i) {
      if (i % 256 == 0) job.checkpoint(0);
      mender.mend(blots[i]);
    }
    if (mender.painted == painted) break;
    blots = find_blots_near(blots, canvas.original, canvas.shown, limit, job);
  }
  float worst = 0;
  for (const Blot& blot : blots) worst = std::max(worst, blot.difference);
  return worst;
}

}  // namespace fewhue
