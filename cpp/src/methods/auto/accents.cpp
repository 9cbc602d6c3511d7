// Least squares gives a small area no entry however wrong it looks. An accent is a peak of the
// census that lies far from every entry; the thin tails of a photo's colours are not peaks, and
// count only from twice as far. Tuned on the paper's images and on screenshots.
#include "methods/auto/accents.hpp"

#include <algorithm>
#include <vector>

#include "tune.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

constexpr int kLeastPixels = 4;        // fewer are specks
#define kLeastDistance tune("AD", 28)  // in RGB levels
#define kTimesTypical tune("AT", 4)    // the typical error

struct Candidate {
  Rgba color;
  int error, allowed;  // squared
};

}  // namespace

Colors find_accents(const Census& census, const Colors& palette, const WorkingSpace& space,
                    int most) {
  const Census::Means means = census.means();
  if (most == 0 || means.colors.empty()) return {};
  const Points centres = space.points(palette), points = space.points(means.colors);
  std::vector<Entry> entries(palette.size());
  for (int i = 0; i < centres.size(); ++i) entries[i] = entry_for(centres[i], i);
  std::vector<std::int32_t> keys(points.xy.size());
  kernels().nearest_keys(points.span(), points.size(), entries.data(), count_of(entries),
                         keys.data());

  std::vector<int> errors(means.colors.size());
  double total = 0, pixels = 0;
  for (int i = 0; i < points.size(); ++i) {
    errors[i] = squared_distance(means.colors[i], palette[keys[i] & 255]);
    total += static_cast<double>(errors[i] * census.count(means.cells[i]));
    pixels += static_cast<double>(census.count(means.cells[i]));
  }
  const auto limit = static_cast<int>(
      std::max(kLeastDistance * kLeastDistance, kTimesTypical * kTimesTypical * total / pixels));

  std::vector<Candidate> candidates;
  for (int i = 0; i < points.size(); ++i) {
    if (errors[i] <= limit) continue;
    const Census::Surroundings near = census.around(means.cells[i]);
    const bool peak = census.count(means.cells[i]) == near.largest;
    if (near.total >= kLeastPixels)
      candidates.push_back({means.colors[i], errors[i], peak ? limit : 4 * limit});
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
