// Y. C. Hu and M. G. Lee, "K-means based color palette design scheme with the use of stable flags",
// Journal of Electronic Imaging 16(3), 2007: Lloyd's iteration from random pixels. The paper's
// stable flags only save time, which the search in lloyd.hpp does in their place.
//
// The tolerance was chosen on the eight images of Park, Kim and Cha.
#include "methods/shared/lloyd.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

Proposal design(const Problem& problem) {
  return lloyd(problem, ColorTiles(problem), random_pixels(problem));
}

}  // namespace

Method kmeans_method() {
  return {{"kmeans", "Lloyd's k-means from random pixels", "Hu and Lee, 2007", true,
           with_stopping({}, 0.1, 100)},
          design};
}

}  // namespace fewhue
