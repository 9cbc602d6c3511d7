// The way to a lossy PNG without a palette: which level gives a score or a size.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>
#include <vector>

#include "compress/difference_search.hpp"
#include "compress/goals.hpp"
#include "compress/score.hpp"

namespace fewhue {

class TrueColorRoute {
 public:
  // The layout holds the image. All are borrowed.
  TrueColorRoute(const Image& image, const PngLayout& layout, const Survey& survey,
                 const CompressOptions& options, const std::vector<PngChunk>& chunks, Job& job);

  // The smallest file that has at least this score, or else the best.
  Lossy for_score(double least, Judge judge);
  // The same, held to the check that a palette has failed.
  Lossy in_place_of(const Lossy& failed);
  // The largest file that fits, or else the smallest.
  Lossy for_budget(std::int64_t budget);

 private:
  TrueColor attempt(double level, double lattice_level, double likely_score);
  double likely_level(double score, Judge judge);
  Bytes file_of(const TrueColor& picture);

  const Image& image_;
  const PngLayout layout_;
  const CompressOptions& options_;
  const std::vector<PngChunk>& chunks_;
  Job& job_;
  Colors fixed_;
  std::optional<double> most_blot_;
};

}  // namespace fewhue
