// The way to a lossy file with a palette: which level gives the default look, a score or a size.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>
#include <vector>

#include "compress/goals.hpp"
#include "compress/score.hpp"
#include "compress/trials.hpp"

namespace fewhue {

class PaletteRoute {
 public:
  // The survey is of the image, with the request's sampling. All are borrowed.
  PaletteRoute(const Image& image, const Survey& survey, Kind kind, const Request& request,
               const CompressOptions& options, const std::vector<PngChunk>& chunks, Job& job);

  // Whether trying for a quality would be a waste of time.
  bool is_out_of_reach(double quality);

  Lossy by_default();
  Lossy for_quality(double quality);
  // The largest file that fits, or else the smallest.
  Lossy for_budget(std::int64_t budget);

 private:
  struct Scored {
    PaletteTrial trial;
    Score score;
    double level;
  };
  struct Window;

  double error_doublings();
  double usual_level();
  double usual_score();
  double least_default_score(double reached);
  const PaletteTrial& plain();
  double usual_blot();
  double likely_level(Window& window);
  Scored attempt(const TrialSettings& settings, Judge judge);
  Score score_of(const PaletteTrial& trial, Judge judge);
  Scored for_score(const Window& window, double first_level, std::optional<Scored> first);
  Bytes unmarked_file_of(const PaletteTrial& trial);
  Bytes file_of(const PaletteTrial& trial);
  Lossy finished(const Scored& scored, double least_score, const BlotLimits& blots);

  const Image& image_;
  const Survey& survey_;
  const Kind kind_;
  const Request& request_;
  const CompressOptions& options_;
  const std::vector<PngChunk>& chunks_;
  Job& job_;
  Trials trials_;
  std::optional<PaletteTrial> plain_;
};

}  // namespace fewhue
