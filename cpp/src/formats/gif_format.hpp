// The blocks of a GIF89a file.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/color.hpp"
#include "base/rect.hpp"
#include "formats/bytes.hpp"
#include "formats/lzw.hpp"

namespace fewhue {

struct GifFrame {
  Rect rect;
  Bytes indices;
  StringLengths strings;  // may be empty
  Colors palette;
  std::optional<std::uint8_t> transparent;
  int centiseconds = 0;
  bool wipe_after = false;  // disposal 2, not 1

  // Has the frame wiped after its time, its rectangle enlarged with transparent pixels to take in
  // `more`. A frame of 256 colours gives up its rarest for that.
  void wipe_with(const Rect& more);
  // Keeps only `part` of the rectangle.
  void crop(const Rect& part);
  void drop_unused_entries();
  // The same with the start of `table` for its palette, if that has every colour in use.
  std::optional<GifFrame> in_table(const Colors& table) const;
};

// That of the first entry that is kClear.
std::optional<std::uint8_t> transparent_index(const Colors& palette);

void check_gif_size(std::int64_t width, std::int64_t height);

void write_gif_header(Bytes& out, const Rect& screen, const Colors& global_palette,
                      std::optional<std::uint8_t> background, std::optional<int> loop);
// A frame whose palette is the start of the global one has no table of its own.
void write_gif_frame(Bytes& out, const GifFrame& frame, const Colors& global_palette);
constexpr std::uint8_t kGifTrailer = 0x3B;

// Pieces of at most 255 bytes, each after its length, and a terminator.
void append_gif_sub_blocks(Bytes& out, const Bytes& data);
// Puts extension blocks after the global table, and after the loop count, which must come first.
void insert_gif_blocks(Bytes& file, const Bytes& blocks);

Bytes still_gif(const GifFrame& frame);

}  // namespace fewhue
