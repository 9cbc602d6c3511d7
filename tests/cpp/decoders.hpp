// Reads our files with zlib and libpng, and aborts at their first complaint.
#pragma once

#include <png.h>
#include <zlib.h>

#include <cstring>
#include <string>
#include <vector>

#include "promises.hpp"

using FileBytes = std::vector<std::uint8_t>;

// The stream must end with its last byte, and hold `size` bytes.
inline FileBytes inflated(const FileBytes& stream, std::size_t size) {
  FileBytes out(size + 1);
  uLongf written = out.size();
  uLong used = stream.size();
  REQUIRE(uncompress2(out.data(), &written, stream.data(), &used) == Z_OK);
  REQUIRE(used == stream.size() && written == size);
  out.pop_back();
  return out;
}

inline std::uint32_t number_at(const FileBytes& bytes, std::size_t at, int size = 4) {
  std::uint32_t number = 0;
  while (size-- > 0) number = number << 8 | bytes.at(at++);
  return number;
}

inline std::vector<fewhue::PngChunk> chunks_of(const FileBytes& file) {
  std::vector<fewhue::PngChunk> chunks;
  for (std::size_t at = 8; at < file.size();) {
    const std::uint32_t size = number_at(file, at), sum = number_at(file, at + 8 + size);
    const std::uint8_t* type = &file[at + 4];
    REQUIRE(sum == crc32(0, type, size + 4));
    chunks.push_back({{type, type + 4}, {type + 4, type + 4 + size}});
    at += size + 12;
  }
  return chunks;
}

inline std::string types_of(const FileBytes& file) {
  std::string types;
  for (const fewhue::PngChunk& chunk : chunks_of(file)) types += chunk.type + " ";
  return types;
}

struct Decoded {
  int width, height, depth, color_type;
  Pixels pixels;
};

inline Decoded decode_png(const FileBytes& file) {
  const auto complain = [](png_structp, const char* message) { fail(message, __FILE__, __LINE__); };
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, complain, complain);
  png_infop info = png_create_info_struct(png);
  std::pair<const std::uint8_t*, std::size_t> left = {file.data(), file.size()};
  png_set_read_fn(png, &left, [](png_structp reader, png_bytep out, std::size_t size) {
    auto& [next, count] = *static_cast<decltype(left)*>(png_get_io_ptr(reader));
    REQUIRE(size <= count);
    std::memcpy(out, next, size);
    next += size, count -= size;
  });
  png_read_info(png, info);
  Decoded decoded = {static_cast<int>(png_get_image_width(png, info)),
                     static_cast<int>(png_get_image_height(png, info)),
                     png_get_bit_depth(png, info),
                     png_get_color_type(png, info),
                     {}};
  const std::size_t packed = (png_get_rowbytes(png, info) + 1) * decoded.height;
  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
  decoded.pixels.resize(decoded.width * decoded.height);
  for (int y = 0; y < decoded.height; ++y) {
    png_read_row(png, reinterpret_cast<png_bytep>(&decoded.pixels[y * decoded.width]), nullptr);
  }
  png_read_end(png, info);
  png_destroy_read_struct(&png, &info, nullptr);
  REQUIRE(left.second == 0);

  FileBytes stream;
  for (const auto& [type, data] : chunks_of(file)) {
    if (type == "IDAT") stream.insert(stream.end(), data.begin(), data.end());
  }
  inflated(stream, packed);
  return decoded;
}

inline Pixels looked_up(const fewhue::Palette& palette, const FileBytes& indices) {
  Pixels pixels;
  for (const std::uint8_t index : indices) pixels.push_back(palette.at(index));
  return pixels;
}
