#include "compress/look.hpp"

#include <algorithm>
#include <cmath>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kMostBlocks = 8192;  // 1.5 MB; when they are full, all lists are forgotten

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
    const double share = root * std::sqrt(std::sqrt(root));
    const int weight = std::max(round_to_int(kUnitWeight * std::sqrt(share / lambda)), 1);
    table[step] = halves(weight, weight);
  }
  return table;
}

Colors error_sample(const Survey& survey) {
  constexpr int kErrorSamples = 4096;
  Colors flats, sample;
  for (const Flat& flat : survey.flats) flats.push_back(flat.color);
  const Colors all = survey.sample(flats);
  for (std::size_t i = 0; i < all.size(); i += all.size() / kErrorSamples + 1)
    sample.push_back(all[i]);
  return sample;
}

double look_error(const Colors& sample, const Colors& palette) {
  if (sample.empty()) return 0;
  const Points points = coarse(look_points(sample));
  const std::vector<Entry> entries = entries_for(coarse(look_points(palette)));
  std::vector<std::int32_t> keys(points.xy.size());
  kernels().mapping.nearest_keys(points.span(), points.size(), entries.data(), count_of(entries),
                                 keys.data());
  std::int64_t total = 0;
  for (int i = 0; i < points.size(); ++i)
    total += (keys[i] >> 8) + squared_distance(points[i], Point{});
  return static_cast<double>(total) / (kLookUnits * kLookUnits) / points.size();
}

NearestLook::NearestLook(const Colors& palette)
    : palette_blocks_((count_of(palette) + kBlock - 1) / kBlock) {
  const Points points = coarse(look_points(palette));
  const bool some_opaque = any_of(palette, is_opaque);
  const auto put = [](PaletteBlocks& blocks, int i, const Entry& entry) {
    EntryBlock& block = blocks[i / kBlock];
    block.xy[i % kBlock] = entry.xy, block.zw[i % kBlock] = entry.zw,
                 block.bias[i % kBlock] = entry.bias;
  };
  for (int i = 0; i < palette_blocks_ * kBlock; ++i) {
    const Entry entry = i < points.size() ? entry_for(points[i], i) : kNoEntry;
    put(all_, i, entry);
    put(opaque_, i, i < points.size() && some_opaque && !is_opaque(palette[i]) ? kNoEntry : entry);
  }

  // The first layer along w holds w = 0 alone. Without translucent entries there is no other.
  const bool translucent = !std::all_of(palette.begin(), palette.end(), is_opaque);
  const int shift = palette_blocks_ == 1 ? 11 : translucent ? 7 : 6;
  const int side = (2 * kLookExtent >> shift) + 1,
            layers = translucent ? (kLookExtent >> shift) + 2 : 1;
  origin_ = {kLookExtent, kLookExtent, kLookExtent, (1 << shift) - 1};
  grid_ = {halves(origin_[0], origin_[1]), halves(origin_[2], origin_[3]), halves(1, side),
           halves(side * side, translucent ? side * side * side : 0), shift};
  lists_.resize(static_cast<std::size_t>(side) * side * side * layers);
}

void NearestLook::build_list(int cell, const Point& inside) {
  if (blocks_used_ + palette_blocks_ > kMostBlocks) {
    std::fill(lists_.begin(), lists_.end(), 0);
    blocks_used_ = 0;
  }
  if (blocks_used_ + palette_blocks_ > count_of(blocks_))
    blocks_.resize(std::min(2 * blocks_used_ + 256, kMostBlocks));
  int centre[4], half[4];
  for (int axis = 0; axis < 4; ++axis) {
    const int first =
        ((inside[axis] + origin_[axis]) >> grid_.shift << grid_.shift) - origin_[axis];
    const int low = axis < 3 ? first : std::max(first, 0);
    const int high = std::min(first + (1 << grid_.shift) - 1, kLookExtent);
    half[axis] = (high - low + 1) / 2;
    centre[axis] = high - half[axis];
  }
  const EntryBlock* entries = inside[3] == 0 ? opaque_.data() : all_.data();
  const int length = kernels().mapping.select_entries(entries, entries, palette_blocks_, centre,
                                                      half, &blocks_[blocks_used_]);
  lists_[cell] = static_cast<std::uint32_t>(blocks_used_ << kListLengthBits | length);
  blocks_used_ += length;
}

void NearestLook::find(const Planes& points, int span, int step, int count, std::int32_t* entries) {
  if (count_of(cells_) < count + kPad) {
    for (auto* words : {&cells_, &xy_, &zw_}) words->resize(count + kPad);
  }
  const SearchKernels& k = kernels().search;
  k.locate(points, span, count, grid_, cells_.data(), xy_.data(), zw_.data());
  for (int i = 0; (i = k.search_lists(cells_.data(), xy_.data(), zw_.data(), i, count, step,
                                      lists_.data(), blocks_.data(), entries)) < count;) {
    build_list(cells_[i], {low_half(xy_[i]) / 32, high_half(xy_[i]) / 32, low_half(zw_[i]) / 32,
                           high_half(zw_[i]) / 32});
  }
}

}  // namespace fewhue
