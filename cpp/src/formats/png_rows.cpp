#include "formats/png_rows.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

template <int kDepth>
void pack_whole_bytes(const std::uint8_t* values, std::int64_t bytes, std::uint8_t* out) {
  constexpr int kPerByte = 8 / kDepth;
  for (std::int64_t i = 0; i < bytes; ++i) {
    unsigned byte = 0;
    for (int k = 0; k < kPerByte; ++k) byte = byte << kDepth | values[i * kPerByte + k];
    out[i] = static_cast<std::uint8_t>(byte);
  }
}

// In 16 bits, so that the compiler can do many at once.
std::int16_t paeth_guess(std::int16_t left, std::int16_t up, std::int16_t corner) {
  const auto size = [](int difference) {
    return std::max(static_cast<std::int16_t>(difference), static_cast<std::int16_t>(-difference));
  };
  const std::int16_t off_left = size(up - corner), off_up = size(left - corner);
  const std::int16_t off_corner = size(left + up - 2 * corner);
  const std::int16_t other = off_up <= off_corner ? up : corner;
  return off_left <= std::min(off_up, off_corner) ? left : other;
}

// A byte for each sample of at most kRun pixels.
void read_samples(const Image& image, const PngLayout& layout, std::int64_t start, int count,
                  std::uint8_t* out) {
  RunOf<Rgba> run;
  image.read(start, count, run.data());
  const auto take = [&](auto... channels) {
    std::uint8_t* next = out;
    for (int i = 0, end = count; i < end; ++i)
      ((*next++ = static_cast<std::uint8_t>(run[i] >> channels)), ...);
  };
  switch (layout.type) {
    case PngColorType::rgba: return take(0, 8, 16, 24);
    case PngColorType::rgb: return take(0, 8, 16);
    case PngColorType::grey_alpha: return take(0, 24);
    default:
      for (int i = 0, shift = std::max(8 - layout.depth, 0); i < count; ++i) {
        out[i] = static_cast<std::uint8_t>(channel(run[i], 0) >> shift);
      }
  }
}

void read_packed(const Image& image, const PngLayout& layout, std::int64_t start, int count,
                 std::uint8_t* out) {
  if (layout.depth == 8) return read_samples(image, layout, start, count, out);
  std::array<std::uint8_t, sizeof(Rgba) * kRun> bytes;
  if (layout.depth < 8) {
    read_samples(image, layout, start, count, bytes.data());
    return pack_bits(bytes.data(), count, layout.depth, out);
  }
  for (const int low : {0, 1}) {
    read_samples(image.bytes_of_samples(low == 0), layout, start, count, bytes.data());
    for (int i = 0, end = count * layout.channels(); i < end; ++i) out[2 * i + low] = bytes[i];
  }
}

// Makes a source from a maker of writers. A writer is called as write(y, from, count, out), for the
// bytes of a row that follow its filter's.
template <class FilterOf, class MakeWriter>
ByteSource rows_from(const PngLayout& layout, bool filtered, FilterOf filter_of,
                     const MakeWriter& make_writer) {
  const std::int64_t stride = layout.row_bytes() + 1;
  const auto read = [=](std::int64_t start, int count, std::uint8_t* out) {
    auto write = make_writer();
    for (std::int64_t y = start / stride, x = start % stride; count > 0; ++y, x = 0) {
      if (x == 0) *out++ = static_cast<std::uint8_t>(filter_of(y)), ++x, --count;
      const auto part = static_cast<int>(std::min<std::int64_t>(count, stride - x));
      if (part > 0) write(y, x - 1, part, out);
      out += part;
      count -= part;
    }
  };
  return {stride * layout.height, stride, filtered, read};
}

template <class FilterOf>
ByteSource rows_filtered_by(const PlainRows& rows, bool filtered, FilterOf filter_of) {
  return rows_from(rows.layout, filtered, filter_of, [rows, filter_of] {
    return [filter = RowFilter(rows), &filter_of](std::int64_t y, std::int64_t from, int count,
                                                  std::uint8_t* out) mutable {
      filter.move_to(y, from, count);
      filter.apply(filter_of(y), out);
    };
  });
}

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

PlainRows::PlainRows(const std::uint8_t* indices, const PngLayout& indexed_layout)
    : layout(indexed_layout) {
  read = [indices, width = layout.width, depth = layout.depth](std::int64_t y, std::int64_t from,
                                                               int count, std::uint8_t* out) {
    const std::int64_t per_byte = 8 / depth, x = from * per_byte;
    pack_bits(indices + y * width + x, std::min(count * per_byte, width - x), depth, out);
  };
}

PlainRows::PlainRows(const Image& image, const PngLayout& direct_layout) : layout(direct_layout) {
  read = [&image, direct_layout](std::int64_t y, std::int64_t from, int count, std::uint8_t* out) {
    const std::int64_t width = direct_layout.width;
    const int bits = direct_layout.channels() * direct_layout.depth;
    const std::int64_t end = std::min((from + count) * 8 / bits, width);
    for (std::int64_t x = from * 8 / bits; x < end; x += kRun, out += kRun / 8 * bits) {
      const auto pixels = static_cast<int>(std::min<std::int64_t>(kRun, end - x));
      read_packed(image, direct_layout, y * width + x, pixels, out);
      if (pixels < kRun) break;
    }
  };
}

RowFilter::RowFilter(const PlainRows& rows)
    : rows_(rows), step_(std::max(rows.layout.channels() * rows.layout.depth / 8, 1)) {}

void RowFilter::move_to(std::int64_t y, std::int64_t from, int count) {
  const bool is_below = y == y_ + 1 && from == from_ && count == count_;
  y_ = y, from_ = from, count_ = count;
  row_.swap(above_);
  if (!is_below) load(y - 1, above_);
  load(y, row_);
}

// Outside the image there are zeros.
void RowFilter::load(std::int64_t y, Bytes& out) const {
  const std::int64_t first = (from_ / step_ - 1) * step_;
  const auto size = static_cast<int>((from_ + count_ + step_ - 1) / step_ * step_ - first);
  const int zeros = y < 0 ? size : first < 0 ? step_ : 0;
  out.resize(size);
  std::fill_n(out.begin(), zeros, 0);
  if (zeros < size) rows_.read(y, first + zeros, size - zeros, &out[zeros]);
}

void RowFilter::apply(PngFilter filter, std::uint8_t* out) const {
  const std::uint8_t *left = &row_[from_ % step_], *corner = &above_[from_ % step_];
  const std::uint8_t *own = left + step_, *up = corner + step_;
  const auto subtract = [=, count = count_](auto guess) {
    for (int i = 0; i < count; ++i)
      out[i] = static_cast<std::uint8_t>(own[i] - guess(left[i], up[i], corner[i]));
  };
  switch (filter) {
    case PngFilter::left: return subtract([](int a, int, int) { return a; });
    case PngFilter::up: return subtract([](int, int b, int) { return b; });
    case PngFilter::average: return subtract([](int a, int b, int) { return (a + b) / 2; });
    case PngFilter::paeth:
      return subtract([](auto a, auto b, auto c) { return paeth_guess(a, b, c); });
    default: return subtract([](int, int, int) { return 0; });
  }
}

ByteSource filtered_rows(const PlainRows& rows, const std::vector<PngFilter>& filters) {
  const bool filtered = any_of(filters, [](PngFilter f) { return f != PngFilter::none; });
  return rows_filtered_by(rows, filtered, [&filters](std::int64_t y) { return filters[y]; });
}

ByteSource indexed_rows(const std::uint8_t* indices, const PngLayout& layout) {
  return rows_from(
      layout, false, [](std::int64_t) { return PngFilter::none; },
      [rows = PlainRows(indices, layout)] { return std::cref(rows.read); });
}

ByteSource direct_rows(const Image& image, const PngLayout& layout, PngFilter filter) {
  return rows_filtered_by({image, layout}, filter != PngFilter::none,
                          [filter](std::int64_t) { return filter; });
}

}  // namespace fewhue
