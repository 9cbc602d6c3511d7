// How much error a palette would leave in what a survey has seen.
#pragma once

#include "base/color.hpp"
#include "survey/survey.hpp"

namespace fewhue {

class PaletteError {
 public:
  explicit PaletteError(const Survey& survey);

  // The squared error of all pixels, in levels of the look space, for each pixel outside the flat
  // areas. So a plain background does not thin it out, and a flat area without an entry adds to it.
  double of(const Colors& palette) const;
  double other_pixels() const { return other_pixels_; }

 private:
  Flats flats_;
  Colors sample_;  // of the other pixels
  double other_pixels_;
};

}  // namespace fewhue
