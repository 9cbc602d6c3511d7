// The public operations that turn a palette and indices into a file, or into pixels.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "base/util.hpp"
#include "formats/gif_format.hpp"
#include "formats/png.hpp"
#include "map/mapping.hpp"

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

}  // namespace

std::vector<std::uint8_t> encode_png(const Palette& palette, const std::uint8_t* indices,
                                     std::int64_t width, std::int64_t height,
                                     const PngOptions& options) {
  check_png_size(width, height);
  if (options.effort != Effort::normal && options.effort != Effort::best)
    reject("effort must be normal or best");
  if (options.threads < 0) reject("threads must not be negative");
  Options running;
  running.threads = options.threads;
  running.progress = options.progress;
  Job job(running);
  job.begin_stage(0.01);
  check_indices(palette, indices, width, height, job);
  job.begin_stage(1);
  Bytes file = indexed_png(palette, indices, width, height, options.chunks, options.effort, job);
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
  Bytes file;
  write_gif_header(file, frame.rect, frame, std::nullopt);
  write_gif_frame(file, frame, frame.palette);
  file.push_back(kGifTrailer);
  return file;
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

}  // namespace fewhue
