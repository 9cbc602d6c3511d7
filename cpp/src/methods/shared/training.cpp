#include "methods/shared/training.hpp"

#include <cmath>
#include <utility>

#include "base/util.hpp"
#include "methods/shared/tally.hpp"

namespace fewhue {
namespace {

double mean_movement(const std::vector<Vec4>& from, const std::vector<Vec4>& to) {
  double total = 0;
  for (int i = 0; i < count_of(to); ++i) total += std::sqrt(squared_distance(from[i], to[i]));
  return total / count_of(to);
}

}  // namespace

std::vector<OptionInfo> with_stopping(std::vector<OptionInfo> options, double tolerance,
                                      std::optional<double> max_iterations) {
  options.push_back(real_option(
      "tolerance", "Stop when an iteration moves the centres at most this many levels on average",
      tolerance, 0, 255));
  options.push_back(integer_option("max_iterations",
                                   max_iterations
                                       ? "The most iterations"
                                       : "The most iterations; the whole schedule unless given",
                                   max_iterations, 1, 100000));
  return options;
}

Training::Training(const Problem& problem, int schedule, int usual_limit)
    : job_(problem.job),
      history_(problem.history),
      tolerance_(problem.settings.number("tolerance")),
      schedule_(schedule),
      limit_(static_cast<int>(
          problem.settings.optional("max_iterations").value_or(std::min(schedule, usual_limit)))) {}

bool Training::goes_on(std::vector<Vec4> centres, bool may_settle) {
  const bool settled = may_settle && design_.iterations > 0 &&
                       centres.size() == design_.centres.size() &&
                       mean_movement(design_.centres, centres) <= tolerance_;
  if (history_ && design_.iterations > 0) design_.stages.push_back(centres);
  design_.centres = std::move(centres);
  design_.converged = settled || design_.iterations == schedule_;
  if (design_.converged || design_.iterations == limit_) return false;
  ++design_.iterations;
  checkpoint();
  return true;
}

}  // namespace fewhue
