// Writes PNG files. `chunks` are ancillary chunks, which are checked and put in their places.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/job.hpp"
#include "base/rect.hpp"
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

// The least colour type and depth without a palette that hold exactly what `image` reads. With
// `deep`, they hold its 16-bit samples too.
PngLayout least_layout(const Image& image, bool deep, Job& job);

// The same pixels with three channels of colour.
PngLayout in_color(PngLayout layout);

// Whether the chunks have a profile for grey or for colour, which fits no file of the other kind.
enum class Profile { none, grey, color };
Profile profile_of(const Tags& tags, const std::vector<PngChunk>& chunks, bool is_grey_image);

// A file without a palette.
class DirectPng {
 public:
  // Borrows the image, which `layout` must hold. It compresses only a few bands of rows.
  DirectPng(const Image& image, const PngLayout& layout, const std::vector<PngChunk>& chunks,
            Effort effort, Job& job);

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

// A rectangle that replaces the same part of the frame before, as a zlib stream in parts.
struct ApngFrame {
  Rect rect;
  std::vector<Bytes> parts;
  bool changes = true;  // whether it differs from what it replaces
};
ApngFrame indexed_frame(const Patch& patch, Job& job);

// The pieces of an animated PNG of 8 bits: head(), each add() in turn, and end(). The head may be
// made last, when the palette and the number of frames are known.
class ApngWriter {
 public:
  explicit ApngWriter(PngColorType type = PngColorType::indexed) : type_(type) {}

  // The first is the whole picture.
  Bytes add(const ApngFrame& frame, double milliseconds);
  // Needs the first frame. `loop` counts repeats as a GIF does: 0 is for ever, and unset plays
  // once.
  Bytes head(const Palette& palette, std::int64_t frames, std::optional<int> loop,
             const std::vector<PngChunk>& chunks = {}) const;
  static Bytes end();

 private:
  PngColorType type_;
  std::int64_t width_ = 0, height_ = 0;
  std::uint32_t sequence_ = 0;
};

}  // namespace fewhue
