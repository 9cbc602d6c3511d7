// Reads any ImageView as Rgba words. Nothing else touches the caller's pixels.
#pragma once

#include <fewhue/fewhue.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/color.hpp"
#include "base/job.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

// Pixels are handled in runs that stay in the first-level cache.
constexpr int kRun = 1024;
template <class T>
using RunOf = std::array<T, kRun + kPad>;

struct AlphaKinds {
  bool clear = false, translucent = false, opaque = false;

  void include(const AlphaKinds& other) {
    clear |= other.clear;
    translucent |= other.translucent;
    opaque |= other.opaque;
  }
};

// The pixels with alpha 0, with alpha 255, and the rest.
enum class Layer { clear, translucent, opaque };
constexpr std::array<Layer, 3> kLayers = {Layer::clear, Layer::translucent, Layer::opaque};

constexpr Layer layer_of(Rgba color) {
  return is_opaque(color) ? Layer::opaque : alpha(color) == 0 ? Layer::clear : Layer::translucent;
}
constexpr bool has_layer(const AlphaKinds& kinds, Layer layer) {
  if (layer == Layer::translucent) return kinds.translucent;
  return layer == Layer::clear ? kinds.clear : kinds.opaque;
}

// The place within 0..length-1 that shows at `at` if the ends are mirrors.
constexpr std::int64_t mirrored(std::int64_t at, std::int64_t length) {
  if (at >= 0 && at < length) return at;
  const std::int64_t place = (at < 0 ? -1 - at : at) % (2 * length);
  return std::min(place, 2 * length - 1 - place);
}

class Image {
 public:
  // Checks the view, and every sample and weight in it.
  Image(const ImageView& view, Job& job);

  // Indices in packed rows, each within the palette. Both are borrowed, and may change.
  Image(const Colors& palette, const std::uint8_t* indices, std::int64_t width,
        std::int64_t height);
  // The core's own pixels, in rows that start `stride` pixels apart.
  Image(const Rgba* pixels, std::int64_t width, std::int64_t height, std::int64_t stride,
        bool has_alpha = true);

  // From now on alpha under `least` reads as 0, and all other alpha as 255.
  void cut_alpha(int least) { alpha_cut_ = least; }

  // One layer that the image has; all else reads as clear. The clear layer itself reads as its
  // hidden colours, opaque.
  Image only(Layer layer) const {
    Image part = *this;
    part.layer_ = layer;
    return part;
  }

  // Clear pixels keep their colours.
  Image with_hidden_colors() const {
    Image whole = *this;
    whole.hides_colors_ = false;
    return whole;
  }

  // Whether samples have 16 bits; and then the image of their high bytes, or of their low ones.
  bool is_deep() const { return view_.depth == Depth::uint16 && !view_.background; }
  Image bytes_of_samples(bool high) const;

  std::int64_t width() const { return view_.width; }
  std::int64_t height() const { return view_.height; }
  std::int64_t size() const { return view_.width * view_.height; }
  const float* weights() const { return view_.weights; }
  const float* importance() const { return view_.importance; }
  double total_weight() const { return total_weight_; }
  bool is_grey() const;
  bool has_alpha_channel() const;
  AlphaKinds alpha_kinds(Job& job) const;

  // `count` pixels in raster order, from pixel number `start`. Writes no padding.
  void read(std::int64_t start, int count, Rgba* out) const;

  // Part of a row, which may reach outside the image, where that is mirrored.
  void read_mirrored(std::int64_t x, std::int64_t y, int count, Rgba* out) const;

  // Hints that part of a row, which may reach outside the image, will soon be read.
  void prefetch(std::int64_t x, std::int64_t y, int count) const;

  // Scattered pixels, by byte offset.
  std::ptrdiff_t offset(std::int64_t x, std::int64_t y) const {
    return static_cast<std::ptrdiff_t>(y * view_.row_stride + x * view_.pixel_stride);
  }
  void gather(const std::ptrdiff_t* offsets, int count, Rgba* out) const;
  // One pixel; outside the image, the nearest on its edge.
  Rgba clamped_pixel(std::int64_t x, std::int64_t y) const;

 private:
  template <class Offset>
  void convert(Offset offset_of, int count, Rgba* out) const;
  void read_row(std::ptrdiff_t first, int count, Rgba* out) const;
  void settle_alpha(Rgba* pixels, int count) const;

  ImageView view_;
  double total_weight_ = 0;
  int alpha_cut_ = 0;
  std::optional<Layer> layer_;
  bool hides_colors_ = true;
  const Colors* palette_ = nullptr;  // if the view holds indices
};

}  // namespace fewhue
