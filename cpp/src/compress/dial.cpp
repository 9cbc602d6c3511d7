#include "compress/dial.hpp"

#include <algorithm>
#include <cmath>

#include "base/util.hpp"

namespace fewhue {
namespace {

// A measured slope is believed within this factor of the usual one.
constexpr double kSlopeDoubt = 4;
// Settings closer than this differ only by chance.
constexpr double kLeastStep = 1.0 / 16;

}  // namespace

Dial::Dial(const Goal& goal, double first_setting)
    : goal_(goal), next_(std::clamp(first_setting, goal.least, goal.most)) {
  assert(goal.low <= goal.high && goal.slope > 0);
}

double Dial::aim_from(const Reading& latest) const {
  const double middle = (goal_.low + goal_.high) / 2;
  if (above_ && below_) {
    // Between the two, and toward the middle of them if the line keeps missing on one side.
    const double share = (above_->measure - middle) / (above_->measure - below_->measure);
    const double safe = same_side_ >= 2 ? 0.5 : std::clamp(share, 0.05, 0.95);
    return above_->setting + safe * (below_->setting - above_->setting);
  }
  double slope = goal_.slope;
  if (previous_)
    slope = (previous_->measure - latest.measure) / (latest.setting - previous_->setting);
  slope = std::clamp(slope, goal_.slope / kSlopeDoubt, goal_.slope * kSlopeDoubt);
  return latest.setting + (latest.measure - middle) / slope;
}

void Dial::record(double measure) {
  assert(next_);
  const Reading latest = {*next_, measure};
  next_.reset();
  met_ = measure >= goal_.low && measure <= goal_.high;
  if (met_) return;
  const bool is_above = measure > goal_.high;
  const bool repeats = above_ && below_ && (previous_->measure > goal_.high) == is_above;
  same_side_ = repeats ? same_side_ + 1 : 0;
  (is_above ? above_ : below_) = latest;
  double aim = aim_from(latest);
  const bool is_between = above_ && below_;
  // A near miss of a narrow window is still a miss.
  if (!is_between && std::abs(aim - latest.setting) < 2 * kLeastStep)
    aim = latest.setting + (is_above ? 2 : -2) * kLeastStep;
  const double setting = std::clamp(aim, goal_.least, goal_.most);
  const double room = is_between ? below_->setting - above_->setting : setting - latest.setting;
  if (--goal_.tries > 0 && std::abs(room) >= kLeastStep) next_ = setting;
  previous_ = latest;
}

}  // namespace fewhue
