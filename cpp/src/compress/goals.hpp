// What a quality and a budget mean, for stills and for animations.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/dial.hpp"
#include "compress/search_plan.hpp"
#include "formats/bytes.hpp"

namespace fewhue {

// A quality may be passed by this much, and a budget is used from this share on. Narrower windows
// take more tries.
constexpr double kQualityReach = 0.9;
constexpr double kLeastBudgetShare = 0.93;
constexpr int kMostTries = 8;

constexpr std::int64_t kAnySize = std::numeric_limits<std::int64_t>::max();

// Loss that nobody asked for must save something. This is the size up to which the pixels are kept
// in place of a lossy file of `size` bytes.
inline std::int64_t worth_keeping_within(std::int64_t size) {
  constexpr std::int64_t kLeastSaving = 200;
  return size + kLeastSaving;
}

// A lossy file, and what its check found.
struct Lossy {
  Bytes file;
  int colors = 0;
  double score = 0;
  bool passes = false;
  double least_score = 0;    // that it was held to
  bool is_strained = false;  // whether its palette is near the end of what it can do
  double most_blot = 0;      // that it was held to
};

// On this scale a score is nearly a straight line of the level.
inline double straightened(double score) { return -portable_log2(std::max(100 - score, 0.5)); }
inline double curved(double straight) { return 100 - portable_exp2(-straight); }
// What a level usually takes from that, and from log2 of the size.
constexpr double kScoreSlope = 0.3, kSizeSlope = 0.25;

inline void check_goals(std::optional<double> quality, std::optional<double> least_quality,
                        std::optional<std::int64_t> max_bytes, Format format) {
  if (quality && !(*quality >= 0 && *quality <= 100))
    reject("quality must be from 0 to 100, not " + std::to_string(*quality));
  if (least_quality && !(quality && *least_quality >= 0 && *least_quality <= *quality))
    reject("the least quality must be from 0 to the quality");
  if (max_bytes && *max_bytes < 1)
    reject("max_bytes must be at least 1, not " + std::to_string(*max_bytes));
  if (format != Format::png && format != Format::gif) reject("format must be png or gif");
}

inline void check_lossless(bool lossless, std::optional<double> quality, const InputFile& input) {
  if (lossless && quality.value_or(100) < 100)
    reject("lossless cannot go with a quality under 100");
  if (input.size > 0 && input.bytes == nullptr) reject("the input's bytes are null");
}

// A quality of 100 does, unless less is allowed or the size may rule that out.
inline bool means_lossless(std::optional<double> quality, std::optional<double> least_quality,
                           std::optional<std::int64_t> max_bytes) {
  return quality == 100 && least_quality.value_or(100) == 100 && !max_bytes;
}

// Its measure is the straightened score.
inline Dial::Goal score_goal(double low, double high, double slope) {
  return {straightened(low), straightened(high), kFinestLevel, kCoarsestLevel, slope, kMostTries};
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
