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
  more_kernels().search.to_look(padded, points.size(), points.xy.data(), points.zw.data());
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
  std::vector<Entry> entries = entries_for(points);
  if (shunned >= 0) entries.erase(entries.begin() + shunned);
  const int stride = count_of(points.xy), ranks = std::min(kLiterals, count_of(entries));
  std::vector<std::int32_t> keys(points.xy.size() * kLiterals);
  kernels().clustering.rank_entries(points.span(), points.size(), entries.data(), count_of(entries),
                                    kLiterals, keys.data(), stride);
  std::vector<Neighbours> lists(points.size());
  for (int i = 0; i < points.size(); ++i) {
    lists[i].fill(static_cast<std::uint8_t>(i));
    for (int rank = 0, k = 1; rank < ranks && k < kLiterals; ++rank) {
      const auto other = static_cast<std::uint8_t>(keys[rank * stride + i]);
      if (other != i) lists[i][k++] = other;
    }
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
  more_kernels().search.coarse_means(points, span, step, count, translucent_ ? 1 : 0,
                                     translucent_ ? kLookExtent : 0, means_.xy.data(),
                                     means_.zw.data());
  const int taken = (count + step - 1) / step;
  for (int i = 0; i < taken; i += kMostSearched)
    cells_.search(means_.span(i), std::min(taken - i, kMostSearched), &found_[i]);
  const std::uint8_t* found = found_.data();
  if (step == 1) return void(std::copy_n(found, count, entries));
  for (std::ptrdiff_t i = 0; i < taken; ++i) entries[2 * i] = entries[2 * i + 1] = found[i];
}

}  // namespace fewhue
