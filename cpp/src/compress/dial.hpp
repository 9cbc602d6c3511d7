// Finds the setting at which a costly measure comes out in a window: the lambda that gives a score,
// or a size. The measure falls as the setting rises, though not quite steadily.
#pragma once

#include <optional>
#include <utility>

namespace fewhue {

// Call next(), measure, and call record(), until next() gives nothing. Settings and measures should
// be on scales that make the one nearly a straight line of the other.
class Dial {
 public:
  struct Goal {
    double low, high;    // of the measure
    double least, most;  // of the setting
    double slope;        // the usual fall of the measure for a rise of 1 in the setting
    int tries;
  };
  Dial(const Goal& goal, double first_setting);

  std::optional<double> next() const { return next_; }
  void record(double measure);

  struct Reading {
    double setting, measure;
  };
  bool is_met() const { return met_; }
  // Whether it ended on a step in the measure that jumps the window; and that step's two sides.
  bool is_stuck() const { return !met_ && above_ && below_; }
  const Reading& above() const { return *above_; }
  const Reading& below() const { return *below_; }

 private:
  double aim_from(const Reading& latest) const;

  Goal goal_;
  std::optional<double> next_;
  std::optional<Reading> above_, below_, previous_;
  bool met_ = false;
  int same_side_ = 0;  // how many readings in a row have missed on the side of the last
};

// Calls measure(setting, coarse setting) until it is within the goal. The second sets what moves in
// steps, such as a palette's size, so the measure can jump the window. To `insist` is then to hold
// that at either side, and move the first alone.
template <class Measure>
void turn(const Dial::Goal& goal, double first_setting, bool insist, Measure measure) {
  Dial dial(goal, first_setting);
  while (const std::optional<double> setting = dial.next())
    dial.record(measure(*setting, *setting));
  if (!insist || !dial.is_stuck()) return;
  for (const auto& [side, step] : {std::pair{dial.above(), 1}, std::pair{dial.below(), -1}}) {
    Dial fine(goal, side.setting + step);
    while (const std::optional<double> setting = fine.next())
      fine.record(measure(*setting, side.setting));
    if (fine.is_met()) return;
  }
}

}  // namespace fewhue
