// What the core's hash tables share. Each has 2^bits slots and decides for itself what they hold.
#pragma once

#include <cassert>
#include <cstdint>

namespace fewhue {

// Fibonacci hashing: the top bits of a product with 2^32 over the golden ratio.
constexpr std::uint32_t home_slot(std::uint32_t key, int bits) {
  assert(bits >= 1 && bits <= 31);
  return key * 0x9E3779B1U >> (32 - bits);
}

// Linear probing. `ends_search(slot)` tells whether a slot is vacant or holds the key, and the
// table must have a vacant slot.
template <class Predicate>
std::uint32_t find_slot(std::uint32_t key, int bits, Predicate ends_search) {
  std::uint32_t slot = home_slot(key, bits);
  while (!ends_search(slot)) slot = (slot + 1) & ((1U << bits) - 1);
  return slot;
}

}  // namespace fewhue
