#include "methods/shared/color_tiles.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>
#include <queue>
#include <tuple>

#include "formats/bytes.hpp"
#include "methods/shared/histogram.hpp"

namespace fewhue {
namespace {

// Bit b of axis c becomes bit 4 b + c.
std::uint32_t morton_code(Pixel color) {
  std::uint32_t code = 0;
  for (int c = 0; c < 4; ++c) {
    std::uint32_t bits = color[c];
    bits = (bits | bits << 12) & 0x000F000FU;
    bits = (bits | bits << 6) & 0x03030303U;
    code |= ((bits | bits << 3) & 0x11111111U) << c;
  }
  return code;
}

// Sorts words by their high halves.
void radix_sort(std::vector<std::uint64_t>& words) {
  constexpr int kBits = 11, kDigits = 1 << kBits;
  std::vector<std::uint64_t> sorted(words.size());
  for (int shift = 32; shift < 64; shift += kBits) {
    std::array<int, kDigits + 1> starts{};
    for (const std::uint64_t word : words) ++starts[(word >> shift) % kDigits + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::uint64_t word : words) sorted[starts[(word >> shift) % kDigits]++] = word;
    words.swap(sorted);
  }
}

}  // namespace

ColorTiles::ColorTiles(const Problem& problem) {
  const Bins bins = histogram(problem, 8);
  std::vector<std::uint64_t> order(bins.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    order[i] = std::uint64_t{morton_code(bins[i].corner)} << 32 | i;
  }
  radix_sort(order);
  for (const std::uint64_t word : order) {
    const auto rank = static_cast<int>(word & UINT32_MAX);
    codes_.push_back(static_cast<std::uint32_t>(word >> 32));
    colors_.push_back(bins[rank].corner);
    counts_.push_back(bins[rank].tally.count);
    ranks_.push_back(rank);
  }
  colors_.resize(colors_.size() + kNeuronGroup);
  add_tiles(0, size());
}

int ColorTiles::middle_of(int first, int end) const {
  assert(end - first > 1);
  const unsigned bit = highest_bit(codes_[first] ^ codes_[end - 1]);
  const std::uint32_t upper = codes_[end - 1] >> bit << bit;
  return static_cast<int>(std::lower_bound(codes_.begin() + first, codes_.begin() + end, upper) -
                          codes_.begin());
}

void ColorTiles::add_tiles(int first, int end) {  // NOLINT(misc-no-recursion): at most 32 deep
  if (end - first > kTileColors) {
    const int middle = middle_of(first, end);
    add_tiles(first, middle);
    add_tiles(middle, end);
    return;
  }
  Tile tile{first, end - first, {}, {}};
  for (int c = 0; c < 4; ++c) {
    int low = 255, high = 0;
    for (int i = first; i < end; ++i) {
      low = std::min<int>(low, colors_[i][c]);
      high = std::max<int>(high, colors_[i][c]);
    }
    tile.middle[c] = static_cast<float>(high + low) / 2;
    tile.half_side[c] = static_cast<float>(high - low) / 2;
  }
  tiles_.push_back(tile);
}

std::vector<Tally> ColorTiles::cells(int most) const {
  std::vector<Tally> tallies(std::min(most, size()));
  if (size() <= most) {
    for (int i = 0; i < size(); ++i) tallies[ranks_[i]].add(colors_[i], counts_[i]);
    return tallies;
  }
  std::vector<int> pixels_before(size() + 1);
  std::partial_sum(counts_.begin(), counts_.end(), pixels_before.begin() + 1);
  // The node that is split next has the most pixels times squared diagonal.
  std::priority_queue<std::tuple<std::int64_t, int, int>> nodes;
  const auto add_node = [&](int first, int end) {
    const unsigned bit = highest_bit((codes_[first] ^ codes_[end - 1]) | 1);
    const std::int64_t squared_diagonal = end - first > 1 ? (2 + bit % 4 * 2) << (bit / 4 * 2) : 0;
    nodes.emplace(squared_diagonal * (pixels_before[end] - pixels_before[first]), first, end);
  };
  for (add_node(0, size()); count_of(nodes) < most;) {
    const auto [urgency, first, end] = nodes.top();
    nodes.pop();
    const int middle = middle_of(first, end);
    add_node(first, middle);
    add_node(middle, end);
  }
  for (Tally& tally : tallies) {
    const auto [urgency, first, end] = nodes.top();
    nodes.pop();
    for (int i = first; i < end; ++i) tally.add(colors_[i], counts_[i]);
  }
  return tallies;
}

}  // namespace fewhue
