// A shortest path, found backwards: the price from a position to the end is the least, over the
// tokens that can start there, of the token's price and the price from where it stops.
//
// A match is tried at its full length and a little shorter, not at every length. Stopping early
// helps only where it leaves the next match long enough to be one.
#include "formats/deflate/path.hpp"

#include <algorithm>
#include <array>

namespace fewhue::deflate {
namespace {

// An offer is a price above a token, so that one minimum without branches chooses both. The length
// is inverted, so that ties go to the longer token.
using Offer = std::uint64_t;
constexpr Offer kPriceBits = ~Offer{0xFFFFFFFF}, kImpossible = Offer{1} << 61;

Offer price_part(int price) { return static_cast<Offer>(price) << 32; }
Offer length_part(int length) { return static_cast<Offer>(0xFFFF - length) << 16; }
Token token_of(std::uint32_t offer) { return make_token(~offer >> 16, offer & 0xFFFF); }

// Shortening an empty slot reads this far before the start of a table.
constexpr int kMargin = 8;

struct Tariff {
  const Offer* lengths;
  const std::uint8_t* distances;

  // `to_end` begins at the position of the match.
  template <int kLengths>
  Offer best_use(Token match, const Offer* to_end) const {
    static_assert(kLengths <= kMargin);
    const Offer *length = lengths + match.length, *rest = to_end + match.length;
    Offer best = *length + *rest;
    for (int less = 1; less < kLengths; ++less) best = std::min(best, length[-less] + rest[-less]);
    return best + (price_part(distances[match.distance]) | match.distance);
  }

  template <class Search, std::size_t kSlot = 0>
  Offer best_match(const Matches<Search>& matches, const Offer* to_end) const {
    const Offer offer = best_use<Search::kProbes[kSlot].lengths>(matches[kSlot], to_end);
    if constexpr (kSlot + 1 < std::size(Search::kProbes)) {
      return std::min(offer, best_match<Search, kSlot + 1>(matches, to_end));
    }
    return offer;
  }
};

}  // namespace

template <class Search>
void PathFinder<Search>::append_cheapest(const std::uint8_t* data, const Matches<Search>* matches,
                                         int count, bool open_end, const Prices& prices,
                                         std::vector<Token>& tokens) {
  if (count <= 0) return;

  // Tabulate the offers.
  const auto full_price = [&](int symbol) {
    return prices[symbol] + kOneBit * kRanges[symbol].extra_bits;
  };
  std::array<Offer, 256> literals;
  for (int byte = 0; byte < 256; ++byte)
    literals[byte] = price_part(prices[byte]) | length_part(1) | byte;
  std::array<Offer, kMargin + kMaxLength + 1> lengths;
  lengths.fill(kImpossible);
  for (int length = kMinLength; length <= kMaxLength; ++length) {
    lengths[kMargin + length] =
        price_part(full_price(kLengthSymbols[length])) | length_part(length);
  }
  for (int s = kFirstDistance; s < kSymbols; ++s) {
    std::fill_n(&distance_prices_[kRanges[s].first], 1 << kRanges[s].extra_bits,
                static_cast<std::uint8_t>(full_price(s)));
  }
  const Tariff tariff = {&lengths[kMargin], distance_prices_.data()};

  // Choose a token at every position.
  if (choices_.size() < static_cast<std::size_t>(count)) {
    choices_.resize(count);
    to_end_.resize(kMargin + count + kMaxLength);
  }
  Offer* const to_end = &to_end_[kMargin];
  std::uint32_t* const choices = choices_.data();
  std::fill_n(to_end + count, kMaxLength, open_end ? 0 : kImpossible);
  const Offer longest_run = lengths.back() + (price_part(tariff.distances[1]) | 1);
  const int whole_runs_end = open_end ? count : count - kMaxLength - kMinLength;
  Offer from_next = to_end[count] = 0;
  for (std::ptrdiff_t at = count - 1; at >= 0; --at) {
    const Matches<Search>& here = matches[at];
    if (here.front().length == kMaxLength &&
        at < whole_runs_end) {  // nothing beats the longest run
      const Offer best = longest_run + to_end[at + kMaxLength];
      choices[at] = static_cast<std::uint32_t>(best);
      to_end[at] = from_next = best & kPriceBits;
      continue;
    }
    const Offer match = is_inside_long_match(here)
                            ? std::min(tariff.best_use<1>(here.front(), to_end + at),
                                       tariff.best_use<1>(here.back(), to_end + at))
                            : tariff.best_match<Search>(here, to_end + at);
    const Offer best = std::min(match, literals[data[at]] + from_next);
    choices[at] = static_cast<std::uint32_t>(best);
    to_end[at] = from_next = best & kPriceBits;
  }

  // Follow the choices from the start.
  for (int at = 0; at < count;) {
    const Token token = token_of(choices[at]);
    tokens.push_back(token);
    at += token.length;
  }
}

template class PathFinder<QuickSearch>;
template class PathFinder<ThoroughSearch>;

}  // namespace fewhue::deflate
