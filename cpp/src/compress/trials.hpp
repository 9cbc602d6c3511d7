// Makes a picture's palette and indices at any level of coarseness.
#pragma once

#include <fewhue/fewhue.hpp>

#include <map>
#include <optional>
#include <vector>

#include "compress/row_search.hpp"
#include "formats/bytes.hpp"
#include "formats/lzw.hpp"
#include "image/image.hpp"
#include "palette/request.hpp"
#include "survey/survey.hpp"

namespace fewhue {

struct Trial {
  Colors palette;  // without unused entries but kept ones, in the order of a designed palette
  std::vector<std::uint8_t> indices;
  StringLengths strings;  // for a GIF
  bool lossless = false;
  std::optional<double> score;
  Bytes file;  // empty until it is encoded
};

// A level also sets the number of colours: a palette much finer than the error that the search
// allows anyway only costs bits.
class Trials {
 public:
  // `grade` is that of the signature.
  Trials(const Image& image, const Options& options, Format format, int grade, Job& job);

  const Survey& survey() const { return survey_; }
  const Request& request() const { return request_; }
  // A photo is opaque, and has no plain background unless it lies on a page.
  bool is_photo() const { return is_photo_; }
  bool is_on_page() const { return on_page_; }
  // The squared error that the largest palette leaves, in levels of the look space.
  double finest_error() { return error_with(request_.colors); }
  // Whether the picture has no more colours than its palette may.
  bool fits() const;

  // The palette's size is that of `palette_level`.
  Trial at(double level, double palette_level, Effort effort);
  // The picture itself, which must fit.
  Trial exact();

 private:
  const Colors& palette_of(int colors);
  double error_with(int colors);
  int colors_at(double lambda);
  Colors fixed_entries(const Colors& palette) const;
  void finish(Trial& trial, const Colors& fixed, const Pulls& pulls) const;

  const Image& image_;
  const Options& options_;
  const Request request_;
  const Format format_;
  const int grade_;
  Job& job_;
  Survey survey_;
  bool is_photo_ = false, on_page_ = false;
  Colors sample_;
  std::map<int, Colors> palettes_;
  std::map<int, double> errors_;
};

}  // namespace fewhue
