// Least squares gives a small area no entry however wrong it looks. An accent is a cell of the
// census that lies far from every entry. The less it stands out from the cells around it, the more
// likely it is the thin tail of a photo's colours, and the farther it has to be.
// Tuned on the paper's images and on screenshots.
#include "methods/auto/accents.hpp"

#include <algorithm>
#include <cassert>
#include <vector>

#include "base/util.hpp"

namespace fewhue {
namespace {

// An accent is farther than `levels`, and than `times` the typical error.
struct Limit {
  double levels, times;
};

struct Rule {
  int least_pixels;  // fewer are specks
  Limit solid;       // one colour, with little else near it
  Limit peak, tail;
};

// An accent costs about 3% of MSE at 32 colours, so the least-error space admits fewer.
constexpr Rule kPerceptualRule = {5, {20, 4}, {32, 6}, {48, 9}};
constexpr Rule kRgbRule = {8, {20, 4}, {32, 12}, {64, 16}};

// A smaller palette cannot spare an entry for the most vivid end of a larger area's colours.
constexpr int kLeastColorsForTails = 16;

struct Candidate {
  Rgba color;
  int error, allowed;  // squared
};

}  // namespace

Colors find_accents(const Census& census, const Colors& palette, const WorkingSpace& space,
                    int most) {
  assert(is_palette(palette) && most >= 0);
  const Census::Means means = census.means();
  if (most == 0 || means.colors.empty()) return {};
  const Points points = space.points(means.colors);
  const std::vector<Entry> entries = entries_for(space.points(palette));
  const std::vector<std::int32_t> keys = nearest_keys(points, entries);

  std::vector<int> errors(means.colors.size());
  double total = 0, pixels = 0;
  for (int i = 0; i < points.size(); ++i) {
    errors[i] = squared_distance(means.colors[i], palette[keys[i] & 255]);
    total += static_cast<double>(errors[i] * census.count(means.cells[i]));
    pixels += static_cast<double>(census.count(means.cells[i]));
  }
  const auto squared = [&](Limit limit) {
    return static_cast<int>(
        std::max(limit.levels * limit.levels, limit.times * limit.times * total / pixels));
  };
  const Rule& rule = space.is_rgb() ? kRgbRule : kPerceptualRule;
  const int solid = squared(rule.solid), peak = squared(rule.peak), tail = squared(rule.tail);

  std::vector<Candidate> candidates;
  for (int i = 0; i < points.size(); ++i) {
    if (errors[i] <= solid) continue;
    const int cell = means.cells[i];
    const Census::Surroundings near = census.around(cell);
    if (near.total < rule.least_pixels) continue;
    const std::int64_t own = census.count(cell);
    const bool is_solid = own >= rule.least_pixels && census.is_solid(cell);
    if (!is_solid && count_of(palette) < kLeastColorsForTails) continue;
    candidates.push_back({means.colors[i], errors[i],
                          is_solid              ? solid
                          : own == near.largest ? peak
                                                : tail});
  }

  Colors accents;
  while (count_of(accents) < most) {
    erase_where(candidates, [](const Candidate& c) { return c.error <= c.allowed; });
    if (candidates.empty()) break;
    const Rgba worst = std::max_element(candidates.begin(), candidates.end(),
                                        [](const Candidate& a, const Candidate& b) {
                                          return std::int64_t{a.error} * b.allowed <
                                                 std::int64_t{b.error} * a.allowed;
                                        })
                           ->color;
    accents.push_back(worst);
    for (Candidate& c : candidates) c.error = std::min(c.error, squared_distance(c.color, worst));
  }
  return accents;
}

}  // namespace fewhue
