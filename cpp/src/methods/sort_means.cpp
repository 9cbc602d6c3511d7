// M. E. Celebi, "Improving the performance of k-means for color quantization", Image and Vision
// Computing 29(4), 2011: weighted sort-means. The paper's sorted distances only save time, which
// the search in lloyd.hpp does in their place. From the same start it gives the palette of
// `kmeans`.
//
// The cold start and the tolerance were chosen on the eight images of Park, Kim and Cha.
#include "methods/shared/lloyd.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

Proposal design(const Problem& problem) {
  const ColorTiles colors(problem);
  return lloyd(problem, colors, spread_colors(problem, colors, Spread::drawn));
}

}  // namespace

Method sort_means_method() {
  return {{"sort-means", "K-means on the distinct colours, from a well spread start",
           "Celebi, 2011", true, with_stopping({}, 0.1, 100)},
          design};
}

}  // namespace fewhue
