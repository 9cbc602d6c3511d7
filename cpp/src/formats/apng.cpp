#include <algorithm>
#include <cmath>
#include <string>

#include "base/util.hpp"
#include "formats/png.hpp"

namespace fewhue {
namespace {

// Some decoders misread animations with fewer bits.
constexpr int kDepth = 8;
constexpr int kLargestField = 65535;
// A delay within this many seconds is exact but for the rounding of its double.
constexpr double kNegligible = 1e-12;

// Appends the nearest fraction whose terms fit 16 bits.
void append_delay(Bytes& out, double seconds) {
  const auto error_of = [seconds](int d) {
    return std::abs(round_to_int(seconds * d) - seconds * d) / d;
  };
  int best = 1;
  double least = error_of(best);
  for (int d = 2; least > kNegligible && d * std::max(seconds, 1.0) <= kLargestField; ++d) {
    if (const double error = error_of(d); error < least - kNegligible) least = error, best = d;
  }
  append_big_endian(out, round_to_int(seconds * best), 2);
  append_big_endian(out, best, 2);
}

}  // namespace

ApngFrame indexed_frame(const Patch& patch, Job& job) {
  const PngLayout layout = {patch.width, patch.height, PngColorType::indexed, kDepth};
  return {{patch.x, patch.y, patch.x + patch.width, patch.y + patch.height},
          zlib_parts(indexed_rows(patch.indices.data(), layout), Effort::normal, job)};
}

Bytes ApngWriter::add(const ApngFrame& frame, double milliseconds) {
  assert(milliseconds >= 0 && milliseconds <= 1000.0 * kLargestField);
  const Rect& rect = frame.rect;
  check_png_size(rect.width(), rect.height());
  const bool first = sequence_ == 0;
  if (first) width_ = rect.right, height_ = rect.bottom;
  assert(rect.left >= 0 && rect.top >= 0 && rect.right <= width_ && rect.bottom <= height_);

  Bytes out, fields;
  append_big_endian(fields, sequence_++);
  for (const std::int64_t field : {rect.width(), rect.height(), rect.left, rect.top})
    append_big_endian(fields, field);
  append_delay(fields, milliseconds / 1000);
  append_big_endian(fields, 0, 2);  // stays on screen, and replaces what is there
  append_png_chunk(out, "fcTL", fields);
  for (const Bytes& part : frame.parts) {
    fields.clear();
    if (!first) append_big_endian(fields, sequence_++);
    append(fields, part);
    append_png_chunk(out, first ? "IDAT" : "fdAT", fields);
  }
  return out;
}

Bytes ApngWriter::head(const Palette& palette, std::int64_t frames, std::optional<int> loop,
                       const std::vector<PngChunk>& chunks) const {
  if (sequence_ == 0 || frames < 1) reject("there are no frames");
  if (loop && (*loop < 0 || *loop > kLargestField)) {
    reject("loop must be from 0 to 65535, not " + std::to_string(*loop));
  }
  Bytes out = png_head({width_, height_, type_, kDepth}, palette, chunks), fields;
  append_big_endian(fields, frames);
  append_big_endian(fields, loop == 0 ? 0 : loop.value_or(0) + 1);
  append_png_chunk(out, "acTL", fields);
  return out;
}

Bytes ApngWriter::end() {
  Bytes out;
  append_png_chunk(out, "IEND", {});
  return out;
}

}  // namespace fewhue
