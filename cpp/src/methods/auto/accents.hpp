// Least squares buys one more shade of a large area before it buys the colour of a small one. The
// eye forgives a missing shade, but not a red pin that has turned grey.
//
// An accent is a colour that is far from every entry, and stands apart: more pixels are close to it
// than lie halfway. So the ink of a line is one, and its soft edge or the vivid end of a photo's
// colours is not. It counts as if its area were the geometric mean of its own and the picture's.
#pragma once

#include <vector>

#include "base/color.hpp"
#include "image/space.hpp"
#include "survey/census.hpp"

namespace fewhue {

struct Accent {
  Rgba color = 0;
  double worth = 0;  // the squared error, in levels, that all pixels together may bear for it
};

class AccentFinder {
 public:
  // Borrows the census.
  AccentFinder(const Census& census, const WorkingSpace& space, Colors palette);

  // Its worth is 0 if there is none.
  Accent best() const { return best_among(cells_, palette_, -1); }
  // The worth of the accent that would be lost if an entry took another colour.
  double loss(int entry, Rgba color) const;
  // An entry past the last is added.
  void set(int entry, Rgba color);

 private:
  struct Cell {
    Rgba color;
    int number, entry, error;  // the nearest entry, and the squared distance to it
    double pixels;
  };
  static void serve(std::vector<Cell>& cells, const Colors& palette, int changed);
  // For `cells` as `palette` serves them. With a `former_entry`, only those that it serves now.
  Accent best_among(const std::vector<Cell>& cells, const Colors& palette, int former_entry) const;

  const Census& census_;
  Colors palette_;
  std::vector<Cell> cells_;
  double pixels_ = 0, weight_;
};

}  // namespace fewhue
