// The public operations that turn a palette and indices into a file, or into pixels.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "base/util.hpp"
#include "formats/display.hpp"
#include "formats/gif_format.hpp"
#include "formats/png.hpp"
#include "formats/tags.hpp"
#include "map/alpha.hpp"
#include "map/mapping.hpp"
#include "map/remap.hpp"
#include "palette/order.hpp"

namespace fewhue {
namespace {

void check_indices(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                   std::int64_t height, Job& job) {
  check_palette_size(palette);
  if (indices == nullptr) reject("indices are null");
  RangeQueue(width * height, job).drain(kRun, [&](std::int64_t start, int count) {
    const std::uint8_t* run = indices + start;
    std::uint8_t largest = 0;
    for (int i = 0; i < count; ++i) largest = std::max(largest, run[i]);
    if (largest < palette.size()) return;
    const std::int64_t at = std::find(run, run + count, largest) - indices;
    reject("palette has " + std::to_string(palette.size()) + " entries, but row " +
           std::to_string(at / width) + ", column " + std::to_string(at % width) + " holds index " +
           std::to_string(largest));
  });
}

IndexRows checked_rows(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                       std::int64_t height, int bits) {
  check_png_size(width, height);
  const Options defaults;
  Job job(defaults);
  check_indices(palette, indices, width, height, job);
  int least = 1;
  while (count_of(palette) > 1 << least) least *= 2;
  if (bits != 0 && bits != 1 && bits != 2 && bits != 4 && bits != 8)
    reject("bits must be 1, 2, 4 or 8 for each pixel, not " + std::to_string(bits));
  if (bits != 0 && bits < least) {
    reject("a palette of " + std::to_string(palette.size()) + " entries needs " +
           std::to_string(least) + " bits for each pixel, not " + std::to_string(bits) +
           (has_clear_entry(palette)
                ? "; one entry is for clear pixels, which a background would fill"
                : ""));
  }
  return {indices, width, height, std::max(bits, least)};
}

// The entries that pixels use, which must be opaque.
Palette opaque_in_use(const Palette& palette, const IndexRows& rows, const std::string& format) {
  const auto counts = count_indices(rows.indices, rows.width * rows.height, count_of(palette));
  Palette used;
  for (int i = 0; i < count_of(palette); ++i) {
    if (counts[i] > 0 && !contains(used, palette[i])) used.push_back(palette[i]);
  }
  if (any_of(used, [](Color c) { return c.a != 255; }))
    reject(format + " cannot hold transparent pixels; give a background, or write a PNG or WebP");
  return used;
}

// Pillow takes a BMP in which entry i is grey level i for 8-bit grey, whatever its bits.
bool counts_up_in_grey(const Palette& palette) {
  for (int i = 0; i < count_of(palette); ++i) {
    if (palette[i].r != i || palette[i].g != i || palette[i].b != i) return false;
  }
  return true;
}

Options checked_running(const PngOptions& options, std::int64_t width, std::int64_t height) {
  check_png_size(width, height);
  if (options.effort != Effort::normal && options.effort != Effort::best)
    reject("effort must be normal or best");
  if (options.threads < 0) reject("threads must not be negative");
  Options running;
  running.threads = options.threads;
  running.progress = options.progress;
  return running;
}

}  // namespace

std::vector<std::uint8_t> encode_png(const Palette& palette, const std::uint8_t* indices,
                                     std::int64_t width, std::int64_t height,
                                     const PngOptions& options) {
  const Options running = checked_running(options, width, height);
  Job job(running);
  job.begin_stage(0.01);
  check_indices(palette, indices, width, height, job);
  job.begin_stage(1);
  Bytes file = indexed_png(palette, indices, width, height,
                           png_chunks(options.tags, options.chunks), options.effort, job);
  job.finish();
  return file;
}

std::vector<std::uint8_t> encode_grey_png(const std::uint8_t* levels, std::int64_t width,
                                          std::int64_t height, const PngOptions& options,
                                          int least_bits) {
  if (!contains(std::array{1, 2, 4, 8}, least_bits)) reject("least_bits must be 1, 2, 4 or 8");
  const Options running = checked_running(options, width, height);
  Job job(running);
  job.begin_stage(0.1);
  const Image image({levels, width, height, Channels::grey}, job);
  PngLayout layout = least_layout(image, false, job);
  layout.depth = std::max(layout.depth, least_bits);
  DirectPng png(image, layout, png_chunks(options.tags, options.chunks), options.effort, job);
  job.begin_stage(1);
  Bytes file = png.encode(job);
  job.finish();
  return file;
}

std::vector<std::uint8_t> encode_gif(const Palette& palette, const std::uint8_t* indices,
                                     std::int64_t width, std::int64_t height) {
  check_gif_size(width, height);
  const Options defaults;
  Job job(defaults);
  check_indices(palette, indices, width, height, job);

  GifFrame frame;
  frame.rect = {0, 0, width, height};
  std::array<std::uint8_t, kMaxColors> written{};
  for (int i = 0; i < count_of(palette); ++i) {
    const Color c = palette[i];
    frame.palette.push_back(pack(c.r, c.g, c.b, 255));
    written[i] = static_cast<std::uint8_t>(i);
    if (c.a >= kAlphaCut) continue;
    frame.transparent = written[i] = frame.transparent.value_or(written[i]);
  }
  frame.indices.assign(indices, indices + width * height);
  if (frame.transparent) {
    for (std::uint8_t& index : frame.indices) index = written[index];
  }
  return still_gif(frame);
}

void expand_indices(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                    std::int64_t height, bool with_alpha, std::uint8_t* pixels) {
  check_png_size(width, height);
  if (pixels == nullptr) reject("pixels are null");
  const Options defaults;
  Job job(defaults);
  check_indices(palette, indices, width, height, job);
  std::array<Color, kMaxColors> entries{};
  std::copy(palette.begin(), palette.end(), entries.begin());
  // Whole entries are the quickest to copy. In RGB, the next pixel overwrites the spare byte.
  const std::int64_t step = with_alpha ? 4 : 3, last = width * height - 1;
  std::int64_t i = 0;
  for (; i + 8 <= last; i += 8) {
    for (std::int64_t k = i; k < i + 8; ++k)
      std::memcpy(pixels + k * step, &entries[indices[k]], 4);
  }
  for (; i <= last; ++i) std::memcpy(pixels + i * step, &entries[indices[i]], step);
}

Result sort_palette(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                    std::int64_t height, PaletteOrder order, std::uint8_t* sorted) {
  checked_rows(palette, indices, width, height, 0);
  const auto counts = count_indices(indices, width * height, count_of(palette));
  Result result;
  std::array<std::uint8_t, kMaxColors> renumbered{};
  for (const int place : sorted_places(palette, counts, order)) {
    renumbered[place] = static_cast<std::uint8_t>(result.palette.size());
    result.palette.push_back(palette[place]);
    result.counts.push_back(counts[place]);
  }
  if (sorted == nullptr) result.indices.resize(static_cast<std::size_t>(width * height));
  std::transform(indices, indices + width * height,
                 sorted != nullptr ? sorted : result.indices.data(),
                 [&](std::uint8_t index) { return renumbered[index]; });
  return result;
}

std::vector<std::uint8_t> pack_indices(const Palette& palette, const std::uint8_t* indices,
                                       std::int64_t width, std::int64_t height, int bits) {
  return packed_rows(checked_rows(palette, indices, width, height, bits));
}

std::vector<std::uint8_t> encode_c_header(const Palette& palette, const std::uint8_t* indices,
                                          std::int64_t width, std::int64_t height,
                                          const std::string& name, int bits) {
  return c_header(checked_rows(palette, indices, width, height, bits), palette, name);
}

std::vector<std::uint8_t> encode_pbm(const Palette& palette, const std::uint8_t* indices,
                                     std::int64_t width, std::int64_t height) {
  const Palette used =
      opaque_in_use(palette, checked_rows(palette, indices, width, height, 0), "PBM");
  if (used.size() > 2)
    reject("PBM holds two colours, not " + std::to_string(used.size()) + "; use the palette bw");
  // A lone colour is black if it is darker than mid grey.
  const Color other = used.size() == 2 ? used[1] : Color{128, 128, 128};
  const Color black = lightness_rank(used[0]) < lightness_rank(other) ? used[0] : other;
  std::array<std::uint8_t, kMaxColors> ink{};
  for (int i = 0; i < count_of(palette); ++i) ink[i] = palette[i] == black ? 1 : 0;
  Bytes inked(static_cast<std::size_t>(width * height));
  std::transform(indices, indices + width * height, inked.begin(),
                 [&](std::uint8_t index) { return ink[index]; });
  return pbm_file({inked.data(), width, height, 1});
}

std::vector<std::uint8_t> encode_bmp(const Palette& palette, const std::uint8_t* indices,
                                     std::int64_t width, std::int64_t height, int bits,
                                     const std::array<double, 2>& dpi) {
  if (bits == 2) reject("BMP holds 1, 4 or 8 bits for each pixel, not 2");
  IndexRows rows = checked_rows(palette, indices, width, height, bits);
  if (any_of(palette, [](Color c) { return c.a != 255; })) opaque_in_use(palette, rows, "BMP");
  if (rows.bits == 2) rows.bits = 4;
  if (bits == 0 && counts_up_in_grey(palette)) rows.bits = 8;
  return bmp_file(rows, palette, dpi);
}

}  // namespace fewhue
