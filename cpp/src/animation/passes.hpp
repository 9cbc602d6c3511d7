// Which passes over the frames a quality or a budget needs, and which of them gives the file.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>

#include "animation/trade.hpp"
#include "compress/dial.hpp"

namespace fewhue {

struct Outcome {
  Tuning tuning;
  std::int64_t size = 0;
  double score = 0;         // the mean of the frames', if the pass was scored
  bool some_exact = false;  // whether the level was not applied to some frame
  bool lossless = true;
};

class Passes {
 public:
  // There must be a quality or a budget.
  Passes(std::optional<double> quality, std::optional<std::int64_t> max_bytes);

  // Nothing once best() is final.
  std::optional<Tuning> next() const { return next_; }
  bool needs_score() const { return seeks_score_; }
  // Returns whether it is the best so far.
  bool record(const Outcome& outcome);
  const Outcome& best() const { return *best_; }
  bool fits(std::int64_t size) const { return !max_bytes_ || size <= *max_bytes_; }

 private:
  bool is_better(const Outcome& outcome) const;
  void seek_budget();

  const std::optional<double> quality_;
  const std::optional<std::int64_t> max_bytes_;
  bool seeks_score_;
  std::optional<Dial> dial_;
  std::optional<Tuning> next_;
  std::optional<Outcome> best_;
};

}  // namespace fewhue
