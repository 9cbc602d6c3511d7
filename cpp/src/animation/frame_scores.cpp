#include "animation/frame_scores.hpp"

#include <algorithm>

#include "compress/score.hpp"

namespace fewhue {
namespace {

// A score takes as long for a blinking cursor as for a new scene. So the last one stands until this
// share of the picture has changed, and each frame counts as at least kLeastShare. The check for
// blots covers what changes in between.
constexpr double kRescoredShare = 1.0 / 16;
constexpr double kLeastShare = kRescoredShare / 8;

}  // namespace

bool FrameScores::is_good(const Showing& frame, Job& job) {
  const std::int64_t width = frame.whole.width(), height = frame.whole.height();
  if (!frame.changed.empty() && !latest_) {
    const auto area = static_cast<double>(frame.changed.width() * frame.changed.height());
    unscored_share_ += std::max(area / static_cast<double>(width * height), kLeastShare);
  }
  latest_ = score_;
  if (frame.changed.empty()) return true;
  if (std::equal(frame.source, frame.source + width * height, frame.shown)) {
    latest_ = 100;
  } else if (unscored_share_ >= kRescoredShare || score_ == 100) {
    const auto image = [&](const Rgba* pixels) {
      return Image(pixels, width, height, width, !frame.is_opaque);
    };
    latest_ = score_of(image(frame.source), image(frame.shown), Judge::whole, job).judged;
    latest_ = std::min(*latest_, 99.99);
  } else {
    return true;
  }
  return *latest_ >= least_.value_or(*latest_);
}

void FrameScores::add(const Showing& frame, Job& job) {
  if (!latest_) is_good(frame, job);
  if (*latest_ != score_ || unscored_share_ >= kRescoredShare) unscored_share_ = 0;
  total_ += score_ = *latest_;
  latest_.reset();
  ++frames_;
  are_all_good_ &= score_ >= least_.value_or(score_);
  are_all_exact_ &= score_ == 100;
}

}  // namespace fewhue
