// The chunks of a PNG file, and their order.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/bytes.hpp"

namespace fewhue {

enum class PngColorType { grey = 0, rgb = 2, indexed = 3, grey_alpha = 4, rgba = 6 };

struct PngLayout {
  std::int64_t width, height;
  PngColorType type;
  int depth;
  std::optional<Color> key = std::nullopt;  // the clear pixels, in 8-bit grey or RGB

  int channels() const;
  // Without the byte that names the filter.
  std::int64_t row_bytes() const { return (width * channels() * depth + 7) / 8; }
};

constexpr int kPngChunkOverhead = 12;

// Refuses a size that the format cannot hold.
void check_png_size(std::int64_t width, std::int64_t height);

void append_png_chunk(Bytes& out, std::string_view type, const Bytes& data);

// Puts chunks after a file's header.
void insert_png_chunks(Bytes& file, const std::vector<PngChunk>& chunks);

// Everything before the pixels. Refuses chunks that are not the caller's to give.
Bytes png_head(const PngLayout& layout, const Palette& palette,
               const std::vector<PngChunk>& chunks);

}  // namespace fewhue
