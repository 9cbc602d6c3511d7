// libimagequant's C interface, as fewhue provides it. This header is fewhue's own work, under its
// MIT licence, and was written from that library's public manual and its observed behaviour.
//
// An object belongs to one thread at a time. A null handle gives LIQ_INVALID_POINTER, null or -1.
#pragma once

#include <stddef.h>

#if !defined(_WIN32)
#define LIQ_EXPORT __attribute__((visibility("default")))
#elif defined(imagequant_EXPORTS)
#define LIQ_EXPORT __declspec(dllexport)
#else
#define LIQ_EXPORT
#endif

// Of the interface, and not of fewhue.
#define LIQ_VERSION 21700
#define LIQ_VERSION_STRING "2.17.0"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct liq_attr liq_attr;
typedef struct liq_image liq_image;
typedef struct liq_histogram liq_histogram;
typedef struct liq_result liq_result;

// With straight alpha. A pixel is one of these.
typedef struct liq_color {
  unsigned char r, g, b, a;
} liq_color;

typedef struct liq_palette {
  unsigned int count;
  liq_color entries[256];
} liq_palette;

typedef struct liq_histogram_entry {
  liq_color color;
  unsigned int count;
} liq_histogram_entry;

typedef enum liq_error {
  LIQ_OK = 0,
  LIQ_QUALITY_TOO_LOW = 99,
  LIQ_VALUE_OUT_OF_RANGE = 100,
  LIQ_OUT_OF_MEMORY = 101,
  LIQ_ABORTED = 102,
  LIQ_BITMAP_NOT_AVAILABLE = 103,  // a histogram is empty
  LIQ_BUFFER_TOO_SMALL = 104,      // or a background has another size
  LIQ_INVALID_POINTER = 105,
  LIQ_UNSUPPORTED = 106
} liq_error;

// What an image owns is freed with the `free` of the attributes that it was made with.
enum liq_ownership { LIQ_OWN_ROWS = 4, LIQ_OWN_PIXELS = 8, LIQ_COPY_PIXELS = 16 };

// Callbacks run on the calling thread. Progress returns 0 to abort.
typedef int liq_progress_callback_function(float percent, void* user);
typedef void liq_log_callback_function(const liq_attr* attr, const char* message, void* user);
typedef void liq_log_flush_callback_function(const liq_attr* attr, void* user);
typedef void liq_image_get_rgba_row_callback(liq_color* out, int row, int width, void* user);

LIQ_EXPORT int liq_version(void);

// Attributes. Objects that were made with them may outlive them.

LIQ_EXPORT liq_attr* liq_attr_create(void);
// The two functions serve the handles and what they own, but not working memory.
LIQ_EXPORT liq_attr* liq_attr_create_with_allocator(void* (*allocate)(size_t),
                                                    void (*release)(void*));
LIQ_EXPORT liq_attr* liq_attr_copy(const liq_attr* attr);
LIQ_EXPORT void liq_attr_destroy(liq_attr* attr);

// 2 to 256, and 256 at first.
LIQ_EXPORT liq_error liq_set_max_colors(liq_attr* attr, int colors);
LIQ_EXPORT int liq_get_max_colors(const liq_attr* attr);
// 1 to 10, and 4 at first. 1 is fewhue's best effort, 10 its fast one, and the rest its normal one.
LIQ_EXPORT liq_error liq_set_speed(liq_attr* attr, int speed);
LIQ_EXPORT int liq_get_speed(const liq_attr* attr);
// 0 to 100. Under the minimum, quantizing fails; the maximum is reached with fewer colours.
LIQ_EXPORT liq_error liq_set_quality(liq_attr* attr, int minimum, int maximum);
LIQ_EXPORT int liq_get_min_quality(const liq_attr* attr);
LIQ_EXPORT int liq_get_max_quality(const liq_attr* attr);
// 0 to 4: how many low bits of each channel the palette does without.
LIQ_EXPORT liq_error liq_set_min_posterization(liq_attr* attr, int bits);
LIQ_EXPORT int liq_get_min_posterization(const liq_attr* attr);
// These two do nothing.
LIQ_EXPORT liq_error liq_set_min_opacity(liq_attr* attr, int opacity);
LIQ_EXPORT int liq_get_min_opacity(const liq_attr* attr);
// The clear entry comes last in the palette, and not first.
LIQ_EXPORT void liq_set_last_index_transparent(liq_attr* attr, int is_last);

LIQ_EXPORT void liq_attr_set_progress_callback(liq_attr* attr,
                                               liq_progress_callback_function* progress,
                                               void* user);
LIQ_EXPORT void liq_set_log_callback(liq_attr* attr, liq_log_callback_function* log, void* user);
// Called before the log callback is replaced, and before the attributes are destroyed.
LIQ_EXPORT void liq_set_log_flush_callback(liq_attr* attr, liq_log_flush_callback_function* flush,
                                           void* user);

// Images. They borrow their pixels. Gamma is at most 1, and 0 stands for sRGB's 0.45455.

LIQ_EXPORT liq_image* liq_image_create_rgba(const liq_attr* attr, const void* pixels, int width,
                                            int height, double gamma);
LIQ_EXPORT liq_image* liq_image_create_rgba_rows(const liq_attr* attr, void* const rows[],
                                                 int width, int height, double gamma);
// Each call that needs the pixels asks for every row, and holds them until it returns.
LIQ_EXPORT liq_image* liq_image_create_custom(const liq_attr* attr,
                                              liq_image_get_rgba_row_callback* get_row, void* user,
                                              int width, int height, double gamma);
LIQ_EXPORT void liq_image_destroy(liq_image* image);
LIQ_EXPORT int liq_image_get_width(const liq_image* image);
LIQ_EXPORT int liq_image_get_height(const liq_image* image);

// LIQ_OWN_ROWS, LIQ_OWN_PIXELS or both. With rows, the pixels are one block at the lowest of them.
LIQ_EXPORT liq_error liq_image_set_memory_ownership(liq_image* image, int flags);
// Fixed colours end the palette, in order. Those for which it has no room are dropped.
LIQ_EXPORT liq_error liq_image_add_fixed_color(liq_image* image, liq_color color);
// A byte for each pixel: how much it counts. LIQ_OWN_PIXELS or LIQ_COPY_PIXELS.
LIQ_EXPORT liq_error liq_image_set_importance_map(liq_image* image, unsigned char* map, size_t size,
                                                  enum liq_ownership ownership);
// The image then owns the background. If the palette has a clear entry, remapping gives it to the
// pixels that the background shows at least as well.
LIQ_EXPORT liq_error liq_image_set_background(liq_image* image, liq_image* background);

// Histograms, for one palette of many images.

LIQ_EXPORT liq_histogram* liq_histogram_create(const liq_attr* attr);
LIQ_EXPORT void liq_histogram_destroy(liq_histogram* histogram);
LIQ_EXPORT liq_error liq_histogram_add_image(liq_histogram* histogram, const liq_attr* attr,
                                             liq_image* image);
LIQ_EXPORT liq_error liq_histogram_add_colors(liq_histogram* histogram, const liq_attr* attr,
                                              const liq_histogram_entry entries[], int count,
                                              double gamma);
LIQ_EXPORT liq_error liq_histogram_add_fixed_color(liq_histogram* histogram, liq_color color,
                                                   double gamma);

// Results: a palette, which remapping never changes. Entries with alpha come first.

LIQ_EXPORT liq_error liq_image_quantize(liq_image* image, liq_attr* attr, liq_result** result);
LIQ_EXPORT liq_error liq_histogram_quantize(liq_histogram* histogram, liq_attr* attr,
                                            liq_result** result);
// Null after any error.
LIQ_EXPORT liq_result* liq_quantize_image(liq_attr* attr, liq_image* image);
LIQ_EXPORT void liq_result_destroy(liq_result* result);

// It lasts as long as the result.
LIQ_EXPORT const liq_palette* liq_get_palette(liq_result* result);
// Of the palette: between 0 and 1, and at first that of the image.
LIQ_EXPORT liq_error liq_set_output_gamma(liq_result* result, double gamma);
LIQ_EXPORT double liq_get_output_gamma(const liq_result* result);
// 0 to 1, and 0 at first.
LIQ_EXPORT liq_error liq_set_dithering_level(liq_result* result, float level);
LIQ_EXPORT void liq_result_set_progress_callback(liq_result* result,
                                                 liq_progress_callback_function* progress,
                                                 void* user);

// An index for each pixel, in packed rows or through a pointer to each row.
LIQ_EXPORT liq_error liq_write_remapped_image(liq_result* result, liq_image* image, void* indices,
                                              size_t size);
LIQ_EXPORT liq_error liq_write_remapped_image_rows(liq_result* result, liq_image* image,
                                                   unsigned char** rows);

// A squared error, and a quality of 0 to 100. Those of remapping are -1 until there has been one.
LIQ_EXPORT double liq_get_quantization_error(const liq_result* result);
LIQ_EXPORT int liq_get_quantization_quality(const liq_result* result);
LIQ_EXPORT double liq_get_remapping_error(const liq_result* result);
LIQ_EXPORT int liq_get_remapping_quality(const liq_result* result);

#ifdef __cplusplus
}
#endif
