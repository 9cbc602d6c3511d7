#include "compress/signature.hpp"

#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

// Files carry this mark, so its hash and these two can never change. Each bit doubles the time to
// make it.
constexpr int kMarkBits = 10, kGrades = 8;
constexpr std::uint64_t kSums = kGrades << kMarkBits;

constexpr int kMostMovers = 4, kMostLevels = 4, kTriesPerLevel = 1 << 16;

std::uint64_t hash_of(Rgba color) { return Random(color).next(); }

std::uint64_t sum_of(const Colors& colors) {
  std::uint64_t sum = 0;
  for (const Rgba color : colors) sum += hash_of(color);
  return sum;
}

Rgba nudged(Rgba color, int levels, Random& random) {
  const auto moved = [&](int c) {
    return std::clamp(channel(color, c) + random.below(2 * levels + 1) - levels, 0, 255);
  };
  const int r = moved(0), g = moved(1), b = moved(2);
  return pack(r, g, b, alpha(color));
}

}  // namespace

int grade_of(std::optional<double> quality) {
  return quality ? std::clamp(static_cast<int>(std::max(*quality, 0.0) / 5) - 11, 0, kGrades - 1)
                 : kGrades - 1;
}

void sign(Colors& used, const std::vector<int>& movable, int grade) {
  const int movers = std::min(count_of(movable), kMostMovers);
  std::uint64_t of_others = sum_of(used);
  for (int m = 0; m < movers; ++m) of_others -= hash_of(used[movable[m]]);
  Random random(0);
  for (int tries = 0; movers > 0 && tries < kMostLevels * kTriesPerLevel; ++tries) {
    std::array<Rgba, kMostMovers> moved{};
    std::uint64_t sum = of_others;
    for (int m = 0; m < movers; ++m)
      sum += hash_of(moved[m] = nudged(used[movable[m]], 1 + tries / kTriesPerLevel, random));
    if (sum % kSums != static_cast<std::uint64_t>(grade)) continue;
    Colors result = used;
    for (int m = 0; m < movers; ++m) result[movable[m]] = moved[m];
    const auto is_repeated = [&](Rgba color) {
      return std::count(result.begin(), result.end(), color) > 1;
    };
    if (std::none_of(moved.begin(), moved.begin() + movers, is_repeated))
      return void(used = result);
  }
}

std::optional<int> signed_grade(const Colors& used) {
  const auto grade = static_cast<int>(sum_of(used) % kSums);
  return grade < kGrades ? std::optional(grade) : std::nullopt;
}

}  // namespace fewhue
