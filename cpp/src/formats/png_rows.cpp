#include "formats/png_rows.hpp"

#include <algorithm>
#include <cassert>
#include <cstdlib>

namespace fewhue {
namespace {

// A row's filter is chosen by so many of its first bytes. Every segment that holds a part of the
// row chooses again, so with no limit one very long row would take quadratic time.
constexpr int kJudgedBytes = 1 << 16;

template <int kDepth>
void pack_whole_bytes(const std::uint8_t* values, std::int64_t bytes, std::uint8_t* out) {
  constexpr int kPerByte = 8 / kDepth;
  for (std::int64_t i = 0; i < bytes; ++i) {
    unsigned byte = 0;
    for (int k = 0; k < kPerByte; ++k) byte = byte << kDepth | values[i * kPerByte + k];
    out[i] = static_cast<std::uint8_t>(byte);
  }
}

// Makes a source from a maker of writers. A writer has filter(y), and write(y, from, count, out)
// for bytes of the row whose filter it last gave.
template <class MakeWriter>
ByteSource rows_from(const PngLayout& layout, bool filtered, MakeWriter make_writer) {
  const std::int64_t stride = layout.row_bytes() + 1;
  const auto read = [=](std::int64_t start, int count, std::uint8_t* out) {
    auto writer = make_writer();
    for (std::int64_t y = start / stride, x = start % stride; count > 0; ++y, x = 0) {
      const PngFilter filter = writer.filter(y);
      if (x == 0) *out++ = static_cast<std::uint8_t>(filter), ++x, --count;
      const auto part = static_cast<int>(std::min<std::int64_t>(count, stride - x));
      writer.write(y, x - 1, part, out);
      out += part;
      count -= part;
    }
  };
  return {stride * layout.height, stride, filtered, read};
}

struct IndexWriter {
  static PngFilter filter(std::int64_t) { return PngFilter::none; }

  void write(std::int64_t y, std::int64_t from, int count, std::uint8_t* out) const {
    const std::int64_t per_byte = 8 / layout.depth, x = from * per_byte;
    pack_bits(indices + y * layout.width + x, std::min(count * per_byte, layout.width - x),
              layout.depth, out);
  }

  const std::uint8_t* indices;
  PngLayout layout;
};

int paeth_guess(int left, int up, int corner) {
  const int off_left = std::abs(up - corner), off_up = std::abs(left - corner);
  const int off_corner = std::abs(left + up - 2 * corner);
  const int other = off_up <= off_corner ? up : corner;
  return off_left <= std::min(off_up, off_corner) ? left : other;
}

// `row` and `above` have a pixel of `step` bytes before them.
void apply(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, int step,
           int count, std::uint8_t* out) {
  const auto subtract = [=](auto guess) {
    for (int i = 0; i < count; ++i) {
      out[i] = static_cast<std::uint8_t>(row[i] - guess(row[i - step], above[i], above[i - step]));
    }
  };
  switch (filter) {
    case PngFilter::left: return subtract([](int left, int, int) { return left; });
    case PngFilter::up: return subtract([](int, int up, int) { return up; });
    case PngFilter::average: return subtract([](int left, int up, int) { return (left + up) / 2; });
    case PngFilter::paeth:
      return subtract([](int a, int b, int c) { return paeth_guess(a, b, c); });
    default: return subtract([](int, int, int) { return 0; });
  }
}

class PixelWriter {
 public:
  PixelWriter(const Image& image, const PngLayout& layout, PngFilter filter)
      : image_(image), layout_(layout), step_(layout.channels() * (layout.depth == 16 ? 2 : 1)), asked_(filter), filter_(filter) {}

  // The filter that leaves the smallest differences, as the specification suggests.
  PngFilter filter(std::int64_t y) {
    if (asked_ != PngFilter::adaptive) return asked_;
    const auto count = static_cast<int>(std::min<std::int64_t>(layout_.row_bytes(), kJudgedBytes));
    trial_.resize(count);
    PngFilter best = PngFilter::none;
    int least = 256 * kJudgedBytes;
    for (const PngFilter filter :
         {PngFilter::none, PngFilter::up, PngFilter::left, PngFilter::paeth, PngFilter::average}) {
      filter_ = filter;
      write(y, 0, count, trial_.data());
      int sum = 0;
      for (const std::uint8_t byte : trial_)
        sum += std::min(byte, static_cast<std::uint8_t>(-byte));
      if (sum < least) least = sum, best = filter;
    }
    return filter_ = best;
  }

  void write(std::int64_t y, std::int64_t from, int count, std::uint8_t* out) {
    if (count == 0) return;
    const Span wanted = {y, from, count}, higher = {y - 1, from, count};
    if (!(held_ == wanted)) {
      row_.swap(above_);
      if (!(held_ == higher)) load(higher, above_);
      load(wanted, row_);
      held_ = wanted;
    }
    apply(filter_, &row_[step_], &above_[step_], step_, count, out);
  }

 private:
  struct Span {
    std::int64_t y, from;
    int count;

    bool operator==(const Span& other) const {
      return y == other.y && from == other.from && count == other.count;
    }
  };

  // The unfiltered bytes of a span and the pixel before it; zeros outside the image.
  void load(const Span& span, Bytes& out) {
    out.assign(step_ + span.count, 0);
    if (span.y < 0) return;
    const std::int64_t first = std::max<std::int64_t>(span.from - step_, 0),
                       end = span.from + span.count;
    const int per_byte = std::max(8 / layout_.depth, 1);
    const std::int64_t left = first / step_ * per_byte;
    const std::int64_t right = std::min((end + step_ - 1) / step_ * per_byte, layout_.width);
    samples_.resize(static_cast<std::size_t>((right - left) * step_));
    for (std::int64_t x = left; x < right; x += kRun) {
      read(span.y * layout_.width + x, static_cast<int>(std::min<std::int64_t>(kRun, right - x)),
           &samples_[(x - left) * step_]);
    }
    if (layout_.depth < 8) pack_bits(samples_.data(), right - left, layout_.depth, samples_.data());
    std::copy_n(&samples_[first % step_], end - first, out.end() - (end - first));
  }

  void read(std::int64_t start, int count, std::uint8_t* out) const {
    if (layout_.depth < 16) return read(image_, start, count, out);
    std::array<std::uint8_t, sizeof(Rgba) * kRun> bytes;
    for (const int low : {0, 1}) {
      read(image_.bytes_of_samples(low == 0), start, count, bytes.data());
      for (int i = 0; i < count * layout_.channels(); ++i) out[2 * i + low] = bytes[i];
    }
  }

  void read(const Image& image, std::int64_t start, int count, std::uint8_t* out) const {
    RunOf<Rgba> run;
    image.read(start, count, run.data());
    const auto take = [&](auto... channels) {
      for (int i = 0; i < count; ++i)
        ((*out++ = static_cast<std::uint8_t>(run[i] >> channels)), ...);
    };
    switch (layout_.type) {
      case PngColorType::rgba: return take(0, 8, 16, 24);
      case PngColorType::rgb: return take(0, 8, 16);
      case PngColorType::grey_alpha: return take(0, 24);
      default:
        for (int i = 0, shift = std::max(8 - layout_.depth, 0); i < count; ++i) {
          out[i] = static_cast<std::uint8_t>(channel(run[i], 0) >> shift);
        }
    }
  }

  const Image& image_;
  PngLayout layout_;
  int step_;
  PngFilter asked_, filter_;
  Span held_ = {0, 0, 0};
  Bytes row_, above_, samples_, trial_;
};

}  // namespace

void pack_bits(const std::uint8_t* values, std::int64_t count, int depth, std::uint8_t* out) {
  assert(depth == 1 || depth == 2 || depth == 4 || depth == 8);
  const std::int64_t per_byte = 8 / depth, whole = count / per_byte;
  switch (depth) {
    case 1: pack_whole_bytes<1>(values, whole, out); break;
    case 2: pack_whole_bytes<2>(values, whole, out); break;
    case 4: pack_whole_bytes<4>(values, whole, out); break;
    default: pack_whole_bytes<8>(values, whole, out);
  }
  if (whole * per_byte >= count) return;
  unsigned last = 0;
  for (std::int64_t i = whole * per_byte; i < (whole + 1) * per_byte; ++i) {
    last = last << depth | (i < count ? values[i] : 0);
  }
  out[whole] = static_cast<std::uint8_t>(last);
}

ByteSource indexed_rows(const std::uint8_t* indices, const PngLayout& layout) {
  return rows_from(layout, false, [=] { return IndexWriter{indices, layout}; });
}

ByteSource direct_rows(const Image& image, const PngLayout& layout, PngFilter filter) {
  return rows_from(layout, filter != PngFilter::none,
                   [&image, layout, filter] { return PixelWriter(image, layout, filter); });
}

}  // namespace fewhue
