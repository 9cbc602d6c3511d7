#include "animation/frame_scores.hpp"

#include <algorithm>

#include "compress/drift.hpp"
#include "compress/score.hpp"

namespace fewhue {
namespace {

// A score of 100 tells that a frame is exact.
constexpr double kMostLossyScore = 99.99;

}  // namespace

bool FrameScores::is_good(const Showing& frame, Job& job) {
  const std::int64_t width = frame.whole.width(), height = frame.whole.height();
  const bool is_first = !latest_;
  latest_ = score_;
  is_latest_good_ = true;
  if (frame.changed.empty()) {
    // Nor has the screen changed.
  } else if (std::equal(frame.source, frame.source + width * height, frame.shown)) {
    latest_ = 100;
  } else {
    const auto image = [&](const Rgba* pixels) {
      return Image(pixels, width, height, width, !frame.is_opaque);
    };
    latest_ = score_of(image(frame.source), image(frame.shown), Judge::whole, job).judged;
    latest_ = std::min(*latest_, kMostLossyScore);
    is_latest_good_ = *latest_ >= standard_.least_score.value_or(*latest_);
    if (is_latest_good_ && frame.is_drawing && standard_.most_drift) {
      is_latest_good_ =
          largest_drift(image(frame.source), image(frame.shown), job) <= *standard_.most_drift;
    }
  }
  if (is_first) first_total_ += *latest_;
  return is_latest_good_;
}

void FrameScores::add(const Showing& frame, Job& job) {
  if (!latest_) is_good(frame, job);
  total_ += score_ = *latest_;
  latest_.reset();
  ++frames_;
  are_all_good_ &= is_latest_good_;
  are_all_exact_ &= score_ == 100;
}

}  // namespace fewhue
