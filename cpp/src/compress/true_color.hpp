// A lossy picture without a palette: its samples, its mending, its mark and its stream.
#pragma once

#include <cstdint>
#include <vector>

#include "compress/own_work.hpp"
#include "formats/png_chunks.hpp"
#include "image/image.hpp"

namespace fewhue {

struct TrueColor {
  PngLayout layout;                      // of 8 bits
  Bytes samples;                         // in packed rows
  std::vector<std::uint16_t> distances;  // for each pixel: how many pixels back its copy comes from
  bool is_marked = false;

  // Borrows the samples.
  Image image(Job& job) const;
  void put(std::int64_t pixel, Rgba color);
};

// Which channel of an Rgba each sample of a file is.
constexpr int channel_of_sample(int sample, int samples) {
  return samples == 2 ? 3 * sample : sample;
}

// Gives each blot the original's pixels.
void mend(TrueColor& picture, const Image& original, double limit, Job& job);

// Moves the last few pixels that are not exact.
void mark(TrueColor& picture, const Image& original, const Mark& mark, Job& job);

// The zlib stream of the filtered rows, in parts.
std::vector<Bytes> compressed_rows(const TrueColor& picture, Effort effort, Job& job);

}  // namespace fewhue
