// Makes a picture's palette and indices at any level of coarseness, and mends their blots.
#pragma once

#include <fewhue/fewhue.hpp>

#include <vector>

#include "compress/blots.hpp"
#include "compress/indexing.hpp"
#include "compress/own_work.hpp"
#include "compress/palette_sizes.hpp"
#include "compress/search_plan.hpp"
#include "formats/lzw.hpp"
#include "palette/request.hpp"
#include "survey/kind.hpp"

namespace fewhue {

struct PaletteTrial {
  Indexed picture;        // in order
  StringLengths strings;  // for a GIF
  bool is_marked = false;
  double worst_blot = 0;  // of those that could not be mended
};

struct TrialSettings {
  double level;
  double palette_level;  // a palette much finer than the error that it allows only costs bits
  BlotLimits blots;
  Effort effort;
};

class Trials {
 public:
  // The survey is of the image, with the request's sampling. All are borrowed.
  Trials(const Image& image, const Survey& survey, Kind kind, const Request& request, Format format,
         const Mark& mark, Job& job);

  // The squared error that the largest palette leaves, in levels of the look space.
  double finest_error() { return palettes_.error_with(request_.colors, job_); }
  // Those outside the flat areas.
  double detailed_pixels() const { return palettes_.detailed_pixels(); }

  PaletteTrial at(const TrialSettings& settings);
  // What quantize() would make with a dither, as a standard to judge others by.
  PaletteTrial plain();

 private:
  PaletteTrial with_palette(const Colors& designed, const TrialSettings& settings);
  Pulls search(PaletteTrial& trial, const SearchPlan& plan, Effort effort);
  bool mend_blots(PaletteTrial& trial, double limit);
  bool mark(Indexed& picture) const;

  const Image& image_;
  const Survey& survey_;
  const Kind kind_;
  const Request& request_;
  const Format format_;
  const Mark mark_;
  Job& job_;
  PaletteSizes palettes_;
  Colors fixed_;   // colours that keep their entries, if they have any
  int spare_ = 0;  // entries that blots have turned out to need
};

}  // namespace fewhue
