// Tuned on 57 photos, 48 generated charts, maps and screenshots, at 4 to 64 colours.
#include "methods/auto/accents.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

// A smaller error shows in no small area, and so few pixels are a speck.
constexpr int kLeastError = 18 * 18;
constexpr double kSpeckPixels = 4;
// A large picture is seen so many pixels at a time, and a detail of up to so many counts among
// those.
constexpr double kSeenPixels = 400'000, kDetailPixels = 50;
// As shares of the distance to the nearest entry. If more is close, the vivid end of a photo's
// colours passes for an accent.
constexpr double kClose = 0.25, kHalfway = 0.6;
// A colour this far away never counts against another, or a red pin and an orange one would cancel.
constexpr double kUnrelatedLevels = 80;
// How much of the mean of both areas counts. With 0.5, photos lose 2 points at 8 colours, and keep
// a quarter more of the pins that are drawn on them. RGB is asked for the least error.
constexpr double kPerceptualWorth = 0.3, kRgbWorth = 0.25;
// Lightness counts for less than hue, and a grey for less than a colour. Half of the latter is made
// up at this chroma.
constexpr double kShadeWeight = 0.25, kGreyWeight = 0.1, kHalfChroma = 20;
// A blend lies within this squared distance, over the number of entries, of the line between two.
// So the chance of lying there is the same in any palette.
constexpr double kBlendError = 2000;

double square(double value) { return value * value; }

double visible_error(Rgba color, Rgba entry) {
  const double error = squared_distance(color, entry);
  double lighter = 0;
  for (int c = 0; c < 3; ++c) lighter += channel(color, c) - channel(entry, c);
  const double greyness = 1 / (1 + square(chroma(color) / kHalfChroma));
  return (error - (1 - kShadeWeight) * square(lighter) / 3) * (1 - (1 - kGreyWeight) * greyness) *
         (1 - kLeastError / error);
}

// Whether a colour is a mixture of an entry and any other, as on the soft edge between them.
bool is_blend(Rgba color, Rgba entry, const Colors& palette) {
  const double own = squared_distance(color, entry);
  return any_of(palette, [&](Rgba other) {
    const double whole = squared_distance(other, entry);
    const double along = (own + whole - squared_distance(color, other)) / 2;
    return along > 0 && along < whole &&
           own - along * along / whole < kBlendError / count_of(palette);
  });
}

}  // namespace

AccentFinder::AccentFinder(const Census& census, const WorkingSpace& space, Colors palette)
    : census_(census), palette_(std::move(palette)) {
  assert(is_palette(palette_));
  const Census::Means means = census.means();
  const std::vector<std::int32_t> keys =
      nearest_keys(space.points(means.colors), entries_for(space.points(palette_)));
  cells_.reserve(means.colors.size());
  for (int i = 0; i < count_of(means.colors); ++i) {
    const int entry = keys[i] & 255;
    cells_.push_back({means.colors[i], means.cells[i], entry,
                      squared_distance(means.colors[i], palette_[entry]),
                      static_cast<double>(census.count(means.cells[i]))});
    pixels_ += cells_.back().pixels;
  }
  weight_ = space.is_rgb() ? kRgbWorth : kPerceptualWorth;
}

void AccentFinder::serve(std::vector<Cell>& cells, const Colors& palette, int changed) {
  for (Cell& cell : cells) {
    const bool is_orphan = cell.entry == changed;
    if (is_orphan) cell.error = INT32_MAX;
    const int end = is_orphan ? count_of(palette) : changed + 1;
    for (int entry = is_orphan ? 0 : changed; entry < end; ++entry) {
      const int error = squared_distance(cell.color, palette[entry]);
      if (error < cell.error) cell.error = error, cell.entry = entry;
    }
  }
}

Accent AccentFinder::best_among(const std::vector<Cell>& cells, const Colors& palette,
                                int former_entry) const {
  Accent best;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& own = cells[i];
    if (own.error <= kLeastError || (former_entry >= 0 && cells_[i].entry != former_entry))
      continue;
    if (!census_.is_peak(own.number) || is_blend(own.color, palette[own.entry], palette)) continue;
    const double close = square(kClose) * own.error;
    const double halfway = std::min(square(kHalfway) * own.error, square(kUnrelatedLevels));
    double pixels = -kSpeckPixels;
    bool is_outnumbered = false;
    for (const Cell& other : cells) {
      const int distance = squared_distance(own.color, other.color);
      if (distance >= halfway || distance >= other.error) continue;
      pixels += other.pixels * (distance < close ? 1 : -1);
      is_outnumbered |= distance < close && other.pixels > own.pixels;
    }
    const double visible = visible_error(own.color, palette[own.entry]);
    if (pixels <= 0 || is_outnumbered) continue;
    const double share = std::max(pixels / pixels_, std::min(pixels, kDetailPixels) / kSeenPixels);
    const double worth = weight_ * std::sqrt(share) * pixels_ * visible;
    if (worth > best.worth) best = {own.color, worth};
  }
  return best;
}

double AccentFinder::loss(int entry, Rgba color) const {
  std::vector<Cell> cells = cells_;
  Colors palette = palette_;
  palette[entry] = color;
  serve(cells, palette, entry);
  return best_among(cells, palette, entry).worth;
}

void AccentFinder::set(int entry, Rgba color) {
  palette_.resize(std::max(count_of(palette_), entry + 1));
  palette_[entry] = color;
  serve(cells_, palette_, entry);
}

}  // namespace fewhue
