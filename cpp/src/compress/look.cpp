#include "compress/look.hpp"

#include <algorithm>
#include <cmath>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr std::int64_t kUsualPixels = 1 << 18;  // sizes the cells

Points coarse(Points points) {
  for (int i = 0; i < points.size(); ++i) {
    Point p = points[i];
    for (int& value : p) value = (value + (1 << (kFineShift - 1))) >> kFineShift;
    points.set(i, p);
  }
  return points;
}

}  // namespace

Points look_points(const Colors& colors) {
  Points points(count_of(colors));
  auto* padded = reinterpret_cast<Rgba*>(points.xy.data());  // `colors` has no padding
  std::copy(colors.begin(), colors.end(), padded);
  kernels().search.to_look(padded, points.size(), points.xy.data(), points.zw.data());
  return points;
}

WeightTable weights_for(double lambda, double masking_variance) {
  assert(lambda >= kLeastLambda);
  WeightTable table{};
  for (int step = 0; step < kVarianceSteps; ++step) {
    const double root = std::sqrt(masking_variance / (masking_variance + kVarianceStep * step));
    const double share = std::sqrt(root * std::sqrt(root));
    const int weight = std::max(round_to_int(kUnitWeight * std::sqrt(share / lambda)), 1);
    table[step] = halves(weight, weight);
  }
  return table;
}

double look_error(const Colors& sample, const Colors& palette) {
  if (sample.empty()) return 0;
  const Points points = coarse(look_points(sample));
  const std::vector<Entry> entries = entries_for(coarse(look_points(palette)));
  const std::vector<std::int32_t> keys = nearest_keys(points, entries);
  std::int64_t total = 0;
  for (int i = 0; i < points.size(); ++i)
    total += (keys[i] >> 8) + squared_distance(points[i], Point{});
  return static_cast<double>(total) / (kLookUnits * kLookUnits) / points.size();
}

std::vector<Neighbours> neighbours_of(const Points& fine, int shunned) {
  const Points points = coarse(fine);
  std::vector<Neighbours> lists(points.size());
  for (int i = 0; i < points.size(); ++i) {
    std::array<std::int64_t, kLiterals> keys{};  // rising
    keys.fill(std::int64_t{INT32_MAX} * kMaxColors + i);
    keys[0] = i;
    for (int other = 0; other < points.size(); ++other) {
      std::int64_t key =
          std::int64_t{squared_distance(points[i], points[other])} * kMaxColors + other;
      if (key >= keys.back() || other == i || other == shunned) continue;
      for (int k = 1; k < kLiterals; ++k) {
        const std::int64_t kept = std::min(keys[k], key);
        key = std::max(keys[k], key);
        keys[k] = kept;
      }
    }
    for (int k = 0; k < kLiterals; ++k) lists[i][k] = static_cast<std::uint8_t>(keys[k]);
  }
  return lists;
}

NearestLook::NearestLook(const Colors& palette)
    : translucent_(!std::all_of(palette.begin(), palette.end(), is_opaque)),
      cells_(palette, coarse(look_points(palette)),
             {kLookExtent, kLookExtent, kLookExtent, translucent_ ? kLookExtent : 0},
             kUsualPixels) {}

void NearestLook::find(const Planes& points, int span, int step, int count, std::int32_t* entries) {
  assert(step == 1 || step == 2);
  if (means_.size() < count) {
    means_ = Points(count);
    found_.resize(count + kPad);
  }
  kernels().search.coarse_means(points, span, step, count, translucent_ ? 1 : 0,
                                translucent_ ? kLookExtent : 0, means_.xy.data(), means_.zw.data());
  const int taken = (count + step - 1) / step;
  for (int i = 0; i < taken; i += kMostSearched)
    cells_.search(means_.span(i), std::min(taken - i, kMostSearched), &found_[i]);
  const std::uint8_t* found = found_.data();
  if (step == 1) return void(std::copy_n(found, count, entries));
  for (std::ptrdiff_t i = 0; i < taken; ++i) entries[2 * i] = entries[2 * i + 1] = found[i];
}

}  // namespace fewhue
