#include <algorithm>
#include <climits>
#include <cmath>

#include "handles.hpp"

using namespace imagequant;

namespace {

// Callers count the bytes of an image in an int.
constexpr int kMostPixels = INT_MAX / 4;
// An importance of 0 still counts for this much, so that a map of zeros is like any even one.
constexpr float kLeastWeight = 1.0F / 16;

liq_image* create_image(const liq_attr* attr, int width, int height, double gamma) {
  if (attr == nullptr || width <= 0 || height <= 0 || width > kMostPixels / height) return nullptr;
  if (!is_gamma(gamma)) return nullptr;
  return create<liq_image>(attr->allocator, width, height, or_usual(gamma));
}

using Levels = std::array<std::uint8_t, 256>;

Levels gamma_table(double from, double to) {
  Levels levels;
  for (int level = 0; level < 256; ++level)
    levels[level] =
        static_cast<std::uint8_t>(std::lround(255 * std::pow(level / 255.0, to / from)));
  return levels;
}

Color through(const Levels& levels, Color c) {
  return {levels[c.r], levels[c.g], levels[c.b], c.a};
}

fewhue::ImageView as_given(const liq_image& image) {
  constexpr auto kRgba = fewhue::Channels::rgba;
  if (image.pixels != nullptr) return {image.pixels, image.width, image.height, kRgba};
  if (image.rows != nullptr)
    return fewhue::view_of_rows(image.rows, image.width, image.height, kRgba);
  const auto fill = [&](std::int64_t y, void* row) {
    image.get_row.call(static_cast<liq_color*>(row), static_cast<int>(y), image.width,
                       image.get_row.user);
  };
  return fewhue::read_rows(fill, image.width, image.height, kRgba);
}

}  // namespace

void imagequant::convert_gamma(Color* colors, std::size_t count, double from, double to) {
  if (from == to) return;
  const Levels levels = gamma_table(from, to);
  std::transform(colors, colors + count, colors, [&](Color c) { return through(levels, c); });
}

fewhue::ImageView imagequant::pixels_of(const liq_image& image) {
  fewhue::ImageView given = as_given(image);
  if (image.gamma == kUsualGamma) return given;
  const Levels levels = gamma_table(image.gamma, kUsualGamma);
  const auto fill = [&](std::int64_t y, void* row) {
    std::transform(row_of(given, y), row_of(given, y) + image.width, static_cast<Color*>(row),
                   [&](Color c) { return through(levels, c); });
  };
  return fewhue::read_rows(fill, image.width, image.height, given.channels);
}

liq_error imagequant::add_fixed(Palette& fixed, liq_color color, double gamma) {
  if (fixed.size() == kMostColors) return LIQ_UNSUPPORTED;
  return guarded([&] {
    fixed.push_back({color.r, color.g, color.b, color.a});
    convert_gamma(&fixed.back(), 1, gamma, kUsualGamma);
    return LIQ_OK;
  });
}

liq_image* liq_image_create_rgba(const liq_attr* attr, const void* pixels, int width, int height,
                                 double gamma) {
  liq_image* image = pixels != nullptr ? create_image(attr, width, height, gamma) : nullptr;
  if (image != nullptr) image->pixels = pixels;
  return image;
}

liq_image* liq_image_create_rgba_rows(const liq_attr* attr, void* const rows[], int width,
                                      int height, double gamma) {
  liq_image* image = create_image(attr, width, height, gamma);
  if (image != nullptr && has_rows(rows, height)) {
    image->rows = rows;
    return image;
  }
  destroy(image);
  return nullptr;
}

liq_image* liq_image_create_custom(const liq_attr* attr, liq_image_get_rgba_row_callback* get_row,
                                   void* user, int width, int height, double gamma) {
  liq_image* image = get_row != nullptr ? create_image(attr, width, height, gamma) : nullptr;
  if (image != nullptr) image->get_row = {get_row, user};
  return image;
}

void liq_image_destroy(liq_image* image) {
  if (image == nullptr) return;
  for (const void* owned : {image->owned_pixels, image->owned_rows, image->owned_map}) {
    if (owned != nullptr) image->allocator.release(const_cast<void*>(owned));
  }
  liq_image_destroy(image->background);
  destroy(image);
}

int liq_image_get_width(const liq_image* image) { return image != nullptr ? image->width : -1; }
int liq_image_get_height(const liq_image* image) { return image != nullptr ? image->height : -1; }

liq_error liq_image_set_memory_ownership(liq_image* image, int flags) {
  if (image == nullptr) return LIQ_INVALID_POINTER;
  const bool by_rows = image->rows != nullptr;
  const int ownable = by_rows                    ? LIQ_OWN_ROWS | LIQ_OWN_PIXELS
                      : image->pixels != nullptr ? LIQ_OWN_PIXELS
                                                 : 0;
  if (flags == 0 || (flags & ~ownable) != 0) return LIQ_VALUE_OUT_OF_RANGE;
  if ((flags & LIQ_OWN_ROWS) != 0) image->owned_rows = static_cast<const void*>(image->rows);
  if ((flags & LIQ_OWN_PIXELS) != 0) {
    image->owned_pixels =
        by_rows ? *std::min_element(image->rows, image->rows + image->height, std::less<>())
                : image->pixels;
  }
  return LIQ_OK;
}

liq_error liq_image_add_fixed_color(liq_image* image, liq_color color) {
  return image != nullptr ? add_fixed(image->fixed, color, image->gamma) : LIQ_INVALID_POINTER;
}

liq_error liq_image_set_importance_map(liq_image* image, unsigned char* map, size_t size,
                                       liq_ownership ownership) {
  if (image == nullptr || map == nullptr) return LIQ_INVALID_POINTER;
  if (size < image->size()) return LIQ_BUFFER_TOO_SMALL;
  if (ownership != LIQ_OWN_PIXELS && ownership != LIQ_COPY_PIXELS) return LIQ_UNSUPPORTED;
  return guarded([&] {
    image->weights.resize(image->size());
    std::transform(map, map + image->size(), image->weights.begin(),
                   [](float importance) { return std::max(importance, kLeastWeight); });
    if (ownership == LIQ_OWN_PIXELS && map != image->owned_map) {
      if (image->owned_map != nullptr)
        image->allocator.release(const_cast<void*>(image->owned_map));
      image->owned_map = map;
    }
    return LIQ_OK;
  });
}

liq_error liq_image_set_background(liq_image* image, liq_image* background) {
  if (image == nullptr || background == nullptr) return LIQ_INVALID_POINTER;
  if (background == image || background->background != nullptr) return LIQ_UNSUPPORTED;
  if (background->width != image->width || background->height != image->height)
    return LIQ_BUFFER_TOO_SMALL;
  if (background != image->background)
    liq_image_destroy(std::exchange(image->background, background));
  return LIQ_OK;
}
