// The defaults were tuned on four clips: animation, live action with cuts, a fixed camera and a
// screen recording.
#include "animation/trade.hpp"

#include <algorithm>
#include <string>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/look.hpp"

namespace fewhue {
namespace {

constexpr double kRgbSlack = 24, kPerceptualSlack = 160, kMostSlack = 3 * 255 * 255;
// By default lambda follows the error that 256 colours leave, as a plain GIF's look does.
constexpr double kLevelPerError = 0.3;
constexpr double kMostLevelChange = 1;
constexpr double kUsualError = 2.5;
// Less makes still areas shimmer and the search slow, and more leaves ghosts.
constexpr double kSlackPerLambda = 3.3;
// Moving texture hides more error than a still photo's. The edges of text hide little: masked like
// texture, its lines take each other's colours. A drawing makes up for that with a higher lambda.
constexpr double kVideoMasking = 10;
constexpr double kDrawingLevels = 1;
// A search takes the place of error diffusion, or of none, and passes on the error as that would.
bool leaves_mapping_open(const AnimationOptions& options) {
  const bool is_ordered = options.dither == Dither::bayer || options.dither == Dither::blue_noise;
  return !is_ordered && !options.linear_light && options.space != Space::rgb &&
         options.slack != 0.0;
}

double diffusion_of(const AnimationOptions& options) {
  if (options.dither == Dither::none) return 0;
  return options.dither_strength.value_or(1) * (options.dither == Dither::atkinson ? 0.75 : 1);
}

}  // namespace

Trade::Trade(const AnimationOptions& options, Space space, const Tuning& tuning, bool owns_palette)
    : searches(tuning.level || (owns_palette && leaves_mapping_open(options))),
      diffusion(diffusion_of(options)),
      masking(kVideoMasking),
      level(tuning.level.value_or(kUsualAnimationLevel)),
      follows_error(!tuning.level),
      slack(options.slack.value_or(space == Space::rgb ? kRgbSlack : kPerceptualSlack)),
      exact_colors(options.slack ? 0 : tuning.exact_colors) {
  if (!(slack >= 0 && slack <= kMostSlack))
    reject("slack must be from 0 to 195075, not " + std::to_string(slack));
  if (options.target_psnr) reject("target_psnr is for still images, not for animations");
  if (!searches) return;
  if (options.slack && !tuning.level)
    level = std::max(level + portable_log2(std::max(slack, 1.0) / kPerceptualSlack), kFinestLevel);
  slack = std::min(kSlackPerLambda * portable_exp2(level), kMostSlack);
}

Trade Trade::for_frame(bool is_drawing, double levels) const {
  Trade other = *this;
  other.level += (is_drawing ? kDrawingLevels : 0) - levels;
  if (is_drawing) other.masking = kArtworkMasking;
  return other;
}

double frame_score_at(double level) {
  return curved(straightened(kUsualFrameScore) - kFrameScoreSlope * (level - kUsualAnimationLevel));
}

double frame_level_for(double score) {
  return kUsualAnimationLevel +
         (straightened(kUsualFrameScore) - straightened(score)) / kFrameScoreSlope;
}

double Trade::lambda(double finest_error) const {
  const double change = kLevelPerError * portable_log2(std::max(finest_error, 1e-3) / kUsualError);
  const double own =
      level + (follows_error ? std::clamp(change, -kMostLevelChange, kMostLevelChange) : 0);
  return portable_exp2(std::max(own, kFinestLevel));
}

}  // namespace fewhue
