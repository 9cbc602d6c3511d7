// Tuned on twelve photos, forty generated line charts and a map, at 4 to 32 colours.
#include "methods/auto/hues.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr double kUnitsPerSquaredLevel = 16;

// A colour has a hue if it is this many levels from grey. It has lost it if it is as far off, and
// off by kLostShare of its saturation too. A solid ink tolerates only part of that squared error.
constexpr double kLostLevels = 24, kLostShare = 0.4, kInkTolerance = 0.3;
// The tangent of the angle within which two hues are one.
constexpr double kSameHue = 0.25;
// A smaller share of a photo is left to the accents. Less would spend a dull photo's few entries
// on its specks. A solid ink needs only kLeastInkPixels, and counts as at least kInkShare.
constexpr double kLeastShare = 0.004, kInkShare = 0.001, kLeastInkPixels = 8;
// How much a lost shade counts beside a lost hue. Less keeps more hues, and fewer shades.
constexpr double kPhotoShadeWeight = 0.25, kDrawingShadeWeight = 0.03;
// In a photo, an entry this far (squared) from the next is light or dark itself, and no mere shade.
constexpr double kWideGap = 110 * 110;
// A colour this near the line from the paper to an ink is no ink of its own.
constexpr double kBlendLevels = 8;
// Each candidate is tried against all lost cells, so more take longer.
constexpr int kCandidates = 24;

// Red against green shows more than its axis says.
double hue_product(const Point& a, const Point& b) { return 2.0 * a[1] * b[1] + a[2] * b[2]; }

double hue_error(const Point& a, const Point& b) {
  const Point step = {0, a[1] - b[1], a[2] - b[2], 0};
  return hue_product(step, step) / kUnitsPerSquaredLevel;
}

double shade_error(const Point& a, const Point& b) {
  const int luma = a[0] - b[0], transparency = a[3] - b[3];
  return (luma * luma + transparency * transparency) / kUnitsPerSquaredLevel;
}

// Whether `entry`, at any lightness, has about the hue of `color` and half its saturation or more.
bool stands_for(const Point& entry, const Point& color) {
  const double along = hue_product(entry, color);
  const double across = std::sqrt(2.0) * std::abs(entry[1] * color[2] - entry[2] * color[1]);
  return 2 * along >= hue_product(color, color) && across <= kSameHue * along;
}

bool shows_hue_of(const Points& palette, const Point& color) {
  for (int i = 0; i < palette.size(); ++i) {
    if (stands_for(palette[i], color)) return true;
  }
  return false;
}

// How much an error shows: a hundred times the area shows only ten times as much.
double visibility(double pixels, double squared_error) { return std::sqrt(pixels) * squared_error; }

struct LostCell {
  Point point;
  double pixels, error;
  bool solid;
};

struct LostHue {
  Point point{};
  double visibility = 0;
  bool solid = false;
};

// The cell whose colour would mend the most visible part of what is lost.
LostHue most_visible(std::vector<LostCell> lost, double total_pixels) {
  std::stable_sort(lost.begin(), lost.end(), [](const LostCell& a, const LostCell& b) {
    return std::pair(a.solid, visibility(a.pixels, a.error)) >
           std::pair(b.solid, visibility(b.pixels, b.error));
  });
  LostHue best;
  double most = 0;
  for (int i = 0; i < std::min(count_of(lost), kCandidates); ++i) {
    const LostCell& candidate = lost[i];
    double pixels = 0, gain = 0;
    std::array<double, 4> sum{};
    bool outnumbered = false;  // by an ink that it would stand in for
    for (const LostCell& cell : lost) {
      const double left =
          hue_error(cell.point, candidate.point) + shade_error(cell.point, candidate.point) / 8;
      if (2 * left > cell.error) continue;
      outnumbered = outnumbered || (cell.solid && cell.pixels > candidate.pixels);
      pixels += cell.pixels;
      for (int c = 0; c < 4; ++c) sum[c] += cell.pixels * cell.point[c];
      gain += cell.pixels * (cell.error - left);
    }
    if (candidate.solid ? outnumbered : pixels < kLeastShare * total_pixels) continue;
    // The least share comes after the choice, or a crossing of two lines could outrank a line.
    if (visibility(pixels, gain / pixels) <= most) continue;
    most = visibility(pixels, gain / pixels);
    const double shows = visibility(std::max(pixels, kInkShare * total_pixels), gain / pixels);
    best = {candidate.point, shows, candidate.solid};
    for (int c = 0; c < 4 && !candidate.solid; ++c) best.point[c] = round_to_int(sum[c] / pixels);
  }
  return best;
}

// Whether `color` is `ink` thinned with `paper`, as on the soft edge of a line.
bool is_blend(Rgba color, Rgba ink, Rgba paper) {
  const double own = squared_distance(color, paper), full = squared_distance(ink, paper);
  const double along = (own + full - squared_distance(color, ink)) / 2;
  return along > 0 && own < full && own - along * along / full < kBlendLevels * kBlendLevels;
}

}  // namespace

HueFinder::HueFinder(const Census& census, const WorkingSpace& space, bool drawing)
    : drawing_(drawing) {
  const Census::Means means = census.means();
  cells_ = space.points(means.colors);
  for (const int cell : means.cells) {
    pixels_.push_back(static_cast<double>(census.count(cell)));
    solid_.push_back(pixels_.back() >= kLeastInkPixels && census.is_solid(cell));
    total_pixels_ += pixels_.back();
  }
  const Rgba paper =
      means.colors[std::max_element(pixels_.begin(), pixels_.end()) - pixels_.begin()];
  for (int ink = 0; ink < cells_.size(); ++ink) {
    for (int i = 0; i < cells_.size() && solid_[ink]; ++i) {
      if (solid_[i] && pixels_[i] < 2 * pixels_[ink] &&
          is_blend(means.colors[i], means.colors[ink], paper))
        solid_[i] = false;
    }
  }
}

std::optional<HueTrade> HueFinder::best_trade(const Points& palette,
                                              const std::vector<bool>& movable) const {
  // 1. Find the cells that have lost their hue, and how many pixels each entry serves.
  const std::vector<Entry> entries = entries_for(palette);
  const std::vector<std::int32_t> keys = nearest_keys(cells_, entries);
  std::vector<LostCell> lost;
  std::vector<double> served(entries.size(), 1);
  std::vector<bool> holds_ink(entries.size());
  for (int i = 0; i < cells_.size(); ++i) {
    const int entry = keys[i] & 255;
    served[entry] += pixels_[i];
    const double error = hue_error(cells_[i], palette[entry]);
    const double saturation = hue_error(cells_[i], Point{}), least = kLostLevels * kLostLevels;
    const double tolerated =
        std::max(least, kLostShare * kLostShare * saturation) * (solid_[i] ? kInkTolerance : 1);
    if (saturation < least) continue;
    if (error < tolerated) {
      if (solid_[i]) holds_ink[entry] = true;
      continue;
    }
    if (solid_[i] || !shows_hue_of(palette, cells_[i]))
      lost.push_back({cells_[i], pixels_[i], error, solid_[i]});
  }
  if (drawing_ && any_of(lost, [](const LostCell& cell) { return cell.solid; }))
    erase_where(lost, [](const LostCell& cell) { return !cell.solid; });  // the inks come first

  // 2. Choose the hue to bring back.
  const LostHue hue = most_visible(std::move(lost), total_pixels_);
  if (hue.visibility == 0) return std::nullopt;

  // 3. Find the entry whose loss would show least. Its pixels go to the nearest that is left.
  const bool for_ink = drawing_ && hue.solid;
  std::optional<HueTrade> trade;
  double least = hue.visibility;
  for (int i = 0; i < palette.size(); ++i) {
    if (!movable[i]) continue;
    Point heir = hue.point;
    double pixels = served[i];
    for (int j = 0; j < palette.size(); ++j) {
      if (j == i || squared_distance(palette[i], palette[j]) >= squared_distance(palette[i], heir))
        continue;
      heir = palette[j];
      pixels = movable[j] ? served[i] * served[j] / (served[i] + served[j]) : served[i];
    }
    const double hue_part = hue_error(palette[i], heir), shade_part = shade_error(palette[i], heir);
    const double error =
        for_ink
            ? (holds_ink[i] ? 1 : kDrawingShadeWeight) * hue_part + kDrawingShadeWeight * shade_part
            : hue_part + (kPhotoShadeWeight + shade_part / kWideGap) * shade_part;
    if (visibility(pixels, error) >= least) continue;
    least = visibility(pixels, error);
    trade = {i, hue.point};
  }
  return trade;
}

}  // namespace fewhue
