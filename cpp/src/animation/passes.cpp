#include "animation/passes.hpp"

#include <algorithm>

#include "compress/goals.hpp"

namespace fewhue {
namespace {

// What kUsualAnimationLevel gives on video, and what a level takes from the straightened score.
constexpr double kUsualScore = 83, kFrameScoreSlope = 0.22;
// A pass is dear, so the window is this much wider on each side than a still's.
constexpr double kWiderWindow = 0.4;
// Past this, motion breaks up, and a smaller picture or fewer frames look better.
constexpr double kMostBudgetLevel = 9;

double least_score(double quality) { return quality - kQualityUnder - kWiderWindow; }
double size_measure(const Outcome& outcome) {
  return portable_log2(static_cast<double>(outcome.size));
}

}  // namespace

Passes::Passes(std::optional<double> quality, std::optional<std::int64_t> max_bytes)
    : quality_(quality), max_bytes_(max_bytes), seeks_score_(quality.has_value()) {
  if (quality) {
    const Dial::Goal goal = {straightened(least_score(*quality)),
                             straightened(*quality + kQualityOver + kWiderWindow),
                             kFinestLevel,
                             kCoarsestLevel,
                             kFrameScoreSlope,
                             kMostTries};
    dial_.emplace(goal,
                  kUsualAnimationLevel +
                      (straightened(kUsualScore) - straightened(*quality)) / kFrameScoreSlope);
  } else {
    dial_.emplace(budget_goal(*max_bytes, kMostBudgetLevel), kUsualAnimationLevel);
  }
  next_ =
      Tuning{dial_->next(), kMaxColors};  // The first pass finds out if the frames can be exact.
}

bool Passes::is_better(const Outcome& outcome) const {
  if (!best_) return true;
  if (!seeks_score_) return is_better_size(outcome.size, best_->size, *max_bytes_);
  const double low = least_score(*quality_);
  const bool costs_more_than_exact = best_->lossless && outcome.size >= best_->size;
  return !costs_more_than_exact && is_better_score(outcome.score, best_->score, low);
}

void Passes::seek_budget() {
  seeks_score_ = false;
  const double level = *best_->tuning.level;
  Dial::Goal goal = budget_goal(*max_bytes_, std::max(kMostBudgetLevel, level));
  if (!best_->some_exact) goal.least = level;
  dial_.emplace(goal, level);
  if (!best_->some_exact) dial_->record(size_measure(*best_));
}

bool Passes::record(const Outcome& outcome) {
  const bool better = is_better(outcome);
  if (better) best_ = outcome;
  if (!outcome.some_exact) {
    dial_->record(seeks_score_ ? straightened(outcome.score) : size_measure(outcome));
  } else if (!seeks_score_ && outcome.lossless && fits(outcome.size)) {
    next_.reset();
    return better;
  }
  if (!dial_->next() && seeks_score_ && !fits(best_->size)) seek_budget();
  next_ = dial_->next() ? std::optional(Tuning{dial_->next(), 0}) : std::nullopt;
  return better;
}

}  // namespace fewhue
