// A PNG's rows, packed and filtered as the compressor asks for them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "formats/png_chunks.hpp"
#include "formats/zlib_stream.hpp"
#include "image/image.hpp"

namespace fewhue {

enum class PngFilter : std::uint8_t { none, left, up, average, paeth };
constexpr int kPngFilters = 5;

// Puts `count` values of `depth` bits into bytes, the first in the high bits, and pads the last.
void pack_bits(const std::uint8_t* values, std::int64_t count, int depth, std::uint8_t* out);

// Rows before any filter. They borrow the pixels, and any thread may read them.
struct PlainRows {
  PlainRows(const std::uint8_t* indices, const PngLayout& indexed_layout);
  PlainRows(const Image& image, const PngLayout& direct_layout);

  PngLayout layout;
  // Reads `count` bytes of row `y`, which begin and end with whole pixels.
  std::function<void(std::int64_t y, std::int64_t from, int count, std::uint8_t* out)> read;
};

// Holds some bytes of a row and of the one above, which is quickest when it moves straight down.
class RowFilter {
 public:
  explicit RowFilter(const PlainRows& rows);

  void move_to(std::int64_t y, std::int64_t from, int count);
  void apply(PngFilter filter, std::uint8_t* out) const;
  bool repeats_row_above() const { return row_ == above_; }

 private:
  void load(std::int64_t y, Bytes& out) const;

  const PlainRows& rows_;
  const int step_;  // the bytes of a pixel
  std::int64_t y_ = 0, from_ = 0;
  int count_ = 0;
  Bytes row_, above_;  // whole pixels, from the one before the first byte's
};

// With a filter for each row, which are borrowed too.
ByteSource filtered_rows(const PlainRows& rows, const std::vector<PngFilter>& filters);

// With one for all. Indices seldom gain from any, as they are not magnitudes.
ByteSource indexed_rows(const std::uint8_t* indices, const PngLayout& layout);
ByteSource direct_rows(const Image& image, const PngLayout& layout, PngFilter filter);

}  // namespace fewhue
