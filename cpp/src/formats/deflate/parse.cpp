// The cheapest tokens depend on the codes, and the codes on the tokens. Neighbouring parts of a
// picture are alike, so the quick parse breaks the circle by pricing each piece with the symbols
// of the pieces before it. The thorough parse begins likewise, and then goes round the circle a
// few times for each block.
#include "formats/deflate/parse.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/util.hpp"
#include "formats/deflate/blocks.hpp"
#include "formats/deflate/huffman.hpp"
#include "formats/deflate/path.hpp"
#include "formats/deflate/split.hpp"

namespace fewhue::deflate {
namespace {

// A larger piece spreads the cost of its price tables, but has older prices and needs more cache.
constexpr int kPiece = 8192;
// Rounds for the first piece, whose prices begin as a guess. Each takes as long as a piece.
constexpr int kOpeningRounds = 2;
// The guessed price of a length or distance symbol.
constexpr int kGuessedBits = 4;
// Prices rest on about this many tokens. More would steady them, and follow changes later.
constexpr int kRememberedTokens = 1000;
// No symbol is priced higher, or one that has fallen out of use could never return.
constexpr int kDearestBits = 12;
// Each round of a block gains about half as much as the last, and takes about 20 ns a byte.
constexpr int kBlockRounds = 4;

// Every symbol counts one use more than it had.
Prices prices_of(const Histogram& histogram) {
  constexpr int kShift = kLogFractionBits - kPriceFractionBits;
  const auto& counts = histogram.counts;
  Prices prices{};
  for (const auto& [first, last] : {std::pair{0, kFirstDistance}, {kFirstDistance, kSymbols}}) {
    const std::uint32_t total = std::accumulate(counts.data() + first, counts.data() + last, 0U);
    const int whole = fixed_log2(total + last - first) + (1 << kShift) / 2;
    for (int s = first; s < last; ++s) {
      prices[s] = std::clamp((whole - fixed_log2(counts[s] + 1)) >> kShift, kOneBit,
                             kDearestBits * kOneBit);
    }
  }
  return prices;
}

Prices prices_of(const BlockCode& code) {
  Prices prices{};
  for (int s = 0; s < kSymbols; ++s) {
    prices[s] = kOneBit * (code.lengths[s] == 0 ? kDearestBits : code.lengths[s]);
  }
  return prices;
}

// Literals are priced by the bytes that no long match covers.
template <class Search>
Prices guessed_prices(const std::uint8_t* data, const Matches<Search>* matches, int count) {
  Histogram bytes;
  for (int i = 0; i < count; ++i) bytes.counts[data[i]] += matches[i].back().length == 0 ? 1 : 0;
  Prices prices = prices_of(bytes);
  std::fill(prices.begin() + kFirstLength, prices.end(), kGuessedBits * kOneBit);
  return prices;
}

void forget_all_but(Histogram& histogram, std::uint64_t tokens) {
  auto& counts = histogram.counts;
  const std::uint64_t total = std::accumulate(counts.begin(), counts.begin() + kFirstDistance, 0U);
  if (total <= tokens) return;
  const std::uint64_t share = (tokens << 16) / total;
  for (std::uint32_t& count : counts)
    count = static_cast<std::uint32_t>((count * share + 0x8000) >> 16);
}

Histogram histogram_from(const std::vector<Token>& tokens, std::size_t first) {
  return {tokens.data() + first, tokens.data() + tokens.size()};
}

// matches_for(offset, count) gives the matches of each piece in turn.
template <class Search, class MatchesFor>
std::vector<Token> parse_in_pieces(const Segment& segment, MatchesFor matches_for) {
  const std::uint8_t* const data = segment.data + segment.start;
  const int size = segment.end - segment.start;
  std::vector<Token> tokens;
  tokens.reserve(size);
  PathFinder<Search> path;
  Histogram past;
  Prices prices{};
  for (int offset = 0, covered = 0; offset < size; offset += kPiece) {
    const int count = std::min(kPiece, size - offset);
    const Matches<Search>* matches = matches_for(offset, count);
    if (offset == 0) prices = guessed_prices<Search>(data, matches, count);
    const std::size_t first = tokens.size();
    Histogram own;
    for (int round = offset == 0 ? kOpeningRounds : 1; round > 0; --round) {
      tokens.resize(first);
      path.append_cheapest(data + covered, matches + (covered - offset), offset + count - covered,
                           true, prices, tokens);
      own = histogram_from(tokens, first);
      if (round > 1) prices = prices_of(own);
    }
    covered += own.bytes;
    prices = prices_of(past += own);
    past.bytes = 0;
    forget_all_but(past, kRememberedTokens);
  }
  return tokens;
}

}  // namespace

std::vector<Token> parse_quickly(const Segment& segment, const Checkpoint& checkpoint) {
  const int size = segment.end - segment.start;
  MatchFinder<QuickSearch> finder(segment);
  std::vector<Matches<QuickSearch>> matches(std::min(size, kPiece));
  return parse_in_pieces<QuickSearch>(segment, [&](int offset, int count) {
    checkpoint(static_cast<double>(offset) / size);
    finder.find(count, matches.data());
    return matches.data();
  });
}

std::vector<Token> parse_thoroughly(const Segment& segment, const Checkpoint& checkpoint) {
  const int size = segment.end - segment.start;
  MatchFinder<ThoroughSearch> finder(segment);
  std::vector<Matches<ThoroughSearch>> matches(size);
  const std::vector<Token> draft =
      parse_in_pieces<ThoroughSearch>(segment, [&](int offset, int count) {
        checkpoint(0.5 * offset / size);
        finder.find(count, &matches[offset]);
        return &matches[offset];
      });

  PathFinder<ThoroughSearch> path;
  std::vector<Token> tokens, best, trial;
  const Token* drafted = draft.data();
  int offset = 0;
  for (const Block& block : split_into_blocks(draft, true)) {
    best.assign(drafted, drafted + block.tokens);
    Histogram histogram = block.histogram;
    BlockCode code(histogram, true);
    for (int round = 1; round <= kBlockRounds; ++round) {
      checkpoint(0.5 + 0.5 * offset / std::max(size, 1));
      // True code lengths would lock in the first choices, so they serve for the last round only.
      const Prices prices = round < kBlockRounds ? prices_of(histogram) : prices_of(code);
      trial.clear();
      path.append_cheapest(segment.data + segment.start + offset, matches.data() + offset,
                           block.histogram.bytes, false, prices, trial);
      histogram = histogram_from(trial, 0);
      if (const BlockCode other(histogram, true); other.bits < code.bits) {
        code = other;
        best.swap(trial);
      }
    }
    append(tokens, best);
    drafted += block.tokens;
    offset += block.histogram.bytes;
  }
  return tokens;
}

}  // namespace fewhue::deflate
