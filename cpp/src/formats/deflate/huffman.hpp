// Prefix codes, and the entropy that predicts their size.
#pragma once

#include <array>
#include <cstdint>

#include "formats/bytes.hpp"

namespace fewhue::deflate {

// Fills `lengths` with those of a complete code of at most `longest` bits, for up to 288 symbols.
// Unused symbols get 0, unless fewer than two are used: some decoders refuse such a code.
void huffman_lengths(const std::uint32_t* counts, int symbols, int longest, std::uint8_t* lengths);

// The canonical code words of these lengths, bit-reversed as the stream wants them.
void huffman_words(const std::uint8_t* lengths, int symbols, std::uint16_t* words);

// Logarithms are integers, so that every machine takes the same decisions.
constexpr int kLogFractionBits = 12;

// log2(1 + i / 256), found a bit at a time by squaring.
inline constexpr auto kLogFractions = [] {
  std::array<std::uint16_t, 257> logs{};
  for (std::uint64_t i = 0; i < 256; ++i) {
    std::uint64_t x = (256 + i) << 22;
    for (int bit = 0; bit < kLogFractionBits; ++bit) {
      x = x * x >> 30;
      logs[i] = static_cast<std::uint16_t>(logs[i] << 1 | x >> 31);
      x >>= x >> 31;
    }
  }
  logs[256] = 1 << kLogFractionBits;
  return logs;
}();

// Takes 0 for 1.
inline int fixed_log2(std::uint32_t n) {
  const unsigned whole = highest_bit(n | 1);
  const std::uint32_t scaled = n << (31 - whole);
  const int low = kLogFractions[scaled >> 23 & 255], high = kLogFractions[(scaled >> 23 & 255) + 1];
  const auto between = static_cast<int>(scaled >> 15 & 255);
  return static_cast<int>(whole << kLogFractionBits) + low + ((high - low) * between >> 8);
}

// About the bits that a Huffman code spends on these symbols.
std::int64_t entropy_bits(const std::uint32_t* counts, int symbols);

}  // namespace fewhue::deflate
