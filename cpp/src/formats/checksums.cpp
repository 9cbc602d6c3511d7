#include "formats/checksums.hpp"

#include <algorithm>
#include <array>

#include "formats/bytes.hpp"

namespace fewhue {
namespace {

constexpr std::uint32_t kCrcPolynomial = 0xEDB88320U;
constexpr std::uint64_t kAdlerPrime = 65521;
// Columns that are summed side by side, in a loop that compilers turn into vector code.
constexpr std::size_t kAdlerColumns = 32;
// Rows between reductions. Above 5,803 a column's sum of sums would overflow.
constexpr std::size_t kAdlerRows = 4096;

// Table n holds the effect of a byte that n more bytes follow, so a word takes one step.
constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * kCrcPolynomial;
      table[byte] = crc;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32_of(const std::uint8_t* data, std::size_t size) {
  std::uint32_t crc = ~0U;
  for (; size >= 8; data += 8, size -= 8) {
    const std::uint64_t word = load_word(data) ^ crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kCrcTables[7 - i][word >> (8 * i) & 255];
  }
  for (; size > 0; ++data, --size) crc = crc >> 8 ^ kCrcTables[0][(crc ^ *data) & 255];
  return ~crc;
}

Adler32::Adler32(const std::uint8_t* data, std::size_t size) : size_(size % kAdlerPrime) {
  while (size >= kAdlerColumns) {
    const std::size_t rows = std::min(size / kAdlerColumns, kAdlerRows);
    std::array<std::uint32_t, kAdlerColumns> sums{}, sums_of_sums{};
    for (std::size_t row = 0; row < rows; ++row, data += kAdlerColumns) {
      for (std::size_t x = 0; x < kAdlerColumns; ++x) sums_of_sums[x] += sums[x] += data[x];
    }
    size -= rows * kAdlerColumns;
    sum_of_sums_ += sum_ * rows * kAdlerColumns;
    for (std::uint64_t x = 0; x < kAdlerColumns; ++x) {
      sum_of_sums_ += std::uint64_t{sums_of_sums[x]} * kAdlerColumns - x * sums[x];
      sum_ += sums[x];
    }
    sum_ %= kAdlerPrime;
    sum_of_sums_ %= kAdlerPrime;
  }
  for (; size > 0; ++data, --size) sum_of_sums_ += sum_ += *data;
  sum_ %= kAdlerPrime;
  sum_of_sums_ %= kAdlerPrime;
}

void Adler32::append(const Adler32& next) {
  sum_of_sums_ = (sum_of_sums_ + sum_ * next.size_ + next.sum_of_sums_) % kAdlerPrime;
  sum_ = (sum_ + next.sum_) % kAdlerPrime;
  size_ = (size_ + next.size_) % kAdlerPrime;
}

std::uint32_t Adler32::value() const {
  // The definition starts the sum at 1, which adds 1 to every running sum.
  return static_cast<std::uint32_t>((sum_of_sums_ + size_) % kAdlerPrime << 16 |
                                    (sum_ + 1) % kAdlerPrime);
}

}  // namespace fewhue
