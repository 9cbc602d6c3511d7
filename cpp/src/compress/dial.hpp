// Finds the setting at which a costly measure comes out in a window: the lambda that gives a score,
// or a size. The measure falls as the setting rises, though not quite steadily.
#pragma once

#include <optional>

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

}  // namespace fewhue
