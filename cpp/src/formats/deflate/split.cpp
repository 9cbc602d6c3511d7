// A new block gets codes that suit its part of the picture, and pays for their description. The
// tokens are cut into small cells, and the two neighbours that gain most by sharing their codes
// are joined, again and again, until no pair gains.
#include "formats/deflate/split.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "base/util.hpp"
#include "formats/deflate/blocks.hpp"
#include "formats/deflate/huffman.hpp"

namespace fewhue::deflate {
namespace {

// More cells place the borders more exactly. Each takes about 4 microseconds, or 50 if thorough.
constexpr int kMostCells = 64, kMostThoroughCells = 256;
// Smaller cells hold too few tokens to tell one part of a picture from another.
constexpr int kLeastCellTokens = 256;

// A block's description takes about this much, and this for each symbol in use and each gap.
constexpr int kDescriptionBits = 100, kBitsPerSymbol = 3, kBitsPerGap = 6;

// Leaves out the extra bits, which no split changes.
std::int64_t estimated_bits(const Histogram& histogram) {
  const std::uint32_t* counts = histogram.counts.data();
  int description = kDescriptionBits;
  for (int s = 1; s < kSymbols; ++s) {
    description += (counts[s] != 0) * (kBitsPerSymbol + (counts[s - 1] == 0) * kBitsPerGap);
  }
  return description + entropy_bits(counts, kFirstDistance) +
         entropy_bits(counts + kFirstDistance, kDistanceSymbols);
}

}  // namespace

std::vector<Block> split_into_blocks(const std::vector<Token>& tokens, bool thorough) {
  const auto bits_of = [thorough](const Histogram& histogram) {
    return thorough ? BlockCode(histogram, false).bits : estimated_bits(histogram);
  };
  const int count = std::clamp(count_of(tokens) / kLeastCellTokens, 1,
                               thorough ? kMostThoroughCells : kMostCells);
  std::vector<Block> cells;
  cells.reserve(count);
  for (std::int64_t i = 0, total = count_of(tokens); i < count; ++i) {
    const Token* first = tokens.data() + total * i / count;
    const Token* last = tokens.data() + total * (i + 1) / count;
    cells.push_back({static_cast<int>(last - first), Histogram(first, last)});
  }

  struct Span {
    Block* block;
    std::int64_t bits, gain;  // of joining the next span
  };
  std::vector<Span> spans;
  spans.reserve(count);
  for (Block& cell : cells) spans.push_back({&cell, bits_of(cell.histogram), 0});
  const auto weigh = [&](int i) {
    if (i < 0 || i + 1 >= count_of(spans)) return;
    Histogram both = spans[i].block->histogram;
    both += spans[i + 1].block->histogram;
    spans[i].gain = spans[i].bits + spans[i + 1].bits - bits_of(both);
  };
  for (int i = 0; i < count; ++i) weigh(i);
  while (spans.size() > 1) {
    const auto best =
        std::max_element(spans.begin(), spans.end() - 1,
                         [](const Span& a, const Span& b) { return a.gain < b.gain; });
    if (best->gain < 0) break;
    best->block->tokens += best[1].block->tokens;
    best->block->histogram += best[1].block->histogram;
    best->bits += best[1].bits - best->gain;
    const auto i = static_cast<int>(best - spans.begin());
    spans.erase(best + 1);
    weigh(i - 1);
    weigh(i);
  }

  std::vector<Block> blocks;
  blocks.reserve(spans.size());
  for (const Span& span : spans) blocks.push_back(*span.block);
  return blocks;
}

}  // namespace fewhue::deflate
