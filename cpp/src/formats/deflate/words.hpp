// Looking for matches eight bytes at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "formats/bytes.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

constexpr int kWord = 8;
constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15U;

// Of the first `key` bytes: the multiplier's low zeros push the others out.
inline std::size_t hash_of(std::uint64_t word, int key, int bits) {
  return static_cast<std::size_t>(word * (kMixer << (64 - 8 * key)) >> (64 - bits));
}

// Takes one more word into a long key.
inline std::uint64_t fold(std::uint64_t folded, std::uint64_t word) {
  return (folded << 13 | folded >> 51) + word;
}

// Always within the window, and within the data if `entry` is an earlier position or 0.
inline std::uint16_t distance_to(std::uint16_t entry, unsigned at) {
  return static_cast<std::uint16_t>((at - 1 - entry) % kWindow + 1);
}

inline int match_end(const std::uint8_t* data, int at, int distance, int limit) {
  for (; at < limit; at += kWord) {
    const std::uint64_t difference = load_word(data + at) ^ load_word(data + at - distance);
    if (difference != 0) return std::min(at + static_cast<int>(lowest_bit(difference) / 8), limit);
  }
  return limit;
}

}  // namespace fewhue::deflate
