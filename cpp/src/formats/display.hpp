// Uncompressed forms that displays and their drivers take. Every index fits in `bits`.
#pragma once

#include <fewhue/fewhue.hpp>

#include <array>
#include <string>

#include "formats/bytes.hpp"

namespace fewhue {

struct IndexRows {
  const std::uint8_t* indices;
  std::int64_t width, height;
  int bits;  // 1, 2, 4 or 8

  std::int64_t row_bytes() const { return (width * bits + 7) / 8; }
};

Bytes packed_rows(const IndexRows& rows);
Bytes c_header(const IndexRows& rows, const Palette& palette, const std::string& name);
// Index 1 is black.
Bytes pbm_file(const IndexRows& rows);
Bytes bmp_file(const IndexRows& rows, const Palette& palette, const std::array<double, 2>& dpi);

}  // namespace fewhue
