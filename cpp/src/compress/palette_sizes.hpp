// How much error a palette would leave in what a survey has seen, and so how large it need be.
#pragma once

#include <map>

#include "base/color.hpp"
#include "palette/request.hpp"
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

// Designs each size once.
class PaletteSizes {
 public:
  // Both are borrowed.
  PaletteSizes(const Survey& survey, const Request& request)
      : survey_(survey), request_(request), error_(survey) {}

  const Colors& of_size(int colors, Job& job);
  double error_with(int colors, Job& job);
  // About the least that leaves no more error than is allowed, or else the request's.
  int size_for(double allowed, Job& job);
  // Those outside the flat areas.
  double detailed_pixels() const { return error_.other_pixels(); }

 private:
  const Survey& survey_;
  const Request& request_;
  const PaletteError error_;
  std::map<int, Colors> palettes_;
  std::map<int, double> errors_;
};

}  // namespace fewhue
