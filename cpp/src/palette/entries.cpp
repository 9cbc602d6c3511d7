#include "palette/entries.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "base/color_set.hpp"
#include "base/random.hpp"
#include "base/util.hpp"
#include "map/nearest.hpp"

namespace fewhue {

// An odd stride avoids the columns of most images.
Colors thinned(const Colors& sample, std::size_t most) {
  if (sample.size() <= most) return sample;
  Colors fewer;
  const std::size_t stride = (sample.size() / most + 1) | 1U;
  for (std::size_t i = 0; i < sample.size(); i += stride) fewer.push_back(sample[i]);
  return fewer;
}

Colors EntryEditor::with_fixed(const Colors& entries) const {
  Colors palette = entries;
  append(palette, fixed_);
  return palette;
}

void EntryEditor::make_opaque(std::vector<Vec4>& centres) const {
  Colors colors;
  for (const Vec4& centre : centres) colors.push_back(space_.color_at(centre));
  const Points palette = space_.points(with_fixed(colors));
  const std::vector<Entry> entries = entries_for(palette);
  std::vector<Point> opaque;
  for (int i = 0; i < palette.size(); ++i) {
    if (palette[i][3] == 0) opaque.push_back(palette[i]);
  }
  const Points points = space_.points(thinned(sample_, 8192));
  const std::vector<std::int32_t> keys = nearest_keys(points, entries);
  std::array<std::int64_t, kMaxColors> members{}, opaque_members{};
  for (int i = 0; i < points.size(); ++i) {
    ++members[keys[i] & 255];
    opaque_members[keys[i] & 255] += points[i][3] == 0 ? 1 : 0;
  }

  std::vector<int> order(centres.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return palette[a][3] < palette[b][3]; });
  for (const int i : order) {
    Point solid = palette[i];
    const std::int64_t transparency = solid[3];
    if (transparency == 0 || (opaque_members[i] == 0 && !opaque.empty())) continue;
    solid[3] = 0;
    int detour = INT32_MAX;
    for (const Point& other : opaque) detour = std::min(detour, squared_distance(solid, other));
    // Either all its pixels bear the change of alpha, or its opaque ones go elsewhere.
    if (opaque.empty() || members[i] * transparency * transparency < opaque_members[i] * detour) {
      centres[i][3] = 0;
      opaque.push_back(solid);
    }
  }
}

void EntryEditor::tidy(Colors& entries) const {
  ColorSet seen;
  seen.add(fixed_.data(), count_of(fixed_));
  Colors distinct;
  for (const Rgba entry : entries) {
    if (seen.add(grid_.snap(entry))) distinct.push_back(grid_.snap(entry));
  }
  entries = distinct;
}

void EntryEditor::drop_unused(Colors& entries) const {
  if (entries.empty()) return;
  Mapper mapper(with_fixed(entries), space_, count_of(sample_));
  std::array<bool, kMaxColors> used{};
  const auto all_used = [&] {
    return std::all_of(used.begin(), used.begin() + count_of(entries), [](bool u) { return u; });
  };
  const auto completes = [&](const Colors& colors) {
    for (const std::uint8_t index : mapper.map(colors)) used[index] = true;
    return all_used();
  };
  // Most entries show their use in a thin sample; the rare ones are then looked for in all of it.
  constexpr int kProbes = 16384;
  if (completes(thinned(sample_, kProbes / 4))) return;
  if (count_of(sample_) > kProbes && completes(thinned(sample_, kProbes))) return;
  for (int first = 0; first < count_of(sample_); first += kProbes) {
    const int last = std::min(first + kProbes, count_of(sample_));
    if (completes(Colors(sample_.begin() + first, sample_.begin() + last))) return;
  }
  Colors kept;
  for (int i = 0; i < count_of(entries); ++i) {
    if (used[i]) kept.push_back(entries[i]);
  }
  const auto solid = std::find_if(entries.begin(), entries.end(), is_opaque);
  if (solid != entries.end() && !any_of(with_fixed(kept), is_opaque)) kept.push_back(*solid);
  entries = kept;
}

void EntryEditor::top_up(Colors& entries, int count, const Colors& more, std::uint64_t seed) const {
  assert(count + count_of(fixed_) <= kMaxColors);
  if (count_of(entries) >= count) return;
  // A few dozen for each vacancy are enough to find badly served ones.
  Colors candidates = thinned(sample_, std::clamp(64 * (count - count_of(entries)), 1024, 4096));
  append(candidates, more);
  for (Rgba& color : candidates) color = grid_.snap(color);
  erase_where(candidates, [](Rgba color) { return color == kClear; });
  const Points points = space_.points(candidates);

  std::vector<int> error(candidates.size(), 1 << 24);
  Colors nearest(candidates.size());
  std::vector<std::int32_t> keys(points.xy.size());
  const auto account_for = [&](const Colors& colors) {
    const std::vector<Entry> searched = entries_for(space_.points(colors));
    kernels().mapping.nearest_keys(points.span(), points.size(), searched.data(),
                                   count_of(searched), keys.data());
    ColorSet present;
    present.add(colors.data(), count_of(colors));
    for (int i = 0; i < points.size(); ++i) {
      int distance = (keys[i] >> 8) + squared_distance(points[i], Point{});
      // Two faint colours can share a point and still be different.
      if (distance == 0 && !present.has(candidates[i])) distance = 1;
      if (distance >= error[i]) continue;
      nearest[i] = colors[keys[i] & 255];
      error[i] = distance;
    }
  };
  if (const Colors present = with_fixed(entries); !present.empty()) account_for(present);

  for (Random random(seed); count_of(entries) < count;) {
    const std::int64_t total = std::accumulate(error.begin(), error.end(), std::int64_t{0});
    if (total == 0) return;
    auto mark = static_cast<std::int64_t>(random.next() % static_cast<std::uint64_t>(total));
    int chosen = 0;
    while ((mark -= error[chosen]) >= 0) ++chosen;
    entries.insert(std::find(entries.begin(), entries.end(), nearest[chosen]), candidates[chosen]);
    account_for({candidates[chosen]});
  }
}

void EntryEditor::refit(Colors& entries) const {
  const Colors colors = thinned(sample_, 1 << 17);
  const Points points = space_.points(colors);
  const std::vector<std::uint8_t> indices =
      Mapper(with_fixed(entries), space_, count_of(colors)).map(colors);
  std::vector<Point> sums(kMaxColors);
  std::array<int, kMaxColors> members{};
  for (int i = 0; i < points.size(); ++i) {
    const Point p = points[i];
    for (int c = 0; c < 4; ++c) sums[indices[i]][c] += p[c];
    ++members[indices[i]];
  }
  for (int i = 0; i < count_of(entries); ++i) {
    if (members[i] == 0) continue;
    const double n = members[i];
    entries[i] = space_.color_at(space_.position({sums[i][0] / n, sums[i][1] / n, sums[i][2] / n,
                                                  is_opaque(entries[i]) ? 0 : sums[i][3] / n}));
  }
  tidy(entries);
}

}  // namespace fewhue
