// The checksums of PNG chunks and of zlib streams.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fewhue {

std::uint32_t crc32_of(const std::uint8_t* data, std::size_t size);

// Adler-32 of some bytes, in a form that lets parts be summed apart and then joined.
class Adler32 {
 public:
  Adler32() = default;
  Adler32(const std::uint8_t* data, std::size_t size);

  void append(const Adler32& next);
  std::uint32_t value() const;

 private:
  // Modulo the prime: the number of bytes, their sum, and the sum of their running sums.
  std::uint64_t size_ = 0, sum_ = 0, sum_of_sums_ = 0;
};

}  // namespace fewhue
