#include "animation/frame_palettes.hpp"

#include <algorithm>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"

namespace fewhue {
namespace {

// The palette may leave this share of lambda as squared error. More bands smooth areas.
constexpr double kPaletteShare = 0.15;
// An entry takes three bytes in every frame, so it needs this many pixels.
constexpr double kPixelsPerEntry = 30;
constexpr int kFewestEntries = 16;

}  // namespace

FramePalettes::FramePalettes(const Options& options)
    : request_(checked_for_animation(options)),
      own_keep_(request_.keep),
      visible_(std::min(options.colors, kMaxColors - 1)),
      full_(options.colors == kMaxColors && !request_.grid.is_coarse()) {
  if (any_of(own_keep_, [](Color c) { return c.a != 255; }))
    reject("keep must be opaque for a GIF");
  if (count_of(own_keep_) > visible_) reject("keep can have at most 255 colours for a GIF");
  request_.colors = visible_ + 1;
}

void FramePalettes::keep_up_to(int most, const Colors& colors) {
  for (const Rgba color : colors) {
    const Color entry = unpack(request_.grid.snap(color));
    if (count_of(request_.keep) < most && !contains(request_.keep, entry))
      request_.keep.push_back(entry);
  }
}

// A palette much finer than the error that the search allows anyway only costs bits. The size goes
// on from the last frame's, and a second design is needed only after a cut.
DesignedPalette FramePalettes::fitted(const Survey& survey, int most, const Trade& trade,
                                      Job& job) {
  const Colors sample = error_sample(survey);
  const int kept = count_of(request_.keep);
  const int least = std::min(kept + kFewestEntries, most);
  most = std::clamp(kept + round_to_int(std::min(survey.visible_pixels / kPixelsPerEntry, 256.0)),
                    least, most);
  for (bool again = false;; again = true) {
    const int colors = std::clamp(kept + wanted_, least, most);
    DesignedPalette designed = design(survey, request_, colors, job);
    // The error falls about as the size rises.
    const double error = look_error(sample, designed.palette);
    finest_error_ = error * count_of(designed.palette) / kMaxColors;
    const double excess = error / (kPaletteShare * trade.lambda(finest_error_));
    wanted_ = round_to_int(std::min((colors - kept) * std::max(excess, 0.125), 256.0));
    const int better = std::clamp(kept + wanted_, least, most);
    if (again || (better < 2 * colors && 2 * better > colors)) return designed;
  }
}

DesignedPalette FramePalettes::next(const Screen& screen, const Colors& restored, Job& job) {
  Survey survey(request_.sampling(), request_.seed);
  survey.add(Image(screen.stale_view(), job), job);
  survey.alpha.clear = true;  // for the pixels that are left alone
  survey.distinct.add(kClear);

  int colors = visible_ + 1;
  request_.keep = own_keep_;
  const bool all_fit = count_of(survey.distinct.colors()) + count_of(own_keep_) <= colors;
  if (!all_fit || screen.is_searched()) {
    keep_up_to((visible_ + count_of(own_keep_)) / 2, screen.stale_backgrounds());
    // A frame with clear pixels leaves an eighth of the entries free, so that a later one has room
    // for new colours beside the restored ones.
    const int settled = visible_ - (visible_ + 7) / 8;
    keep_up_to(settled, restored);
    if (screen.has_clear() && restored.empty())
      colors = std::max(settled + 1, fewest_colors(survey, request_));
  }
  DesignedPalette designed;
  if (screen.is_searched()) {
    designed = fitted(survey, colors, screen.trade(), job);
  } else {
    designed = design(survey, request_, colors, job);
  }
  if (request_.method.info.warm_start) request_.start = designed.palette;
  return designed;
}

}  // namespace fewhue
