#include "formats/png_chunks.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/util.hpp"
#include "formats/checksums.hpp"

namespace fewhue {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
constexpr std::int64_t kLargestNumber = 0x7FFFFFFF, kMostPixels = std::int64_t{1} << 40;
constexpr std::array<std::string_view, 4> kOurOwn = {"tRNS", "acTL", "fcTL", "fdAT"};
// All other chunks either must or may come before the palette.
constexpr std::array<std::string_view, 2> kAfterPalette = {"bKGD", "hIST"};

void check(const PngChunk& chunk) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_letter = [&](char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); };
  const std::string& type = chunk.type;
  if (type.size() != 4 || !std::all_of(type.begin(), type.end(), is_letter) || is_lower(type[2])) {
    reject("a PNG chunk's type must be four letters, of which the third is a capital");
  }
  if (!is_lower(type[0]) || contains(kOurOwn, type)) {
    reject("chunk " + type + " describes the pixels, so only the encoder may write it");
  }
  if (chunk.data.size() > kLargestNumber) reject("chunk " + type + " has 2 GiB of data or more");
}

void append_palette(Bytes& out, const Palette& palette) {
  Bytes colors, alphas;
  for (const Color c : palette) {
    colors.insert(colors.end(), {c.r, c.g, c.b});
    alphas.push_back(c.a);
  }
  while (!alphas.empty() && alphas.back() == 255) alphas.pop_back();
  if (!colors.empty()) append_png_chunk(out, "PLTE", colors);
  if (!alphas.empty()) append_png_chunk(out, "tRNS", alphas);
}

void append_key(Bytes& out, const PngLayout& layout) {
  if (!layout.key) return;
  Bytes samples = {0, layout.key->r, 0, layout.key->g, 0, layout.key->b};
  samples.resize(2 * static_cast<std::size_t>(layout.channels()));
  append_png_chunk(out, "tRNS", samples);
}

}  // namespace

int PngLayout::channels() const {
  switch (type) {
    case PngColorType::grey_alpha: return 2;
    case PngColorType::rgb: return 3;
    case PngColorType::rgba: return 4;
    default: return 1;
  }
}

void check_png_size(std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < 1 || std::max(width, height) > kLargestNumber ||
      width * height > kMostPixels) {
    reject("a PNG has from 1 to 2147483647 pixels a side and at most 2^40 in all, not " +
           std::to_string(width) + "x" + std::to_string(height));
  }
}

void append_png_chunk(Bytes& out, std::string_view type, const Bytes& data) {
  append_big_endian(out, data.size());
  const std::size_t start = out.size();
  out.insert(out.end(), type.begin(), type.end());
  out.insert(out.end(), data.begin(), data.end());
  append_big_endian(out, crc32_of(&out[start], out.size() - start));
}

void insert_png_chunks(Bytes& file, const std::vector<PngChunk>& chunks) {
  constexpr std::size_t kHeaderEnd = kSignature.size() + kPngChunkOverhead + 13;
  if (!starts_with(file, kSignature) || !starts_with(file, "IHDR", kSignature.size() + 4) ||
      file.size() < kHeaderEnd)
    reject("the file must start with the header of a PNG or GIF");
  Bytes framed;
  for (const PngChunk& chunk : chunks) {
    check(chunk);
    append_png_chunk(framed, chunk.type, chunk.data);
  }
  file.insert(file.begin() + kHeaderEnd, framed.begin(), framed.end());
}

Bytes png_head(const PngLayout& layout, const Palette& palette,
               const std::vector<PngChunk>& chunks) {
  check_png_size(layout.width, layout.height);
  for (const PngChunk& chunk : chunks) check(chunk);
  Bytes out = bytes_of(kSignature), header;
  append_big_endian(header, layout.width);
  append_big_endian(header, layout.height);
  append_big_endian(header, layout.depth, 1);
  append_big_endian(header, static_cast<int>(layout.type), 1);
  append_big_endian(header, 0, 3);  // the only compression and filters, and no interlacing
  append_png_chunk(out, "IHDR", header);
  for (const bool after_palette : {false, true}) {
    if (after_palette) {
      append_palette(out, palette);
      append_key(out, layout);
    }
    for (const auto& [type, data] : chunks) {
      if (contains(kAfterPalette, type) == after_palette) append_png_chunk(out, type, data);
    }
  }
  return out;
}

}  // namespace fewhue
