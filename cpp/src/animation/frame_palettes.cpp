#include "animation/frame_palettes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/util.hpp"
#include "compress/palette_sizes.hpp"

namespace fewhue {
namespace {

// What an entry costs in every frame, in bits, over the weight that an error usually has.
constexpr double kEntryCost = 12;
constexpr int kMostDesigns = 3;
constexpr int kLargestFall = 3;  // of the size, from one design to the next

// The size that suits lambda, given the error that another size leaves.
int suitable_entries(int entries, double error, double lambda) {
  // The error falls about as the size rises. An exact palette tells nothing, so steps are bounded.
  const double excess = std::max(error / (kFramePaletteShare * lambda), 1.0 / 8);
  return round_to_int(std::min<double>(entries * excess, kMaxColors));
}

}  // namespace

FramePalettes::FramePalettes(const Options& options)
    : request_(animation_request(options)),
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

// The size goes on from the last frame's, so more designs are needed only after a cut. A palette
// that holds nearly every colour does not tell what a smaller one would lose, so the size falls by
// steps, and one that proves too small is never the result.
DesignedPalette FramePalettes::fitted(const Survey& survey, int most, const Trade& trade,
                                      Job& job) {
  const PaletteError palette_error(survey);
  const int kept = count_of(request_.keep);
  int least = std::min(kept + kFewestEntries, most);
  std::optional<DesignedPalette> large_enough;
  for (int designs = 1;; ++designs) {
    const int colors = designs > kMostDesigns ? most : std::clamp(kept + wanted_, least, most);
    DesignedPalette designed = design(survey, request_, colors, job);
    const double error = palette_error.of(designed.palette);
    const int size = count_of(designed.palette) - kept;
    const double finest = error * size / kMaxColors, lambda = trade.lambda(finest);
    const double repaid = std::sqrt(survey.visible_pixels * error * size / (kEntryCost * lambda));
    wanted_ =
        std::max(round_to_int(std::min<double>(suitable_entries(size, error, lambda), repaid)),
                 size / kLargestFall);
    const int better = std::clamp(kept + wanted_, least, most);
    const bool is_too_small = 2 * better >= 3 * colors;
    if (is_too_small) {
      least = colors + 1;
    } else {
      finest_error_ = finest;
      least_error_ = error * size / std::max(most - kept, 1);
      large_enough = std::move(designed);
      if (2 * better > colors) return *large_enough;
      most = colors;
    }
    if (designs >= kMostDesigns && large_enough) return *large_enough;
  }
}

DesignedPalette FramePalettes::next(const Screen& screen, const Colors& restored,
                                    const Trade& trade, Job& job) {
  Survey survey(request_.sampling(), request_.seed);
  survey.add(screen.stale_image(), job);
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
    designed = fitted(survey, colors, trade, job);
  } else {
    designed = design(survey, request_, colors, job);
  }
  if (request_.method.info.warm_start) request_.start = designed.palette;
  return designed;
}

}  // namespace fewhue
