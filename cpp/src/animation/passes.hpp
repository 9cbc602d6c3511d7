// Which passes over the frames an animation's goals need, and which of them gives the file.
//
// The rules are those of compress() for a still picture. Lossy passes come first, with a palette
// and then, if that is wanting, without. Exact passes follow, and end as soon as they have lost.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "animation/frame_scores.hpp"
#include "animation/trade.hpp"
#include "compress/dial.hpp"

namespace fewhue {

struct Outcome {
  Tuning tuning;
  std::int64_t size = 0;
  double score = 0;        // the mean of the frames'
  double first_score = 0;  // the same before any was painted again
  bool all_frames_good = true;
  bool lossless = false;
  bool has_few_colors = false;  // whether one palette can hold those of all frames
};

class Passes {
 public:
  // The options are borrowed. `keeps_pixels` is whether the input is finished work.
  Passes(const AnimationFileOptions& options, bool may_be_true_color, bool keeps_pixels);

  // Nothing once best() is final.
  std::optional<Tuning> next() const { return next_; }
  // What each frame of that pass must score, and what they are meant to.
  FrameScores::Standard standard(const Tuning& tuning) const;
  std::optional<double> aim(const Tuning& tuning) const;
  // Whether a pass that has come to this cannot win any more, and tells nothing.
  bool has_lost(const Outcome& so_far) const;

  // Returns whether it is the best so far.
  bool record(const Outcome& outcome);

  // Nothing if the input stays, or if no pass could be lossless where it must.
  const std::optional<Outcome>& best() const { return best_; }
  bool input_stays() const;
  bool fits(std::int64_t size) const { return !options_.max_bytes || size <= *options_.max_bytes; }

 private:
  enum class Aim { exact, usual, score, budget };
  struct Stage {
    Aim aim;
    bool true_color;
    bool shares_table = false;
  };

  bool is_needed(const Stage& stage) const;
  void begin(const Stage& stage);
  void advance();
  double measure_of(const Outcome& outcome) const;
  bool meets_goal(const Outcome& outcome) const;
  bool beats(const Outcome& a, const Outcome& b) const;
  Outcome input() const;

  const AnimationFileOptions& options_;
  std::vector<Stage> stages_;  // that are left, the next one last
  Stage stage_{};
  std::optional<Dial> dial_;
  std::optional<Tuning> next_;
  std::optional<Outcome> best_;
  std::int64_t failed_size_ = 0;  // of the largest pass of this stage that missed its goal
  bool keeps_pixels_;
  bool has_few_colors_ = false;
  bool has_overrun_ = false;  // whether some lossy pass was over the budget
};

}  // namespace fewhue
