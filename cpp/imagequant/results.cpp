// Designing a palette, and mapping to it.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "handles.hpp"

using namespace imagequant;

namespace {

// Our MSE for each unit of libimagequant's error, for the same picture.
constexpr double kMsePerError = 6.3;
// For a maximum quality, it leaves about this share of the error that the quality allows. With
// less, photos come out larger than its own, and with more, icons look worse.
constexpr double kOvershoot = 0.63;
// The strength that makes files as large as fewhue's adaptive dither, which is level 1.
constexpr double kFullStrength = 0.7;
// Of the progress of quantizing an image, in percent.
constexpr double kSurveyShare = 30;

// The most error at each quality, as measured on libimagequant 2.17. Lines join the points.
struct Grade {
  int quality;
  double error;
};
constexpr Grade kScale[] = {{0, 1000},  {1, 207},   {2, 120},   {3, 90},    {5, 65.3},
                            {7, 54},    {10, 44.6}, {15, 35.8}, {20, 32},   {30, 26.7},
                            {50, 17.3}, {70, 9.5},  {85, 4.5},  {99, 0.32}, {100, 0}};

double most_error(int quality) {
  const Grade* above = std::find_if(kScale + 1, std::end(kScale),
                                    [&](Grade grade) { return grade.quality >= quality; });
  const Grade below = above[-1];
  return above->error + (below.error - above->error) * (above->quality - quality) /
                            (above->quality - below.quality);
}

int quality_of(double error) {
  if (error < 0) return -1;
  int quality = 100;
  while (quality > 0 && error > most_error(quality)) --quality;
  return quality;
}

// The nearest colour whose low bits repeat its high ones.
Color posterized(Color c, int bits) {
  const auto level = [bits](int value) {
    const int high = (value * (255 >> bits) + 127) / 255 << bits;
    return static_cast<std::uint8_t>(high | high >> (8 - bits));
  };
  return {level(c.r), level(c.g), level(c.b), level(c.a)};
}

bool is_clear(Color color) { return color.a == 0; }

// Appends the colour, unless the palette has one that looks the same.
void include(Palette& palette, Color color) {
  if (is_clear(color)) color = {0, 0, 0, 0};
  if (std::find(palette.begin(), palette.end(), color) == palette.end()) palette.push_back(color);
}

fewhue::Options design_options(const liq_attr& attr, double from = 0, double to = 100) {
  fewhue::Options options = options_with(attr.progress, from, to);
  options.colors = attr.colors;
  if (attr.speed == 1) options.method_options["effort"] = "best";
  if (attr.speed == 10) options.method_options["effort"] = "fast";
  return options;
}

void add(liq_histogram& histogram, fewhue::Options options, const fewhue::ImageView& pixels,
         double gamma, double times) {
  histogram.progress = std::exchange(options.progress, [&histogram](double done) {
    return !histogram.progress || histogram.progress(done);
  });
  if (!histogram.designer) histogram.designer.emplace(options);
  histogram.designer->add_repeated(pixels, times);
  histogram.gamma = gamma;
}

void add_image(liq_histogram& histogram, const fewhue::Options& options, const liq_image& image) {
  fewhue::ImageView pixels = pixels_of(image);
  if (!image.weights.empty()) pixels.weights = image.weights.data();
  add(histogram, options, pixels, image.gamma, 1);
  for (const Color color : image.fixed) {
    if (histogram.fixed.size() < kMostColors) histogram.fixed.push_back(color);
  }
}

// The free entries with their alpha in order, and then the fixed ones.
Palette arranged(const Palette& designed, Palette keep, const Palette& fixed,
                 const liq_attr& attr) {
  const auto kept = static_cast<std::ptrdiff_t>(keep.size());
  // Entries that posterizing joins stay joined: users ask for it to get a smaller file.
  for (const Color color : designed) include(keep, posterized(color, attr.posterization));
  Palette palette(keep.begin() + kept, keep.end());
  const auto opaque =
      std::stable_partition(palette.begin(), palette.end(), [](Color c) { return c.a < 255; });
  std::stable_partition(palette.begin(), opaque, is_clear);
  palette.insert(palette.end(), fixed.begin(), fixed.end());
  if (attr.clear_last && is_clear(palette[0]))
    std::rotate(palette.begin(), palette.begin() + 1, palette.end());
  return palette;
}

void show_in_gamma(liq_result& result, double gamma) {
  std::array<Color, kMostColors> colors;
  const auto end = std::copy(result.palette.begin(), result.palette.end(), colors.begin());
  convert_gamma(colors.data(), result.palette.size(), kUsualGamma, gamma);
  std::transform(colors.begin(), end, result.shown.entries, [&](Color color) {
    const Color c = posterized(color, result.posterization);
    return liq_color{c.r, c.g, c.b, c.a};
  });
  result.shown.count = static_cast<unsigned>(result.palette.size());
  result.gamma = gamma;
}

liq_error quantize(const liq_histogram& histogram, const liq_attr& attr, double done,
                   liq_result*& result) {
  if (!histogram.designer) return LIQ_BITMAP_NOT_AVAILABLE;
  fewhue::Options options = design_options(attr, done);
  Palette fixed = histogram.fixed;
  fixed.resize(std::min<std::size_t>(fixed.size(), attr.colors));
  for (Color& color : fixed) include(options.keep, color = posterized(color, attr.posterization));
  options.colors -= static_cast<int>(fixed.size() - options.keep.size());  // repeats take room too

  const double enough =
      std::min(most_error(attr.max_quality) * kOvershoot, most_error(attr.min_quality));
  const fewhue::Design design = histogram.designer->design(options, enough * kMsePerError);
  Palette palette = arranged(design.palette, options.keep, fixed, attr);
  const double error = design.mse / kMsePerError;
  if (attr.log.call != nullptr) {
    char message[80];
    std::snprintf(message, sizeof message, "  fewhue chose %zu colours, with quality %d",
                  palette.size(), quality_of(error));
    attr.log.call(&attr, message, attr.log.user);
  }
  if (quality_of(error) < attr.min_quality) return LIQ_QUALITY_TOO_LOW;

  const bool fitted = 2 * fixed.size() <= palette.size();
  result =
      create<liq_result>(attr.allocator, std::move(palette), attr.posterization, fitted, error);
  if (result == nullptr) return LIQ_OUT_OF_MEMORY;
  show_in_gamma(*result, histogram.gamma);
  return LIQ_OK;
}

// Squared, and summed over a black page and a white one.
std::int64_t distance(Color x, Color y) {
  const auto of = [&](int from, int to) {
    const std::int64_t on_black = from * x.a - to * y.a, on_white = on_black - 255 * (x.a - y.a);
    return on_black * on_black + on_white * on_white;
  };
  return of(x.r, y.r) + of(x.g, y.g) + of(x.b, y.b);
}

void reveal_background(const fewhue::ImageView& pixels, const liq_image& background,
                       const Palette& palette, std::uint8_t* index) {
  const auto clear = std::find_if(palette.begin(), palette.end(), is_clear);
  if (clear == palette.end()) return;
  const fewhue::ImageView behind = pixels_of(background);
  for (int y = 0; y < pixels.height; ++y) {
    const Color *wanted = row_of(pixels, y), *there = row_of(behind, y);
    for (int x = 0; x < pixels.width; ++x, ++index) {
      if (distance(wanted[x], there[x]) <= distance(wanted[x], palette[*index]))
        *index = static_cast<std::uint8_t>(clear - palette.begin());
    }
  }
}

void remap(liq_result& result, const liq_image& image, std::uint8_t* indices) {
  fewhue::Options options = options_with(result.progress);
  if (result.dither > 0) options.dither = fewhue::Dither::floyd_steinberg;
  if (result.dither < 1) options.dither_strength = result.dither * kFullStrength;
  options.fitted = result.fitted;
  options.measure = true;
  const fewhue::ImageView pixels = pixels_of(image);
  result.remapping_error =
      *fewhue::remap(pixels, result.palette, options, indices).mse / kMsePerError;
  if (image.background != nullptr)
    reveal_background(pixels, *image.background, result.palette, indices);
}

}  // namespace

liq_histogram* liq_histogram_create(const liq_attr* attr) {
  return attr != nullptr ? create<liq_histogram>(attr->allocator) : nullptr;
}

void liq_histogram_destroy(liq_histogram* histogram) { destroy(histogram); }

liq_error liq_histogram_add_image(liq_histogram* histogram, const liq_attr* attr,
                                  liq_image* image) {
  if (histogram == nullptr || attr == nullptr || image == nullptr) return LIQ_INVALID_POINTER;
  return guarded([&] {
    add_image(*histogram, design_options(*attr), *image);
    return LIQ_OK;
  });
}

liq_error liq_histogram_add_colors(liq_histogram* histogram, const liq_attr* attr,
                                   const liq_histogram_entry entries[], int count, double gamma) {
  if (histogram == nullptr || attr == nullptr || entries == nullptr) return LIQ_INVALID_POINTER;
  if (count <= 0 || !is_gamma(gamma) || gamma == 1) return LIQ_VALUE_OUT_OF_RANGE;
  return guarded([&] {
    Palette colors;
    std::vector<float> weights;
    double total = 0;
    std::for_each(entries, entries + count, [&](liq_histogram_entry entry) {
      if (entry.count == 0) return;
      colors.push_back({entry.color.r, entry.color.g, entry.color.b, entry.color.a});
      total += weights.emplace_back(static_cast<float>(entry.count));
    });
    if (colors.empty()) return LIQ_OK;
    convert_gamma(colors.data(), colors.size(), or_usual(gamma), kUsualGamma);
    // In a column, no entry is taken for the neighbour of another.
    fewhue::ImageView column(colors.data(), 1, static_cast<int>(colors.size()),
                             fewhue::Channels::rgba);
    column.weights = weights.data();
    add(*histogram, design_options(*attr), column, or_usual(gamma),
        total / static_cast<double>(colors.size()));
    return LIQ_OK;
  });
}

liq_error liq_histogram_add_fixed_color(liq_histogram* histogram, liq_color color, double gamma) {
  return histogram != nullptr ? add_fixed(histogram->fixed, color, or_usual(gamma))
                              : LIQ_INVALID_POINTER;
}

liq_error liq_histogram_quantize(liq_histogram* histogram, liq_attr* attr, liq_result** result) {
  if (result != nullptr) *result = nullptr;
  if (histogram == nullptr || attr == nullptr || result == nullptr) return LIQ_INVALID_POINTER;
  return guarded([&] { return quantize(*histogram, *attr, 0, *result); });
}

liq_error liq_image_quantize(liq_image* image, liq_attr* attr, liq_result** result) {
  if (result != nullptr) *result = nullptr;
  if (attr == nullptr || result == nullptr) return LIQ_INVALID_POINTER;
  if (image == nullptr) return LIQ_UNSUPPORTED;  // as libimagequant answers
  return guarded([&] {
    liq_histogram histogram = {attr->allocator};
    add_image(histogram, design_options(*attr, 0, kSurveyShare), *image);
    return quantize(histogram, *attr, kSurveyShare, *result);
  });
}

liq_result* liq_quantize_image(liq_attr* attr, liq_image* image) {
  liq_result* result = nullptr;
  liq_image_quantize(image, attr, &result);
  return result;
}

void liq_result_destroy(liq_result* result) { destroy(result); }

const liq_palette* liq_get_palette(liq_result* result) {
  return result != nullptr ? &result->shown : nullptr;
}

liq_error liq_set_output_gamma(liq_result* result, double gamma) {
  if (result == nullptr) return LIQ_INVALID_POINTER;
  if (!(gamma > 0 && gamma < 1)) return LIQ_VALUE_OUT_OF_RANGE;
  show_in_gamma(*result, gamma);
  return LIQ_OK;
}

liq_error liq_set_dithering_level(liq_result* result, float level) {
  if (result == nullptr) return LIQ_INVALID_POINTER;
  if (!(level >= 0 && level <= 1)) return LIQ_VALUE_OUT_OF_RANGE;
  result->dither = level;
  return LIQ_OK;
}

void liq_result_set_progress_callback(liq_result* result, liq_progress_callback_function* progress,
                                      void* user) {
  if (result != nullptr) result->progress = {progress, user};
}

liq_error liq_write_remapped_image(liq_result* result, liq_image* image, void* indices,
                                   size_t size) {
  if (result == nullptr || image == nullptr || indices == nullptr) return LIQ_INVALID_POINTER;
  if (size < image->size()) return LIQ_BUFFER_TOO_SMALL;
  return guarded([&] {
    remap(*result, *image, static_cast<std::uint8_t*>(indices));
    return LIQ_OK;
  });
}

liq_error liq_write_remapped_image_rows(liq_result* result, liq_image* image,
                                        unsigned char** rows) {
  if (result == nullptr || image == nullptr || !has_rows(rows, image->height))
    return LIQ_INVALID_POINTER;
  return guarded([&] {
    std::vector<std::uint8_t> indices(image->size());
    remap(*result, *image, indices.data());
    const std::size_t width = image->width;
    for (int y = 0; y < image->height; ++y) std::memcpy(rows[y], &indices[y * width], width);
    return LIQ_OK;
  });
}

double liq_get_output_gamma(const liq_result* result) {
  return result != nullptr ? result->gamma : -1;
}
double liq_get_quantization_error(const liq_result* result) {
  return result != nullptr ? result->error : -1;
}
double liq_get_remapping_error(const liq_result* result) {
  return result != nullptr ? result->remapping_error : -1;
}
int liq_get_quantization_quality(const liq_result* result) {
  return quality_of(liq_get_quantization_error(result));
}
int liq_get_remapping_quality(const liq_result* result) {
  return quality_of(liq_get_remapping_error(result));
}
