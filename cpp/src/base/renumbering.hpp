#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "base/color.hpp"

namespace fewhue {

// The new index of each entry.
using Renumbering = std::array<std::uint8_t, kMaxColors>;

inline void renumber_indices(std::uint8_t* indices, std::int64_t size, const Renumbering& numbers) {
  constexpr int kGroup = 16;
  constexpr std::uint64_t kEachByte = 0x0101010101010101U;
  const Renumbering table = numbers;  // a copy cannot alias the indices
  std::uint8_t* const end = indices + size;
  for (; end - indices >= kGroup; indices += kGroup) {
    std::uint64_t words[2];
    std::memcpy(words, indices, sizeof words);
    if (words[0] == words[1] && words[0] == *indices * kEachByte) {
      std::fill_n(indices, kGroup, table[*indices]);
    } else {
      for (int i = 0; i < kGroup; ++i) indices[i] = table[indices[i]];
    }
  }
  for (; indices != end; ++indices) *indices = table[*indices];
}

}  // namespace fewhue
