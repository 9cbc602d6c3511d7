#include "image/image.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <limits>
#include <sstream>
#include <string>
#include <type_traits>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr std::int64_t kMaxPixels = std::int64_t{1} << 40;

struct Layout {
  int channels;
  std::array<int, 3> rgb;  // which channel holds each
  int alpha;               // -1 for none
};

Layout layout_of(Channels channels) {
  switch (channels) {
    case Channels::grey: return {1, {0, 0, 0}, -1};
    case Channels::grey_alpha: return {2, {0, 0, 0}, 1};
    case Channels::rgb: return {3, {0, 1, 2}, -1};
    case Channels::rgba: return {4, {0, 1, 2}, 3};
    case Channels::bgr: return {3, {2, 1, 0}, -1};
    case Channels::bgra: return {4, {2, 1, 0}, 3};
  }
  reject("image channels must be grey, grey_alpha, rgb, rgba, bgr or bgra");
}

// Calls visit with a value of the depth's type.
template <class Visit>
auto with_sample_type(Depth depth, Visit visit) {
  switch (depth) {
    case Depth::uint8: return visit(std::uint8_t{});
    case Depth::uint16: return visit(std::uint16_t{});
    case Depth::float32: return visit(float{});
    case Depth::float64: return visit(double{});
    case Depth::int32: return visit(std::int32_t{});
    case Depth::int64: return visit(std::int64_t{});
  }
  reject("image depth must be uint8, uint16, float32, float64, int32 or int64");
}

std::ptrdiff_t sample_bytes(Depth depth) {
  return with_sample_type(depth,
                          [](auto type) { return static_cast<std::ptrdiff_t>(sizeof type); });
}

template <class Sample>
Sample load(const unsigned char* address) {
  Sample value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

bool is_little_endian() {
  const unsigned char order[] = {1, 0, 0, 0};
  return load<Rgba>(order) == 1;
}

template <class Sample>
int level_at(const unsigned char* address) {
  const auto value = load<Sample>(address);
  if constexpr (std::is_floating_point_v<Sample>) {
    // Checked already, but another thread may have written since.
    const Sample positive = value > 0 ? value : 0, inside = positive < 1 ? positive : 1;
    return static_cast<int>(double{inside} * 255 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  } else if constexpr (std::is_signed_v<Sample>) {
    return static_cast<int>(value & 255);
  } else {
    return sizeof value == 1 ? value : (value + 128) / 257;
  }
}

template <class Sample>
void to_levels(const unsigned char* samples, int count, std::uint8_t* levels) {
  for (int i = 0; i < count; ++i)
    levels[i] = static_cast<std::uint8_t>(level_at<Sample>(samples + i * sizeof(Sample)));
}

// Reads pixels of 8 bits a channel, if they lie side by side or in planes, and returns whether so.
bool unpack_bytes(const std::uint8_t* bytes, const Layout& layout, std::ptrdiff_t stride,
                  std::ptrdiff_t step, int count, Rgba* out) {
  // The views array[..., ::-1] and array[..., :3] count as side by side too.
  const bool reversed = step == -1 && layout.channels == 3;
  if (layout.channels >= 3 && (stride == layout.channels || stride == 4) &&
      (step == 1 || reversed)) {
    const Packing packing = {static_cast<int>(stride), layout.alpha >= 0,
                             (layout.rgb[0] == 2) != reversed};
    kernels().pixel.unpack(bytes - (reversed ? 2 : 0), count, packing, out);
  } else if (stride == 1) {
    const std::uint8_t* const planes[3] = {
        bytes + layout.rgb[0] * step, bytes + layout.rgb[1] * step, bytes + layout.rgb[2] * step};
    kernels().pixel.join_planes(planes, count, out);
    if (layout.alpha < 0) return true;
    const std::uint8_t* alphas = bytes + layout.alpha * step;
    for (int i = 0; i < count; ++i) out[i] &= pack(255, 255, 255, alphas[i]);
  } else if (layout.channels == 2 && stride == 2 && step == 1) {
    for (int i = 0; i < count; ++i)
      out[i] = pack(bytes[2 * i], bytes[2 * i], bytes[2 * i], bytes[2 * i + 1]);
  } else {
    return false;
  }
  return true;
}

// Mixes sRGB levels, rounded to the nearest. Two channels share a word, 16 bits each.
void flatten(Rgba* pixels, int count, Color background) {
  constexpr Rgba kPair = 0x00FF00FFU;
  const Rgba under = pack(background.r, background.g, background.b, 255);
  for (int i = 0; i < count; ++i) {
    const Rgba pixel = pixels[i], cover = pixel >> 24;
    const auto mixed = [&](int shift) {
      const Rgba sum =
          (pixel >> shift & kPair) * cover + (under >> shift & kPair) * (255 - cover) + 0x00800080U;
      return ((sum + (sum >> 8 & kPair)) >> 8 & kPair) << shift;
    };
    pixels[i] = mixed(0) | mixed(8) | kOpaqueBits;
  }
}

void check_size(std::int64_t width, std::int64_t height) {
  if (width > 0 && height > 0 && width <= kMaxPixels / height) return;
  const std::string size = std::to_string(width) + " wide and " + std::to_string(height) + " high";
  if (width <= 0 || height <= 0) reject("image is empty: it is " + size);
  reject("image has more than 2^40 pixels: it is " + size);
}

void check_stride(std::ptrdiff_t stride, std::int64_t steps) {
  const std::int64_t limit =
      std::numeric_limits<std::ptrdiff_t>::max() / 4 / std::max<std::int64_t>(steps - 1, 1);
  if (stride > limit || stride < -limit) reject("image strides reach beyond the address space");
}

[[noreturn]] void reject_value(const char* rule, double value, std::int64_t x, std::int64_t y) {
  std::ostringstream message;
  message.precision(9);
  message << rule << ", but row " << y << ", column " << x << " holds ";
  if (value != value) {
    message << "NaN";
  } else {
    message << value;
  }
  reject(message.str());
}

// Arithmetic leaves floats a little outside 0..1. Under half a level, they round to its ends.
template <class Sample>
int is_outside(Sample value) {
  if constexpr (std::is_floating_point_v<Sample>) {
    constexpr Sample kSlack = Sample{1} / 512;
    return (value >= -kSlack ? 0 : 1) | (value <= 1 + kSlack ? 0 : 1);
  } else {
    const auto high = static_cast<std::uint64_t>(value) >> 8;
    return static_cast<int>(static_cast<std::uint32_t>(high | high >> 32));
  }
}

template <class Sample>
void check_range(const ImageView& view, Job& job) {
  constexpr std::ptrdiff_t kSize = sizeof(Sample);
  const int channels = layout_of(view.channels).channels;
  const bool contiguous = (view.channel_stride == kSize || channels == 1) &&
                          view.pixel_stride == channels * kSize &&
                          view.row_stride == view.width * view.pixel_stride;
  const bool planar = view.pixel_stride == kSize && view.row_stride == view.width * kSize;
  const int planes = planar ? channels : 1;
  RangeQueue(view.width * view.height, job).drain(kRun, [&](std::int64_t start, int count) {
    if (contiguous || planar) {  // a quick look, which leaves finding the place to the loop below
      const auto* run = static_cast<const unsigned char*>(view.data) + start * view.pixel_stride;
      int outside = 0;
      for (int plane = 0; plane < planes; ++plane) {
        const unsigned char* samples = run + plane * view.channel_stride;
        for (int i = 0; i < count * channels / planes; ++i)
          outside |= is_outside(load<Sample>(samples + i * kSize));
      }
      if (outside == 0) return;
    }
    std::int64_t y = start / view.width, x = start % view.width;
    for (int i = 0; i < count; ++i) {
      const auto* pixel = static_cast<const unsigned char*>(view.data) + y * view.row_stride +
                          x * view.pixel_stride;
      for (int c = 0; c < channels; ++c) {
        const auto value = load<Sample>(pixel + c * view.channel_stride);
        if (is_outside(value) == 0) continue;
        reject_value(std::is_floating_point_v<Sample> ? "a float image must lie in 0..1"
                                                      : "an integer image must lie in 0..255",
                     static_cast<double>(value), x, y);
      }
      if (++x == view.width) x = 0, ++y;
    }
  });
}

double checked_weight_sum(const ImageView& view, Job& job) {
  double total = 0;
  RangeQueue(view.width * view.height, job).drain(kRun, [&](std::int64_t start, int count) {
    for (std::int64_t i = start; i < start + count; ++i) {
      const float weight = view.weights[i];
      if (!(weight >= 0 && weight <= std::numeric_limits<float>::max())) {
        reject_value("weights must be finite and not negative", weight, i % view.width,
                     i / view.width);
      }
      total += weight;
    }
  });
  if (total == 0) reject("weights are all zero: at least one pixel must count");
  return total;
}

void check_importance(const ImageView& view, Job& job) {
  RangeQueue(view.width * view.height, job).drain(kRun, [&](std::int64_t start, int count) {
    for (std::int64_t i = start; i < start + count; ++i) {
      const float value = view.importance[i];
      if (!(value >= 0 && value <= 1))
        reject_value("importance must lie in 0..1", value, i % view.width, i / view.width);
    }
  });
}

}  // namespace

ImageView::ImageView(const void* pixels, std::int64_t columns, std::int64_t rows, Channels order,
                     Depth sample)
    : data(pixels), width(columns), height(rows), channels(order), depth(sample) {
  check_size(width, height);
  channel_stride = sample_bytes(depth);
  pixel_stride = channel_stride * layout_of(channels).channels;
  row_stride = static_cast<std::ptrdiff_t>(pixel_stride * width);
}

Image::Image(const ImageView& view, Job& job) : view_(view) {
  check_size(view.width, view.height);
  if (view.data == nullptr) reject("image data is null");
  check_stride(view.row_stride, view.height);
  check_stride(view.pixel_stride, view.width);
  check_stride(view.channel_stride, layout_of(view.channels).channels);
  with_sample_type(view.depth, [&](auto type) {
    if constexpr (std::is_signed_v<decltype(type)>) check_range<decltype(type)>(view, job);
  });
  if (view.background && view.background->a != 255) reject("background must be an opaque colour");
  if (layout_of(view.channels).alpha < 0) view_.background.reset();
  if (view.weights != nullptr) total_weight_ = checked_weight_sum(view, job);
  if (view.importance != nullptr) check_importance(view, job);
}

Image::Image(const Colors& palette, const std::uint8_t* indices, std::int64_t width,
             std::int64_t height)
    : view_(indices, width, height, Channels::grey), palette_(&palette) {}

// The bytes of a word lie in RGBA order on a little-endian machine, and reversed on others.
Image::Image(const Rgba* pixels, std::int64_t width, std::int64_t height, std::int64_t stride,
             bool has_alpha)
    : view_(reinterpret_cast<const unsigned char*>(pixels) + (is_little_endian() ? 0 : 3), width,
            height, Channels::rgba) {
  view_.channels = has_alpha ? Channels::rgba : Channels::rgb;
  view_.channel_stride = is_little_endian() ? 1 : -1;
  view_.row_stride = static_cast<std::ptrdiff_t>(stride * view_.pixel_stride);
}

Image Image::bytes_of_samples(bool high) const {
  assert(is_deep());
  Image bytes = with_hidden_colors();
  bytes.view_.depth = Depth::uint8;
  bytes.view_.data =
      static_cast<const unsigned char*>(view_.data) + (high == is_little_endian() ? 1 : 0);
  return bytes;
}

bool Image::is_grey() const {
  if (palette_ != nullptr) return false;
  const Color under = view_.background.value_or(Color{});
  return layout_of(view_.channels).channels <= 2 && under.r == under.g && under.g == under.b;
}

bool Image::has_alpha_channel() const {
  return palette_ != nullptr || (layout_of(view_.channels).alpha >= 0 && !view_.background);
}

AlphaKinds Image::alpha_kinds(Job& job) const {
  if (!has_alpha_channel()) return {false, false, true};
  std::atomic<int> found{0};
  RangeQueue queue(size(), job);
  job.run(job.workers_for(size()), [&](int) {
    RunOf<Rgba> run;
    int kinds = 0;
    queue.drain(kRun, [&](std::int64_t start, int count) {
      if (kinds == 7) return;
      read(start, count, run.data());
      kinds |= kernels().pixel.alpha_kinds(run.data(), count);
    });
    found |= kinds;
  });
  return {(found & 1) != 0, (found & 2) != 0, (found & 4) != 0};
}

template <class Offset>
void Image::convert(Offset offset_of, int count, Rgba* out) const {
  const Layout layout = layout_of(view_.channels);
  const auto* base = static_cast<const unsigned char*>(view_.data);
  const std::ptrdiff_t step = view_.channel_stride;
  const std::ptrdiff_t r = layout.rgb[0] * step, g = layout.rgb[1] * step, b = layout.rgb[2] * step;
  const std::ptrdiff_t a = layout.alpha * step;
  with_sample_type(view_.depth, [=](auto type) {
    using Sample = decltype(type);
    for (int i = 0; i < count; ++i) {
      const unsigned char* pixel = base + offset_of(i);
      out[i] =
          pack(level_at<Sample>(pixel + r), level_at<Sample>(pixel + g),
               level_at<Sample>(pixel + b), layout.alpha < 0 ? 255 : level_at<Sample>(pixel + a));
    }
  });
}

void Image::settle_alpha(Rgba* pixels, int count) const {
  if (view_.background) return flatten(pixels, count, *view_.background);
  if (!has_alpha_channel() || (!hides_colors_ && alpha_cut_ == 0)) return;
  if (layer_ == Layer::clear) {
    const int cut = std::max(alpha_cut_, 1);
    for (int i = 0; i < count; ++i)
      pixels[i] = alpha(pixels[i]) < cut ? pixels[i] | kOpaqueBits : kClear;
    return;
  }
  kernels().pixel.settle_alpha(pixels, count, alpha_cut_);
  if (!layer_) return;
  if (layer_ == Layer::opaque) {  // As two loops, the compiler makes vector code of them.
    for (int i = 0; i < count; ++i) pixels[i] = is_opaque(pixels[i]) ? pixels[i] : kClear;
  } else {
    for (int i = 0; i < count; ++i) pixels[i] = is_opaque(pixels[i]) ? kClear : pixels[i];
  }
}

void Image::read_row(std::ptrdiff_t first, int count, Rgba* out) const {
  const Layout layout = layout_of(view_.channels);
  const std::ptrdiff_t stride = view_.pixel_stride, step = view_.channel_stride;
  const auto* bytes = static_cast<const std::uint8_t*>(view_.data) + first;
  if (view_.depth == Depth::uint8) {
    if (unpack_bytes(bytes, layout, stride, step, count, out)) return;
  } else if (const std::ptrdiff_t size = sample_bytes(view_.depth);
             stride == size || (stride == layout.channels * size && step == size)) {
    const int planes = stride == size ? layout.channels : 1, each = layout.channels / planes;
    constexpr int kPart = 256;
    std::array<std::uint8_t, 4 * kPart> levels;
    for (int done = 0; done < count; done += kPart) {
      const int part = std::min(kPart, count - done);
      with_sample_type(view_.depth, [&](auto type) {
        for (int plane = 0; plane < planes; ++plane) {
          to_levels<decltype(type)>(bytes + done * stride + plane * step, part * each,
                                    &levels[plane * kPart]);
        }
      });
      unpack_bytes(levels.data(), layout, each, planes > 1 ? kPart : 1, part, out + done);
    }
    return;
  }
  convert([=](int i) { return first + i * stride; }, count, out);
}

void Image::read(std::int64_t start, int count, Rgba* out) const {
  assert(start >= 0 && count >= 0 && start + count <= size());
  if (palette_ != nullptr) {
    const std::uint8_t* const indices = static_cast<const std::uint8_t*>(view_.data) + start;
    const Rgba* const entries = palette_->data();
    for (int i = 0; i < count; ++i) out[i] = entries[indices[i]];
    return;
  }
  if (view_.row_stride == view_.width * view_.pixel_stride) {
    read_row(offset(start, 0), count, out);
  } else {
    std::int64_t y = start / view_.width, x = start % view_.width;
    for (int done = 0; done < count; x = 0, ++y) {
      const int part = static_cast<int>(std::min<std::int64_t>(count - done, view_.width - x));
      read_row(offset(x, y), part, out + done);
      done += part;
    }
  }
  settle_alpha(out, count);
}

void Image::read_mirrored(std::int64_t x, std::int64_t y, int count, Rgba* out) const {
  const std::int64_t row = mirrored(y, height()) * width();
  const std::int64_t first = std::clamp<std::int64_t>(x, 0, width()),
                     end = std::clamp(x + count, first, width());
  if (end > first) read(row + first, static_cast<int>(end - first), out + (first - x));
  const auto reflect = [&](std::int64_t from, std::int64_t to) {
    for (; from < to; ++from) {
      const std::int64_t place = mirrored(from, width());
      if (place >= first && place < end) {
        out[from - x] = out[place - x];
      } else {
        read(row + place, 1, out + (from - x));
      }
    }
  };
  reflect(x, std::min(first, x + count));
  reflect(std::max(end, x), x + count);
}

Rgba Image::clamped_pixel(std::int64_t x, std::int64_t y) const {
  const std::ptrdiff_t at = offset(std::clamp<std::int64_t>(x, 0, width() - 1),
                                   std::clamp<std::int64_t>(y, 0, height() - 1));
  Rgba color = 0;
  gather(&at, 1, &color);
  return color;
}

void Image::prefetch([[maybe_unused]] std::int64_t x, [[maybe_unused]] std::int64_t y,
                     [[maybe_unused]] int count) const {
#if defined(__GNUC__)
  constexpr int kPixelsPerLine = 16;  // of the cache, at four bytes each
  if (y < 0 || y >= height()) return;
  const std::int64_t end = std::min(x + count, width());
  for (x = std::max<std::int64_t>(x, 0); x < end; x += kPixelsPerLine) {
    __builtin_prefetch(static_cast<const char*>(view_.data) + offset(x, y), 0, 2);
  }
#endif
}

void Image::gather(const std::ptrdiff_t* offsets, int count, Rgba* out) const {
  if (palette_ != nullptr) {
    for (int i = 0; i < count; ++i) read(offsets[i], 1, out + i);
    return;
  }
  // One load a pixel, where red comes first in a word as it does in memory.
  const bool in_order =
      view_.depth == Depth::uint8 && view_.channel_stride == 1 && is_little_endian();
  const auto* base = static_cast<const unsigned char*>(view_.data);
  if (in_order && view_.channels == Channels::rgba) {
    for (int i = 0; i < count; ++i) out[i] = load<Rgba>(base + offsets[i]);
    return settle_alpha(out, count);
  }
  // Without gaps, the byte after any pixel but the last is the image's too.
  if (in_order && view_.channels == Channels::rgb && view_.pixel_stride == 3 &&
      view_.row_stride == 3 * view_.width) {
    const std::ptrdiff_t last = 3 * (size() - 1);
    const Rgba last_pixel = pack(base[last], base[last + 1], base[last + 2], 255);
    for (int i = 0; i < count; ++i)
      out[i] = offsets[i] == last ? last_pixel : load<Rgba>(base + offsets[i]) | kOpaqueBits;
    return;
  }
  convert([offsets](int i) { return offsets[i]; }, count, out);
  settle_alpha(out, count);
}

}  // namespace fewhue
