// With few entries, least squares buys one more shade of a large area before it buys the hue of a
// small one. The eye forgives a missing shade, but not a red pin that has turned grey.
#pragma once

#include <optional>
#include <vector>

#include "image/space.hpp"
#include "survey/census.hpp"

namespace fewhue {

struct HueTrade {
  int entry;  // the shade that gives way
  Point hue;
};

class HueFinder {
 public:
  // In a `drawing`, shades are mostly the soft edges of its inks, and give way more easily.
  HueFinder(const Census& census, const WorkingSpace& space, bool drawing);

  // The lost hue that shows most, if it shows more than the loss of some `movable` entry would.
  std::optional<HueTrade> best_trade(const Points& palette, const std::vector<bool>& movable) const;

 private:
  Points cells_;
  std::vector<double> pixels_;  // of each cell
  std::vector<bool> solid_;
  double total_pixels_ = 0;
  bool drawing_;
};

}  // namespace fewhue
