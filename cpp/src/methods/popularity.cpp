// P. Heckbert, "Color image quantization for frame buffer display", Computer Graphics 16(3), 1982,
// with the 4-bit histogram of Park, Kim and Cha. Nothing was tuned.
#include "methods/method.hpp"
#include "methods/shared/histogram.hpp"

namespace fewhue {
namespace {

Proposal design(const Problem& problem) {
  std::vector<Tally> tallies;
  for (const Bin& bin : histogram(problem, problem.settings.integer("histogram_bits"))) {
    tallies.push_back(bin.tally);
  }
  return {fullest_means(tallies, problem.colors)};
}

}  // namespace

Method popularity_method() {
  return {{"popularity",
           "The mean colours of the fullest bins of a histogram",
           "Heckbert, 1982",
           false,
           {integer_option("histogram_bits", "Bits a channel in the histogram", 4, 1, 8)}},
          design};
}

}  // namespace fewhue
