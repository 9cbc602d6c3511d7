// Writes PNG files. `chunks` are ancillary chunks, which are checked and put in their places.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/job.hpp"
#include "base/rect.hpp"
#include "formats/bytes.hpp"
#include "formats/png_filters.hpp"
#include "formats/png_rows.hpp"
#include "formats/zlib_stream.hpp"
#include "image/image.hpp"

namespace fewhue {

// From what png_head() gave, and the parts of a zlib stream.
Bytes png_file(Bytes file, std::vector<Bytes> parts);

// With the fewest bits a pixel that can index so many colours.
PngLayout indexed_layout(int colors, std::int64_t width, std::int64_t height);

// Keeps the palette as it is, and tries no filters. The caller sees to it that the palette has from
// 1 to 256 entries and that every index is one of them.
Bytes indexed_png(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                  std::int64_t height, const std::vector<PngChunk>& chunks, Effort effort,
                  Job& job);

// The least colour type and depth without a palette that hold exactly what `image` reads. With
// `deep`, they hold its 16-bit samples too.
PngLayout least_layout(const Image& image, bool deep, Job& job);

// The same pixels with three channels of colour.
PngLayout in_color(PngLayout layout);

// The same pixels without their channel of alpha, if that only clears all those of one colour. Only
// at 8 bits, since Pillow misreads the key at other depths.
std::optional<PngLayout> with_color_key(const Image& image, PngLayout layout, Job& job);

// Whether the chunks have a profile for grey or for colour, which fits no file of the other kind.
enum class Profile { none, grey, color };
Profile profile_of(const Tags& tags, const std::vector<PngChunk>& chunks, bool is_grey_image);

// A file whose filters are chosen, and whose size is foreseen, before it is compressed.
class PlannedPng {
 public:
  // Nothing if the file needs more than `most_bytes`. It borrows the pixels.
  static std::optional<PlannedPng> within(std::int64_t most_bytes, PlainRows rows,
                                          const Palette& palette,
                                          const std::vector<PngChunk>& chunks, Job& job);

  // Close for a photograph, and rough for a drawing.
  std::int64_t estimated_size() const;
  std::int64_t unpacked_size() const {
    return (rows_.layout.row_bytes() + 1) * rows_.layout.height;
  }
  Bytes encode(Effort effort, Job& job) const;

 private:
  PlannedPng(PlainRows rows, Bytes head, FilterPlan plan);

  PlainRows rows_;
  Bytes head_;
  FilterPlan plan_;
};

// A file without a palette, of any size.
class DirectPng {
 public:
  // Borrows the image, which `layout` must hold.
  DirectPng(const Image& image, const PngLayout& layout, const std::vector<PngChunk>& chunks,
            Effort effort, Job& job);

  std::int64_t estimated_size() const { return png_.estimated_size(); }
  Bytes encode(Job& job) const { return png_.encode(effort_, job); }

 private:
  PlannedPng png_;
  Effort effort_;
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
