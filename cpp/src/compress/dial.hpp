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

 private:
  struct Reading {
    double setting, measure;
  };
  double aim_from(const Reading& latest) const;

  Goal goal_;
  std::optional<double> next_;
  std::optional<Reading> above_, below_, previous_;
  int same_side_ = 0;  // how many readings in a row have missed on the side of the last
};

}  // namespace fewhue
