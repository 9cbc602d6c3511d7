#pragma once

#include <cstdint>
#include <vector>

namespace fewhue {

// The length of each string in turn, where a search has chosen them.
using StringLengths = std::vector<std::uint16_t>;
constexpr std::uint16_t kClearDictionary = 0;
// Between two clear codes. stb_image goes on adding to a full dictionary, and fails at 8192
// entries.
constexpr int kMostStrings = 8192 - (256 + 2);

constexpr int lzw_symbol_bits(int colors) {
  int bits = 2;
  while (1 << bits < colors) ++bits;
  return bits;
}

// GIF's LZW code stream for symbols of `bits` bits; there must be one. Runs of `common` are fast.
// Without `lengths`, each string is the longest, and a full dictionary is cleared. With them, it
// is cleared where they say, and after kMostStrings in any case.
std::vector<std::uint8_t> lzw_compress(const std::vector<std::uint8_t>& symbols, int bits,
                                       std::uint8_t common, const StringLengths& lengths = {});

}  // namespace fewhue
