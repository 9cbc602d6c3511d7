// When an iterative method stops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "methods/method.hpp"

namespace fewhue {

// A method's own options, followed by `tolerance` and `max_iterations`. Without a default for the
// latter, the method's schedule decides.
std::vector<OptionInfo> with_stopping(std::vector<OptionInfo> options, double tolerance,
                                      std::optional<double> max_iterations);

class Training {
 public:
  static constexpr int kEndless = INT32_MAX;

  // A method that reaches the end of its `schedule` has converged. `usual_limit` stands in for a
  // max_iterations that was not given.
  explicit Training(const Problem& problem, int schedule = kEndless, int usual_limit = kEndless);

  // Call before each iteration, and after the last, with the current centres.
  bool goes_on(std::vector<Vec4> centres, bool may_settle = true);
  // Of the one under way, from 0.
  int iteration() const { return design_.iterations - 1; }
  // Call for each small step, so that the job can be cancelled.
  void tick() {
    if (++ticks_ % 1024 == 0) checkpoint();
  }
  void checkpoint() const { job_.checkpoint(std::max(iteration(), 0), limit_); }

  const Proposal& result() const { return design_; }

 private:
  Job& job_;
  const bool history_;
  const double tolerance_;
  const int schedule_, limit_;
  unsigned ticks_ = 0;
  Proposal design_;
};

}  // namespace fewhue
