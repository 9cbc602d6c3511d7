// How an animation trades error for bytes.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>

#include "base/color.hpp"

namespace fewhue {

// What the default slack stands for. See compress/search_plan.hpp for levels.
constexpr double kUsualAnimationLevel = 0.85;

// What that gives on video, and what a level takes from the straightened score.
constexpr double kUsualFrameScore = 82.2, kFrameScoreSlope = 0.3;
double frame_score_at(double level);
double frame_level_for(double score);

// With no more colours, frames are pixel art or a diagram, whose every colour counts.
constexpr int kMostArtFrameColors = 64;

// What a pass sets, over what the options ask for.
struct Tuning {
  std::optional<double> level;
  int exact_colors = kMaxColors;  // a frame with more is not kept exact
  bool true_color = false;        // for an APNG
  bool must_be_exact = false;     // whether the pass is of no use otherwise
  bool seeks_budget = false;
  bool shares_table = false;  // whether a GIF's global table is to hold the colours of all frames
};

struct Trade {
  Trade(const AnimationOptions& options, Space space, const Tuning& tuning, bool owns_palette);

  // For a frame in which 256 colours would leave this squared error.
  double lambda(double finest_error) const;

  // The same for one kind of frame, with so many levels off lambda.
  Trade for_frame(bool is_drawing, double levels) const;

  // Whether entries are chosen for their bytes too. If not, a pixel that is repainted gets the
  // entry that the dither gives it.
  bool searches;
  double diffusion;  // see SearchPlan
  double masking;    // see weights_for()
  double level;
  bool follows_error;
  // A change within this squared error is not looked at.
  double slack;
  int exact_colors;
};

// A palette much finer than the error that the search allows anyway only costs bits.
// The palette may leave this share of lambda as squared error. More bands smooth areas.
constexpr double kFramePaletteShare = 0.15;
constexpr int kFewestEntries = 8;

}  // namespace fewhue
