// Deflate's vocabulary (RFC 1951): tokens, the symbols that code them, and counts of those.
#pragma once

#include <array>
#include <cstdint>

#include "formats/bytes.hpp"

namespace fewhue::deflate {

constexpr int kWindow = 32768;
constexpr int kMinLength = 3, kMaxLength = 258;
constexpr int kLongestCode = 15;

// The two alphabets are kept in one array: literals, the end of a block, lengths; then distances.
constexpr int kEndOfBlock = 256, kFirstLength = 257, kFirstDistance = 288;
constexpr int kDistanceSymbols = 30, kSymbols = kFirstDistance + kDistanceSymbols;
template <class T>
using PerSymbol = std::array<T, kSymbols>;

// Copies `length` bytes from `distance` back. Length 1 is a literal, with its byte in `distance`.
struct Token {
  std::uint16_t length, distance;

  bool is_literal() const { return length == 1; }
};

inline Token make_token(int length, int distance) {
  return {static_cast<std::uint16_t>(length), static_cast<std::uint16_t>(distance)};
}

// A length or distance symbol stands for `first` plus a number of `extra_bits`.
struct Range {
  std::uint16_t first;
  std::uint8_t extra_bits;
};

inline constexpr auto kRanges = [] {
  PerSymbol<Range> ranges{};
  const auto fill = [&](int symbol, int count, int first, int symbols_per_width) {
    for (int i = 0; i < count; ++i) {
      const int bits = i < symbols_per_width ? 0 : i / symbols_per_width - 1;
      ranges[symbol + i] = {static_cast<std::uint16_t>(first), static_cast<std::uint8_t>(bits)};
      first += 1 << bits;
    }
  };
  fill(kFirstLength, 28, kMinLength, 4);
  fill(kFirstLength + 28, 1, kMaxLength, 1);
  fill(kFirstDistance, kDistanceSymbols, 1, 2);
  return ranges;
}();

inline constexpr auto kLengthSymbols = [] {
  std::array<std::uint16_t, kMaxLength + 1> symbols{};
  std::uint16_t symbol = kFirstLength;
  for (int length = kMinLength; length <= kMaxLength; ++length) {
    if (length == kRanges[symbol + 1].first) ++symbol;
    symbols[length] = symbol;
  }
  return symbols;
}();

inline int distance_symbol(unsigned distance) {
  const unsigned extra_bits = highest_bit((distance - 1) | 2) - 1;
  return kFirstDistance + static_cast<int>(2 * extra_bits + ((distance - 1) >> extra_bits));
}

// How often each symbol occurs in some tokens, and how many bytes those stand for.
struct Histogram {
  Histogram() = default;
  Histogram(const Token* first, const Token* last) {
    // Literals and matches alternate unpredictably, so this selects and does not branch.
    for (; first != last; ++first) {
      const unsigned is_match = first->is_literal() ? 0 : 1;
      ++counts[kLengthSymbols[first->length] | (first->distance & (is_match - 1))];
      counts[distance_symbol(first->distance | (is_match ^ 1))] += is_match;
      bytes += first->length;
    }
  }

  Histogram& operator+=(const Histogram& other) {
    for (int symbol = 0; symbol < kSymbols; ++symbol) counts[symbol] += other.counts[symbol];
    bytes += other.bytes;
    return *this;
  }

  PerSymbol<std::uint32_t> counts{};
  int bytes = 0;
};

}  // namespace fewhue::deflate
