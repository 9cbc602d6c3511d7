#include "image/masks.hpp"

#include <algorithm>
#include <vector>

#include "base/util.hpp"

namespace fewhue {
namespace {

// With no more values, a grey or indexed picture is a mask or a sprite, however they lie.
// An artist's palette may be longer, while a quantizer's is mostly longer still.
constexpr int kMostSpriteValues = 16, kMostArtistEntries = 64;

// A pixel is flat if it equals the two to its left and above it, so the first row and the first
// column count as neither.
template <class Value>
Labels labels_of(const Value* values, std::int64_t width, std::int64_t height) {
  std::vector<std::array<std::int64_t, 2>> counts(std::size_t{1} << 8 * sizeof(Value));
  for (std::int64_t y = 1; y < height; ++y) {
    const Value *row = values + y * width, *above = row - width;
    for (std::int64_t x = 1; x < width; ++x)
      ++counts[row[x]][(row[x] == row[x - 1]) & (row[x] == above[x])];
  }
  Labels labels;
  std::int64_t used = 0, flat_pixels = 0;
  for (int value = 0; value < count_of(counts); ++value) {
    const auto [rough, flat] = counts[value];
    used += rough + flat > 0 ? 1 : 0;
    flat_pixels += flat;
    if (flat > rough) labels.values.push_back(static_cast<std::uint16_t>(value));
  }
  if (2 * static_cast<std::int64_t>(labels.values.size()) <= used) return {};
  labels.cover_most = 2 * flat_pixels > (width - 1) * (height - 1);
  return labels;
}

}  // namespace

Labels flat_labels(const std::uint16_t* values, std::int64_t width, std::int64_t height) {
  return labels_of(values, width, height);
}

bool has_mask_values(const Palette& palette, const std::uint8_t* values, std::int64_t width,
                     std::int64_t height, bool quality_given) {
  std::array<bool, 256> is_used{};
  std::for_each(values, values + width * height, [&](std::uint8_t v) { is_used[v] = true; });
  const int most = palette.empty() || quality_given ? kMostSpriteValues : kMostArtistEntries;
  if (std::count(is_used.begin(), is_used.end(), true) <= most) return true;
  Palette seen;
  for (int i = 0; i < count_of(palette); ++i) {
    if (!is_used[i]) continue;
    if (contains(seen, palette[i])) return true;  // Only their indices tell the two apart.
    seen.push_back(palette[i]);
  }
  return !labels_of(values, width, height).values.empty();
}

}  // namespace fewhue
