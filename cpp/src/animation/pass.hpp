// One run through an animation's frames: how they are made, and how they are checked.
#pragma once

#include <optional>

#include "animation/frame_scores.hpp"
#include "animation/trade.hpp"

namespace fewhue {

struct Pass {
  Tuning tuning;
  // If AnimationOptions::palette was designed and not given, the squared error that it leaves.
  std::optional<double> palette_error;
  int most_colors = 0;  // up to which mending may add to that palette
  // What the frames are meant to score, which sets the limit on blots. Unset: what the level gives.
  std::optional<double> aim;
  FrameScores* scores = nullptr;  // if the frames are scored
  bool merges_frames = false;     // whether a frame that changes nothing gives its time to the last
  Colors common_colors;           // for a GIF's global table, in place of its first frame's palette
};

// Calls paint(levels), with ever more levels off lambda, until it returns that its frame is good
// enough or that no other would be better. `is_last` tells it that the frame will stay anyway.
template <class Paint>
void paint_until_good(Paint paint) {
  constexpr int kRetries = 3;
  constexpr double kLevelsEach = 1.5;
  for (int retry = 0; retry <= kRetries; ++retry) {
    if (paint(retry * kLevelsEach, /*is_last=*/retry == kRetries)) return;
  }
}

}  // namespace fewhue
