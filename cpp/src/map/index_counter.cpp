#include "map/index_counter.hpp"

#include <cstring>

#include "simd/kernels.hpp"

namespace fewhue {

void IndexCounter::add(const std::uint8_t* indices, int count) {
  const MappingKernels& k = kernels().mapping;
  if (entries_ <= 2 * k.lanes) return k.count_few(indices, count, entries_, tables_[0].data());
  int i = 0;
  for (; i + 16 <= count; i += 16) {
    std::uint64_t words[2];
    std::memcpy(words, indices + i, sizeof words);
    if (words[0] == words[1] && words[0] == indices[i] * 0x0101010101010101U) {
      tables_[0][indices[i]] += 16;
      continue;
    }
    for (const std::uint64_t word : words) {
      for (int j = 0; j < kTables; ++j) ++tables_[j][word >> 8 * j & 255];
    }
  }
  for (; i < count; ++i) ++tables_[0][indices[i]];
}

void IndexCounter::add_to(std::vector<std::int64_t>& counts) const {
  for (const auto& table : tables_) {
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += table[i];
  }
}

}  // namespace fewhue
