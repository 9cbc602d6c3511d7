// The scores of one pass's frames. Every frame counts, and not only their mean.
#pragma once

#include <cstdint>
#include <optional>

#include "base/color.hpp"
#include "base/job.hpp"
#include "base/rect.hpp"

namespace fewhue {

// A whole frame and what is shown of it, in packed rows.
struct Showing {
  const Rgba *source, *shown;
  Rect whole;
  Rect changed;  // in the source, since the frame before
  bool is_opaque, is_drawing;
};

class FrameScores {
 public:
  // A frame that misses either is to be painted again.
  struct Standard {
    std::optional<double> least_score, most_drift;
  };
  explicit FrameScores(const Standard& standard) : standard_(standard) {}

  // May be asked of several paintings of a frame. The last is the one that add() counts.
  bool is_good(const Showing& frame, Job& job);
  void add(const Showing& frame, Job& job);

  // The mean of each frame's first painting.
  double first_mean() const {
    return frames_ > 0 ? first_total_ / static_cast<double>(frames_) : score_;
  }
  // Notes a blot that could not be mended.
  void spoil() { are_all_good_ = false; }

  double mean() const { return frames_ > 0 ? total_ / static_cast<double>(frames_) : score_; }
  bool are_all_good() const { return are_all_good_; }
  bool are_all_exact() const { return are_all_exact_; }
  std::int64_t frames() const { return frames_; }

 private:
  const Standard standard_;
  std::optional<double> latest_;  // of the frame that has not been added yet
  double score_ = 100, total_ = 0, first_total_ = 0;
  std::int64_t frames_ = 0;
  bool is_latest_good_ = true;
  bool are_all_good_ = true, are_all_exact_ = true;
};

}  // namespace fewhue
