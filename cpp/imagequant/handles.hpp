// What libimagequant's handles hold, and how they are made and freed.
#pragma once

#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "libimagequant.h"

namespace imagequant {

using fewhue::Color;
using fewhue::Palette;

// Pixels and palettes are held in this gamma, whatever the caller's.
constexpr double kUsualGamma = 0.45455;
constexpr std::size_t kMostColors = 256;

struct Allocator {
  void* (*allocate)(std::size_t) = std::malloc;
  void (*release)(void*) = std::free;
};

template <class Function>
struct Callback {
  Function* call = nullptr;
  void* user = nullptr;
};
using Progress = Callback<liq_progress_callback_function>;

// Null if there is no memory. `parts` follow the allocator in the handle.
template <class Handle, class... Parts>
Handle* create(const Allocator& allocator, Parts&&... parts) {
  void* memory = allocator.allocate(sizeof(Handle));
  return memory == nullptr ? nullptr
                           : new (memory) Handle{allocator, std::forward<Parts>(parts)...};
}

template <class Handle>
void destroy(Handle* handle) {
  if (handle == nullptr) return;
  const Allocator allocator = handle->allocator;
  handle->~Handle();
  allocator.release(handle);
}

// Returns the code that work() returns, or the one for what it throws.
template <class Work>
liq_error guarded(const Work& work) noexcept {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return LIQ_OUT_OF_MEMORY;
  } catch (const std::invalid_argument&) {
    return LIQ_VALUE_OUT_OF_RANGE;
  } catch (...) {  // Cancelled, or a callback's own
    return LIQ_ABORTED;
  }
}

// The options of every call, whose progress goes from `from` to `to` percent.
fewhue::Options options_with(const Progress& progress, double from = 0, double to = 100);

inline bool is_gamma(double gamma) { return gamma >= 0 && gamma <= 1; }
inline double or_usual(double gamma) { return gamma > 0 ? gamma : kUsualGamma; }
void convert_gamma(Color* colors, std::size_t count, double from, double to);

template <class Row>
bool has_rows(const Row* rows, int height) {
  return rows != nullptr && std::find(rows, rows + height, nullptr) == rows + height;
}

// In the usual gamma.
fewhue::ImageView pixels_of(const liq_image& image);
inline const Color* row_of(const fewhue::ImageView& pixels, std::int64_t y) {
  return reinterpret_cast<const Color*>(static_cast<const char*>(pixels.data) +
                                        y * pixels.row_stride);
}

liq_error add_fixed(Palette& fixed, liq_color color, double gamma);

}  // namespace imagequant

struct liq_attr {
  imagequant::Allocator allocator;
  int colors = 256, speed = 4, min_quality = 0, max_quality = 100, posterization = 0;
  bool clear_last = false;
  imagequant::Progress progress = {};
  imagequant::Callback<liq_log_callback_function> log = {};
  imagequant::Callback<liq_log_flush_callback_function> flush = {};
};

struct liq_image {
  imagequant::Allocator allocator;
  int width, height;
  double gamma;
  // One of these three is set.
  const void* pixels = nullptr;
  void* const* rows = nullptr;
  imagequant::Callback<liq_image_get_rgba_row_callback> get_row = {};

  const void *owned_pixels = nullptr, *owned_rows = nullptr, *owned_map = nullptr;
  liq_image* background = nullptr;
  fewhue::Palette fixed = {};
  std::vector<float> weights = {};

  std::size_t size() const { return static_cast<std::size_t>(width) * height; }
};

struct liq_histogram {
  imagequant::Allocator allocator;
  std::optional<fewhue::PaletteDesigner> designer = {};  // once it has colours
  // For the designer, whose options cannot change.
  std::function<bool(double)> progress = {};
  fewhue::Palette fixed = {};
  double gamma = imagequant::kUsualGamma;  // of what came last
};

struct liq_result {
  imagequant::Allocator allocator;
  fewhue::Palette palette;
  int posterization;
  bool fitted;  // whether most entries were free to suit the pixels
  double error, remapping_error = -1;
  float dither = 0;
  imagequant::Progress progress = {};
  double gamma = 0;
  liq_palette shown = {};  // the palette in that gamma
};
