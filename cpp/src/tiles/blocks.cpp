#include "tiles/blocks.hpp"

#include <algorithm>

#include "base/util.hpp"

namespace fewhue {
namespace {

// What the error of a mean counts beside that of its pixels. It gains a point of SSIMULACRA2; more
// only raises the squared error.
constexpr float kMeanWeight = 0.5F;

constexpr int kCellSide = kTileBlockSide / 2;
// Each coordinate has so many bits of a packed word, and is raised to be positive.
constexpr int kPackedBits = 20, kPackedOffset = 1024;

}  // namespace

void Blocks::add(std::int64_t tile, const Rect& rect) {
  std::array<Rgba, kTileBlockSide * kTileBlockSide> pixels{};
  const auto width = static_cast<int>(rect.width()), height = static_cast<int>(rect.height());
  double weight = 0;
  for (int y = 0; y < height; ++y) {
    const std::int64_t at = (rect.top + y) * image_.width() + rect.left;
    image_.read(at, width, &pixels[y * std::size_t{kTileBlockSide}]);
    for (int x = 0; x < width; ++x) weight += image_.weights() ? image_.weights()[at + x] : 1;
  }
  Block& block = blocks_.emplace_back();
  block.tile = tile, block.first = count_of(colors_);
  block.weight = static_cast<float>(weight / (width * height));
  for (int cell = 0; cell < kCells; ++cell) {
    const int left = cell % 2 * kCellSide, top = cell / 2 * kCellSide;
    for (int y = top; y < std::min(top + kCellSide, height); ++y) {
      for (int x = left; x < std::min(left + kCellSide, width); ++x) {
        const Rgba color = pixels[y * kTileBlockSide + x];
        block.has_clear |= color == kClear;
        if (color != kClear) colors_.push_back(color), ++block.counts[cell];
      }
    }
  }
  block.count = count_of(colors_) - block.first;
}

void Blocks::finish() {
  points_ = space_.points(colors_);
  keys_.resize(points_.xy.size());
  for (Block& block : blocks_) {
    for (int cell = 0, i = block.first; cell < kCells; ++cell) {
      for (const int end = i + block.counts[cell]; i < end; ++i) {
        const Point point = points_[i];
        for (int c = 0; c < 3; ++c) block.sums[cell][c] += point[c];
        block.squares += squared_distance(point, {});
      }
    }
  }
}

Blocks::Entries::Entries(const Points& given) : searched(entries_for(given)), packed(given.size()) {
  for (int i = 0; i < given.size(); ++i) {
    for (int c = 0; c < 3; ++c)
      packed[i] |= static_cast<std::uint64_t>(given[i][c] + kPackedOffset) << kPackedBits * c;
  }
}

void Blocks::search(const Entries& entries, int first, int end) {
  const int start = blocks_[first].first, stop = blocks_[end - 1].first + blocks_[end - 1].count;
  kernels().mapping.nearest_keys(points_.span(start), stop - start, entries.searched.data(),
                                 count_of(entries.searched), &keys_[start]);
}

float Blocks::cost(const Block& block, const Entries& entries) const {
  const std::int32_t* key = &keys_[block.first];
  std::int64_t squares = block.squares;
  std::array<float, 3> whole{};
  float of_means = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    const int count = block.counts[cell];
    std::uint64_t shown = 0;
    for (const std::int32_t* const end = key + count; key != end; ++key)
      squares += *key >> 8, shown += entries.packed[*key & 255];
    float own = 0;
    for (int c = 0; c < 3; ++c) {
      const int sum = static_cast<int>(shown >> kPackedBits * c & ((1 << kPackedBits) - 1));
      const auto error = static_cast<float>(block.sums[cell][c] - (sum - count * kPackedOffset));
      own += error * error;
      whole[c] += error;
    }
    of_means += own / static_cast<float>(std::max(count, 1));
  }
  of_means += (whole[0] * whole[0] + whole[1] * whole[1] + whole[2] * whole[2]) /
              static_cast<float>(std::max(block.count, 1));
  return static_cast<float>(squares) + kMeanWeight * of_means;
}

}  // namespace fewhue
