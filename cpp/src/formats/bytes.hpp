// Bytes and words, in the same order on every machine.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

namespace fewhue {

using Bytes = std::vector<std::uint8_t>;

inline std::uint64_t as_little_endian(std::uint64_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  return __builtin_bswap64(word);
#else
  return word;
#endif
}

// Eight bytes, the first in the low bits.
inline std::uint64_t load_word(const std::uint8_t* from) {
  std::uint64_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return as_little_endian(word);
}

inline void store_word(std::uint8_t* to, std::uint64_t word) {
  word = as_little_endian(word);
  std::memcpy(to, &word, sizeof word);
}

// The position of the lowest set bit; there must be one.
inline unsigned lowest_bit(std::uint64_t word) {
#if defined(_MSC_VER)
  unsigned long position = 0;
  if (_BitScanForward(&position, static_cast<unsigned long>(word))) return position;
  _BitScanForward(&position, static_cast<unsigned long>(word >> 32));
  return position + 32;
#else
  return static_cast<unsigned>(__builtin_ctzll(word));
#endif
}

// The position of the highest set bit; there must be one.
inline unsigned highest_bit(std::uint32_t word) {
#if defined(_MSC_VER)
  unsigned long position = 0;
  _BitScanReverse(&position, word);
  return position;
#else
  return 31U ^ static_cast<unsigned>(__builtin_clz(word));
#endif
}

inline std::int64_t size_of(const Bytes& bytes) { return static_cast<std::int64_t>(bytes.size()); }

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

inline void append_text(Bytes& out, std::string_view text) {
  out.insert(out.end(), text.begin(), text.end());
}

inline bool starts_with(const Bytes& bytes, std::string_view text, std::size_t from = 0) {
  return bytes.size() >= from + text.size() &&
         std::memcmp(bytes.data() + from, text.data(), text.size()) == 0;
}

inline void append_big_endian(Bytes& out, std::uint64_t value, int bytes = 4) {
  while (bytes-- > 0) out.push_back(static_cast<std::uint8_t>(value >> (8 * bytes)));
}

}  // namespace fewhue
