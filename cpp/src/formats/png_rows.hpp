// A PNG's rows, packed and filtered as the compressor asks for them.
#pragma once

#include <cstdint>

#include "formats/png_chunks.hpp"
#include "formats/zlib_stream.hpp"
#include "image/image.hpp"

namespace fewhue {

// The format's five filters, and a choice among them for each row.
enum class PngFilter { none, left, up, average, paeth, adaptive };

// Puts `count` values of `depth` bits into bytes, the first in the high bits, and pads the last.
void pack_bits(const std::uint8_t* values, std::int64_t count, int depth, std::uint8_t* out);

// Both borrow the pixels. Indices are not filtered, as they are not magnitudes.
ByteSource indexed_rows(const std::uint8_t* indices, const PngLayout& layout);
ByteSource direct_rows(const Image& image, const PngLayout& layout, PngFilter filter);

}  // namespace fewhue
