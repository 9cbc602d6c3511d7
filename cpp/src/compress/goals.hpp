// What a quality and a budget mean, for stills and for animations.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/dial.hpp"
#include "compress/search_plan.hpp"

namespace fewhue {

// A quality is met from this far under to this far over, and a budget used from this share on.
constexpr double kQualityUnder = 0.3, kQualityOver = 0.7, kLeastBudgetShare = 0.93;
constexpr int kMostTries = 8;

// On this scale a score is nearly a straight line of the level.
inline double straightened(double score) { return -portable_log2(std::max(100 - score, 0.5)); }
// What a level usually takes from that, and from log2 of the size.
constexpr double kScoreSlope = 0.3, kSizeSlope = 0.25;

inline void check_goals(std::optional<double> quality, std::optional<std::int64_t> max_bytes,
                        Format format) {
  if (quality && !(*quality >= 0 && *quality <= 100))
    reject("quality must be from 0 to 100, not " + std::to_string(*quality));
  if (max_bytes && *max_bytes < 1)
    reject("max_bytes must be at least 1, not " + std::to_string(*max_bytes));
  if (format != Format::png && format != Format::gif) reject("format must be png or gif");
}

// Its measure is log2 of the size.
inline Dial::Goal budget_goal(std::int64_t budget, double most_level) {
  const double high = portable_log2(static_cast<double>(budget) + 0.5);
  return {high + portable_log2(kLeastBudgetShare),
          high,
          kFinestLevel,
          most_level,
          kSizeSlope,
          kMostTries};
}

// The best score is the lowest from `low` on, or else the highest.
inline bool is_better_score(double score, double best, double low) {
  return best < low ? score > best : score >= low && score < best;
}

// The best size is the largest that fits, or else the smallest.
inline bool is_better_size(std::int64_t size, std::int64_t best, std::int64_t budget) {
  return best <= budget ? size <= budget && size > best : size <= best;
}

}  // namespace fewhue
