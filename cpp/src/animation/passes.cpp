#include "animation/passes.hpp"

#include <algorithm>

#include "compress/difference_search.hpp"
#include "compress/drift.hpp"
#include "compress/goals.hpp"

namespace fewhue {
namespace {

// A pass is dear, so a quality may be passed by more than a still's.
constexpr double kAnimationReach = 2 * kQualityReach;
// No frame may fall further than this under a quality. Less would paint most cuts twice.
constexpr double kFrameAllowance = 7;
// Without a quality, no frame of compress() may score under the first figure. Its blots are those
// of the second, since its frames mostly came from a palette, and so have none of their own.
constexpr double kLeastUsualFrameScore = 77;
constexpr double kUsualBlotScore = 85;
// An APNG whose palette fails that check gets this score without one.
constexpr double kUsualTrueColorScore = 85;
// Past this, motion breaks up, and a smaller picture or fewer frames look better.
constexpr double kMostBudgetLevel = 9;
// A search for a score ends when it has no more than this share of the size left to gain.
constexpr double kLeastGain = 0.03;
// Under this level a palette is near the end of what it can do.
constexpr double kStrainedLevel = -0.5;

}  // namespace

Passes::Passes(const AnimationFileOptions& options, bool may_be_true_color, bool keeps_pixels)
    : options_(options), keeps_pixels_(keeps_pixels) {
  std::vector<Aim> aims = {options.quality ? Aim::score : Aim::usual, Aim::budget, Aim::exact};
  if (options.max_bytes && !options.quality) aims = {Aim::exact, Aim::budget};
  if (options.lossless) aims = {Aim::exact};
  // No picture is better than an input that fits the budget.
  const bool wants_only_size = options.max_bytes && !options.quality && !options.needs_palette;
  if ((keeps_pixels || wants_only_size) && input_stays()) aims = {};
  for (auto aim = aims.rbegin(); aim != aims.rend(); ++aim) {
    if (may_be_true_color) stages_.push_back({*aim, true});
    if (options.format == Format::gif && *aim == Aim::exact) stages_.push_back({*aim, false, true});
    stages_.push_back({*aim, false});
  }
  advance();
}

Outcome Passes::input() const {
  return {{}, static_cast<std::int64_t>(options_.input.size), 100, 100, true, /*lossless=*/true};
}

bool Passes::input_stays() const {
  if (options_.input.size == 0 || !fits(input().size)) return false;
  if (!best_) return keeps_pixels_ || !options_.needs_palette;
  // Unless it is known to keep within `colors`, it wins only by its size.
  return options_.needs_palette && !keeps_pixels_ ? input().size <= best_->size
                                                  : !beats(*best_, input());
}

bool Passes::meets_goal(const Outcome& outcome) const {
  if (outcome.lossless) return true;
  if (!options_.quality) return !options_.max_bytes && outcome.all_frames_good;
  // Frames are held to the top of a range, which a palette need not reach.
  if (options_.least_quality && outcome.score < *options_.quality)
    return outcome.score >= *options_.least_quality;
  return outcome.score >= *options_.quality && outcome.all_frames_good;
}

bool Passes::beats(const Outcome& a, const Outcome& b) const {
  if (!fits(a.size) || !fits(b.size)) return a.size < b.size;
  if (!meets_goal(a) || !meets_goal(b))
    return meets_goal(a) || (!meets_goal(b) && a.score > b.score);
  // Within a range of qualities, the aim is still its top.
  const double top = options_.quality.value_or(0);
  if (!a.lossless && !b.lossless && std::min(a.score, b.score) < top) return a.score > b.score;
  const bool asks_for_loss = options_.quality || options_.max_bytes || options_.needs_palette;
  const auto weight = [&](const Outcome& outcome) {
    return outcome.lossless || asks_for_loss ? outcome.size : worth_keeping_within(outcome.size);
  };
  return weight(a) < weight(b) || (weight(a) == weight(b) && a.lossless && !b.lossless);
}

bool Passes::has_lost(const Outcome& so_far) const {
  if (!so_far.tuning.must_be_exact) return false;
  const bool input_counts = options_.input.size > 0 && !options_.needs_palette;
  return !so_far.lossless || (!fits(so_far.size) && !options_.lossless) ||
         (best_ && !beats(so_far, *best_)) || (input_counts && so_far.size >= input().size);
}

bool Passes::is_needed(const Stage& stage) const {
  if (stage.aim == Aim::exact)
    return stage.shares_table ? has_few_colors_ : !best_ || !best_->lossless || stage.true_color;
  if (!best_) return true;
  const bool is_strained = !best_->tuning.true_color &&
                           best_->tuning.level.value_or(kUsualAnimationLevel) < kStrainedLevel;
  if (stage.aim != Aim::budget)
    return !meets_goal(*best_) || (is_strained && !options_.least_quality);
  if (fits(best_->size) && meets_goal(*best_)) return false;
  return options_.max_bytes &&
         (stage.true_color ? fits(best_->size) && is_strained : !options_.quality || has_overrun_);
}

void Passes::begin(const Stage& stage) {
  dial_.reset();
  failed_size_ = 0;
  if (stage.aim == Aim::exact) {
    next_ = Tuning{std::nullopt, kMaxColors, stage.true_color, /*must_be_exact=*/true};
    next_->shares_table = stage.shares_table;
    return;
  }
  if (stage.aim == Aim::usual && !stage.true_color) {
    next_ = Tuning{std::nullopt, kMostArtFrameColors};
    return;
  }
  if (stage.aim == Aim::budget) {
    dial_.emplace(budget_goal(*options_.max_bytes, kMostBudgetLevel),
                  stage.true_color ? kLevelFor90 : kUsualAnimationLevel);
  } else {
    const double least = options_.quality.value_or(kUsualTrueColorScore);
    const double middle = least + kAnimationReach / 2;
    Dial::Goal goal = score_goal(least, least + kAnimationReach,
                                 stage.true_color ? kTrueColorSlope : kFrameScoreSlope);
    if (stage.true_color) goal.most = kCoarsestTrueColorLevel;
    dial_.emplace(goal, stage.true_color ? true_color_level_for(middle) : frame_level_for(middle));
  }
  next_ = Tuning{dial_->next(), 0, stage.true_color};
  next_->seeks_budget = stage.aim == Aim::budget;
}

// Goes on to the next stage that is needed.
void Passes::advance() {
  next_.reset();
  for (; !stages_.empty() && !next_; stages_.pop_back()) {
    stage_ = stages_.back();
    if (is_needed(stage_)) begin(stage_);
  }
}

// With fewer colours, the user has asked for frames that cannot be right.
FrameScores::Standard Passes::standard(const Tuning& tuning) const {
  if (tuning.must_be_exact || tuning.seeks_budget || options_.colors < kMaxColors ||
      !options_.palette.empty())
    return {};
  return {options_.quality ? *options_.quality - kFrameAllowance : kLeastUsualFrameScore,
          drift_limit(*aim(tuning))};
}

std::optional<double> Passes::aim(const Tuning& tuning) const {
  if (tuning.seeks_budget) return std::nullopt;
  return options_.quality.value_or(kUsualBlotScore);
}

double Passes::measure_of(const Outcome& outcome) const {
  if (stage_.aim == Aim::budget) return portable_log2(static_cast<double>(outcome.size));
  const double low = options_.quality.value_or(kUsualTrueColorScore);
  // Frames that were painted again hide how far off the level is.
  if (outcome.score < low) return straightened(outcome.first_score);
  // A bad frame counts as a mean that is as far too low.
  if (!outcome.all_frames_good) return straightened(low - (outcome.score - low) - kQualityReach);
  return straightened(outcome.score);
}

bool Passes::record(const Outcome& outcome) {
  has_few_colors_ = outcome.has_few_colors;
  const bool is_better = !has_lost(outcome) && (!best_ || beats(outcome, *best_));
  if (is_better) best_ = outcome;
  has_overrun_ |= !outcome.tuning.must_be_exact && !fits(outcome.size);
  if (dial_) dial_->record(measure_of(outcome));
  if (stage_.aim != Aim::budget && dial_ && !meets_goal(outcome))
    failed_size_ = std::max(failed_size_, outcome.size);
  const bool is_close = stage_.aim != Aim::budget && best_ && meets_goal(*best_) &&
                        best_->tuning.true_color == stage_.true_color &&
                        static_cast<double>(best_->size - failed_size_) <
                            kLeastGain * static_cast<double>(best_->size);
  if (dial_ && dial_->next() && !is_close) {
    next_->level = dial_->next();
  } else {
    advance();
  }
  return is_better;
}

}  // namespace fewhue
