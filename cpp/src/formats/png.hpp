// Writes PNG files. `chunks` are ancillary chunks, which are checked and put in their places.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/job.hpp"
#include "formats/bytes.hpp"
#include "formats/png_rows.hpp"
#include "formats/zlib_stream.hpp"
#include "image/image.hpp"

namespace fewhue {

// Keeps the palette as it is, with the fewest bits a pixel that can index it. The caller sees to it
// that the palette has from 1 to 256 entries and that every index is one of them.
Bytes indexed_png(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                  std::int64_t height, const std::vector<PngChunk>& chunks, Effort effort,
                  Job& job);

// Of that file's pixels, judged by a few bands of rows.
std::int64_t estimated_index_bytes(int colors, const std::uint8_t* indices, std::int64_t width,
                                   std::int64_t height, Job& job);

// A file without a palette, which holds exactly what Image reads: 8 bits a channel, and no colour
// under alpha 0. It has the least colour type and depth that can. A profile fits either grey or
// colour, so with an iCCP chunk a view with colour channels does not become grey.
class DirectPng {
 public:
  // Borrows the image. It compresses only a few bands of rows.
  DirectPng(const Image& image, const std::vector<PngChunk>& chunks, Effort effort, Job& job,
            int least_depth = 1);

  // Of the whole file, judged by those bands: close for a photograph, and rough for a drawing.
  std::int64_t estimated_size() const { return estimated_size_; }
  Bytes encode(Job& job);

 private:
  void weigh(PngFilter filter, Job& job);

  const Image& image_;
  Effort effort_;
  PngLayout layout_;
  Bytes head_;
  PngFilter filter_ = PngFilter::none;
  std::int64_t estimated_size_ = 0;
};

// The pieces of an animated PNG with one palette: head(), each add() in turn, and end(). The head
// may be made last, when the palette and the number of frames are known.
class ApngWriter {
 public:
  explicit ApngWriter(Effort effort) : effort_(effort) {}

  // A patch replaces its rectangle of the frame before. The first is the whole picture.
  Bytes add(const Patch& patch, double milliseconds, Job& job);
  // Needs the first frame. `loop` counts repeats as a GIF does: 0 is for ever, and unset plays
  // once.
  Bytes head(const Palette& palette, std::int64_t frames, std::optional<int> loop,
             const std::vector<PngChunk>& chunks = {}) const;
  static Bytes end();

 private:
  Effort effort_;
  std::int64_t width_ = 0, height_ = 0;
  std::uint32_t sequence_ = 0;
};

}  // namespace fewhue
