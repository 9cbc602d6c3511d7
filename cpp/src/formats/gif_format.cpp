#include "formats/gif_format.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <string>
#include <string_view>
#include <utility>

#include "base/renumbering.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr std::string_view kVersion = "GIF89a", kLoopBlock = "!\xff\x0bNETSCAPE2.0";

void put(Bytes& out, std::initializer_list<int> bytes) {
  for (const int byte : bytes) out.push_back(static_cast<std::uint8_t>(byte));
}

void put_words(Bytes& out, std::initializer_list<std::int64_t> words) {
  for (const std::int64_t word : words)
    put(out, {static_cast<int>(word & 255), static_cast<int>(word >> 8)});
}

int table_bits(const Colors& palette) {
  int bits = 1;
  while (1 << bits < count_of(palette)) ++bits;
  return bits;
}

void put_table(Bytes& out, Colors palette) {
  palette.resize(std::size_t{1} << table_bits(palette));
  // Pillow takes a table of 0, 1, 2... for a grey image, and then fails on the frames after it.
  if (palette[0] == kClear && palette[1] == pack(1, 1, 1, 255)) palette[0] = pack(0, 0, 1, 0);
  for (const Rgba color : palette)
    put(out, {channel(color, 0), channel(color, 1), channel(color, 2)});
}

// Moves the pixels of the rarest entry to the entry nearest to it, and returns the freed index.
std::uint8_t free_an_index(Bytes& indices, const Colors& palette) {
  std::vector<std::int64_t> counts(palette.size());
  for (const std::uint8_t index : indices) ++counts[index];
  const auto rarest =
      static_cast<std::uint8_t>(std::min_element(counts.begin(), counts.end()) - counts.begin());
  std::vector<int> distances;
  for (const Rgba color : palette) distances.push_back(squared_distance(color, palette[rarest]));
  distances[rarest] = INT32_MAX;
  const auto nearest = static_cast<std::uint8_t>(
      std::min_element(distances.begin(), distances.end()) - distances.begin());
  std::replace(indices.begin(), indices.end(), rarest, nearest);
  return rarest;
}

std::array<bool, kMaxColors> entries_in_use(const GifFrame& frame) {
  std::array<bool, kMaxColors> used{};
  for (const std::uint8_t index : frame.indices) used[index] = true;
  if (frame.transparent) used[*frame.transparent] = true;
  return used;
}

void renumber(GifFrame& frame, const Renumbering& numbers, const Colors& palette) {
  renumber_indices(frame.indices.data(), size_of(frame.indices), numbers);
  if (frame.transparent) frame.transparent = numbers[*frame.transparent];
  frame.palette = palette;
}

}  // namespace

void GifFrame::wipe_with(const Rect& more) {
  wipe_after = true;
  // Even at the same size: some players wipe a frame without a transparent index to a colour.
  if (!transparent) transparent = free_an_index(indices, palette);
  Rect larger = rect;
  larger.include(more);
  Bytes grown(static_cast<std::size_t>(larger.width() * larger.height()), *transparent);
  for (std::int64_t y = rect.top; y < rect.bottom; ++y) {
    std::copy_n(&indices[(y - rect.top) * rect.width()], rect.width(),
                &grown[(y - larger.top) * larger.width() + rect.left - larger.left]);
  }
  if (grown.size() != indices.size()) strings.clear();
  rect = larger;
  indices = std::move(grown);
}

void GifFrame::crop(const Rect& part) {
  Bytes kept;
  for (std::int64_t y = part.top; y < part.bottom; ++y) {
    const std::uint8_t* row = &indices[(y - rect.top) * rect.width() + part.left - rect.left];
    kept.insert(kept.end(), row, row + part.width());
  }
  rect = part;
  indices = std::move(kept);
  strings.clear();
}

void GifFrame::drop_unused_entries() {
  const std::array<bool, kMaxColors> used = entries_in_use(*this);
  Renumbering numbers{};
  Colors fewer;
  for (int i = 0; i < count_of(palette); ++i) {
    numbers[i] = static_cast<std::uint8_t>(fewer.size());
    if (used[i]) fewer.push_back(palette[i]);
  }
  if (table_bits(fewer) != table_bits(palette)) renumber(*this, numbers, fewer);
}

std::optional<GifFrame> GifFrame::in_table(const Colors& table) const {
  const std::array<bool, kMaxColors> used = entries_in_use(*this);
  Renumbering numbers{};
  auto last = table.begin();
  for (int i = 0; i < count_of(palette); ++i) {
    if (!used[i]) continue;
    const auto entry =
        std::find(table.begin(), table.end(), i == transparent ? kClear : palette[i]);
    if (entry == table.end()) return std::nullopt;
    numbers[i] = static_cast<std::uint8_t>(entry - table.begin());
    last = std::max(last, entry);
  }
  GifFrame other = *this;
  renumber(other, numbers, {table.begin(), last + 1});
  return other;
}

std::optional<std::uint8_t> transparent_index(const Colors& palette) {
  const auto clear = std::find(palette.begin(), palette.end(), kClear);
  if (clear == palette.end()) return std::nullopt;
  return static_cast<std::uint8_t>(clear - palette.begin());
}

void check_gif_size(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t kLargestSide = 65535;
  if (std::min(width, height) >= 1 && std::max(width, height) <= kLargestSide) return;
  reject("a GIF has from 1 to 65535 pixels a side, not " + std::to_string(width) + "x" +
         std::to_string(height));
}

void write_gif_header(Bytes& out, const Rect& screen, const Colors& global_palette,
                      std::optional<std::uint8_t> background, std::optional<int> loop) {
  constexpr int kGlobalTableOf8Bits = 0xF0;
  append_text(out, kVersion);
  put_words(out, {screen.width(), screen.height()});
  put(out, {kGlobalTableOf8Bits | (table_bits(global_palette) - 1), background.value_or(0), 0});
  put_table(out, global_palette);
  if (!loop) return;
  append_text(out, kLoopBlock);
  put(out, {3, 1, *loop & 255, *loop >> 8, 0});
}

void write_gif_frame(Bytes& out, const GifFrame& frame, const Colors& global_palette) {
  assert(is_palette(frame.palette));
  assert(static_cast<std::int64_t>(frame.indices.size()) ==
         frame.rect.width() * frame.rect.height());
  constexpr int kLocalTable = 0x80;
  put(out, {0x21, 0xF9, 4, (frame.wipe_after ? 2 : 1) << 2 | (frame.transparent ? 1 : 0)});
  put_words(out, {frame.centiseconds});
  put(out, {frame.transparent.value_or(0), 0, 0x2C});
  put_words(out, {frame.rect.left, frame.rect.top, frame.rect.width(), frame.rect.height()});
  const int bits = table_bits(frame.palette);
  const bool local = std::mismatch(frame.palette.begin(), frame.palette.end(),
                                   global_palette.begin(), global_palette.end())
                         .first != frame.palette.end();
  put(out, {local ? kLocalTable | (bits - 1) : 0});
  if (local) put_table(out, frame.palette);

  const int code_bits = lzw_symbol_bits(count_of(frame.palette));
  put(out, {code_bits});
  append_gif_sub_blocks(
      out, lzw_compress(frame.indices, code_bits, frame.transparent.value_or(0), frame.strings));
}

void append_gif_sub_blocks(Bytes& out, const Bytes& data) {
  for (auto next = data.begin(); next != data.end();) {
    const auto length = static_cast<int>(std::min<std::ptrdiff_t>(255, data.end() - next));
    put(out, {length});
    out.insert(out.end(), next, next + length);
    next += length;
  }
  put(out, {0});
}

void insert_gif_blocks(Bytes& file, const Bytes& blocks) {
  constexpr std::size_t kFlags = 10, kScreenEnd = 13;
  std::size_t at = kScreenEnd;
  if (file.size() > kFlags && file[kFlags] >= 0x80) at += std::size_t{6} << (file[kFlags] & 7);
  if (starts_with(file, kLoopBlock, at)) {
    for (at += kLoopBlock.size(); at < file.size() && file[at] != 0;) at += 1 + file[at];
    ++at;
  }
  if (at > file.size()) reject("the GIF ends within its header");
  if (blocks.empty()) return;
  std::copy(kVersion.begin(), kVersion.end(), file.begin());  // GIF87a has no such blocks.
  file.insert(file.begin() + static_cast<std::ptrdiff_t>(at), blocks.begin(), blocks.end());
}

Bytes still_gif(const GifFrame& frame) {
  Bytes file;
  write_gif_header(file, frame.rect, frame.palette, frame.transparent, std::nullopt);
  write_gif_frame(file, frame, frame.palette);
  file.push_back(kGifTrailer);
  return file;
}

}  // namespace fewhue
