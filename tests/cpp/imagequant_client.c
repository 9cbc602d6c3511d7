// One sequence of calls, good and bad, that prints what each returns. It must print the same with
// the drop-in as with libimagequant itself.
#include <libimagequant.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(value) printf("%s = %g\n", #value, (double)(value))
#define FOR_EACH(type, name, ...)                   \
  for (type all[] = {__VA_ARGS__}, *at = all, name; \
       at < all + sizeof all / sizeof *all && (name = *at, printf("%g: ", 1. * name)); ++at)

enum { kSide = 32, kSize = kSide * kSide };
static liq_color pixels[kSide][kSide];
static unsigned char bytes[kSize];
static const liq_color kRed = {255, 0, 0, 255};

static int blocks, messages, flushes;
static void* allocate(size_t size) { return ++blocks, malloc(size); }
static void release(void* block) { blocks -= block != NULL, free(block); }
static void* refuse(size_t size) { return (void)size, NULL; }
static void count_message(const liq_attr* attr, const char* message, void* user) {
  *(int*)user += attr != NULL && *message != '\0';
}
static void count_flush(const liq_attr* attr, void* user) { *(int*)user += attr != NULL; }
static int stop(float percent, void* user) { return percent < 0 && user != NULL; }
static void get_row(liq_color* out, int row, int width, void* user) {
  memcpy(out, (liq_color*)user + row * width, width * sizeof *out);
}

static liq_image* image_of(const liq_attr* attr) {
  return liq_image_create_rgba(attr, pixels, kSide, kSide, 0);
}

static int was_made(liq_image* image) {
  liq_image_destroy(image);
  return image != NULL;
}

static liq_error quantized(liq_image* image, liq_attr* attr) {
  liq_result* result = NULL;
  const liq_error code = liq_image_quantize(image, attr, &result);
  liq_result_destroy(result);
  return code;
}

static void attributes(liq_attr* attr) {
  liq_attr* const both[] = {attr, NULL};
  for (int i = 0; i < 2; ++i) {
    liq_attr* const a = both[i];
    FOR_EACH(int, n, -1, 0, 1, 2, 4, 5, 10, 11, 256, 257) {
      printf("%d %d %d ", liq_get_max_colors(a), liq_get_speed(a), liq_get_min_posterization(a));
      printf("%d %d %d\n", liq_get_min_quality(a), liq_get_max_quality(a), liq_get_min_opacity(a));
      SHOW(liq_set_max_colors(a, n));
      SHOW(liq_set_speed(a, n));
      SHOW(liq_set_min_posterization(a, n));
      SHOW(liq_set_min_opacity(a, n));
      SHOW(liq_set_quality(a, n, 10));
      SHOW(liq_set_quality(a, 2, n));
    }
  }
  liq_attr* copy = liq_attr_copy(attr);
  SHOW(liq_get_speed(copy));
  liq_attr_destroy(copy);
  SHOW(liq_attr_copy(NULL) == NULL);
  SHOW(liq_attr_create_with_allocator(malloc, NULL) == NULL);
  SHOW(liq_attr_create_with_allocator(refuse, free) == NULL);
}

static void images(liq_attr* attr) {
  FOR_EACH(double, gamma, -1, 0, 1, 1.1)
  SHOW(was_made(liq_image_create_rgba(attr, pixels, 1, 1, gamma)));
  FOR_EACH(int, n, -1, 0, 1, 50000) SHOW(was_made(liq_image_create_rgba(attr, pixels, n, n, 0)));
  SHOW(was_made(image_of(NULL)));
  SHOW(was_made(liq_image_create_rgba(attr, NULL, 1, 1, 0)));
  SHOW(was_made(liq_image_create_rgba_rows(attr, (void*[]){pixels, NULL}, 1, 2, 0)));
  SHOW(liq_image_get_width(NULL));

  liq_image *image = image_of(attr), *other = image_of(attr);
  liq_image* small = liq_image_create_custom(attr, get_row, pixels, 3, 2, 0);
  SHOW(liq_image_get_width(small) * 10 + liq_image_get_height(small));
  FOR_EACH(int, flags, 0, 1, 4, 12, 16) SHOW(liq_image_set_memory_ownership(image, flags));
  SHOW(liq_image_set_memory_ownership(small, LIQ_OWN_PIXELS));
  SHOW(liq_image_set_importance_map(image, NULL, kSize, LIQ_COPY_PIXELS));
  SHOW(liq_image_set_importance_map(image, bytes, kSize - 1, LIQ_COPY_PIXELS));
  SHOW(liq_image_set_importance_map(image, bytes, kSize, LIQ_OWN_ROWS));
  SHOW(liq_image_set_importance_map(image, bytes, kSize, LIQ_COPY_PIXELS));
  SHOW(liq_image_set_background(image, NULL));
  SHOW(liq_image_set_background(image, small));
  SHOW(liq_image_set_background(image, image_of(attr)));
  SHOW(liq_image_set_background(image, image_of(attr)));
  SHOW(liq_image_set_background(other, image));
  for (int i = 0; i < 255; ++i) liq_image_add_fixed_color(small, kRed);
  SHOW(liq_image_add_fixed_color(small, kRed));
  SHOW(liq_image_add_fixed_color(small, kRed));
  SHOW(liq_image_add_fixed_color(NULL, kRed));
  liq_image_destroy(small);
  liq_image_destroy(other);
  liq_image_destroy(image);
}

static void owned_rows(liq_attr* attr) {
  liq_color* own = memcpy(allocate(sizeof pixels), pixels, sizeof pixels);
  void** rows = allocate(kSide * sizeof *rows);
  for (int y = 0; y < kSide; ++y) rows[y] = own + (y + 5) % kSide * kSide;
  liq_image* image = liq_image_create_rgba_rows(attr, rows, kSide, kSide, 0);
  SHOW(liq_image_set_memory_ownership(image, LIQ_OWN_ROWS | LIQ_OWN_PIXELS));
  SHOW(liq_image_set_importance_map(image, memset(allocate(kSize), 9, kSize), kSize,
                                    LIQ_OWN_PIXELS));
  SHOW(quantized(image, attr));
  liq_image_destroy(image);
}

static void results(liq_attr* attr) {
  liq_image* image = image_of(attr);
  liq_set_max_colors(attr, 7);
  liq_result* const both[] = {liq_quantize_image(attr, image), NULL};
  SHOW(liq_get_palette(both[0])->count);
  for (int i = 0; i < 2; ++i) {
    liq_result* const r = both[i];
    SHOW(liq_get_palette(r) != NULL);
    SHOW(liq_get_quantization_error(r) > 0 && liq_get_quantization_quality(r) < 50);
    SHOW(liq_get_remapping_error(r) + liq_get_remapping_quality(r));
    FOR_EACH(double, n, -0.1, 0, 0.5, 1, 1.1) {
      SHOW(liq_get_output_gamma(r));
      SHOW(liq_set_output_gamma(r, n));
      SHOW(liq_set_dithering_level(r, (float)n));
    }
    SHOW(liq_write_remapped_image(r, NULL, bytes, kSize));
    SHOW(liq_write_remapped_image(r, image, NULL, kSize));
    SHOW(liq_write_remapped_image(r, image, bytes, kSize - 1));
    SHOW(liq_write_remapped_image_rows(r, image, NULL));
    SHOW(liq_write_remapped_image(r, image, bytes, kSize));
    SHOW(liq_get_remapping_error(r) > 0 && liq_get_remapping_quality(r) >= 0);
    liq_result_set_progress_callback(r, stop, NULL);
    SHOW(liq_write_remapped_image(r, image, bytes, kSize));
    liq_result_destroy(r);
  }
  SHOW(quantized(NULL, attr));
  SHOW(quantized(image, NULL));
  SHOW(liq_image_quantize(image, attr, NULL));
  liq_set_quality(attr, 90, 100);
  SHOW(quantized(image, attr));
  SHOW(liq_quantize_image(attr, image) == NULL);
  liq_attr_set_progress_callback(attr, stop, NULL);
  SHOW(quantized(image, attr));
  liq_image_destroy(image);
}

static void histograms(liq_attr* attr) {
  const liq_histogram_entry entries[] = {{{0, 0, 255, 128}, 5}, {{0, 9, 0, 255}, 0}};
  liq_histogram* histogram = liq_histogram_create(attr);
  liq_result* result = NULL;
  SHOW(liq_histogram_create(NULL) == NULL);
  SHOW(liq_histogram_add_fixed_color(histogram, kRed, 0));
  SHOW(liq_histogram_quantize(histogram, attr, &result));
  SHOW(liq_histogram_add_image(histogram, attr, NULL));
  SHOW(liq_histogram_add_colors(histogram, attr, NULL, 2, 0));
  SHOW(liq_histogram_add_colors(histogram, attr, entries, 0, 0));
  FOR_EACH(double, gamma, -1, 1, 0)
  SHOW(liq_histogram_add_colors(histogram, attr, entries, 2, gamma));
  SHOW(liq_histogram_quantize(histogram, attr, &result));
  const liq_palette* palette = liq_get_palette(result);
  for (unsigned i = 0; i < palette->count; ++i) SHOW(palette->entries[i].r + palette->entries[i].a);
  SHOW(liq_get_quantization_quality(result));
  liq_result_destroy(result);
  liq_histogram_destroy(histogram);
}

int main(void) {
  for (int i = 0; i < kSize; ++i)
    pixels[i / kSide][i % kSide] = (liq_color){i / kSide * 8, i % kSide * 8, i % 7 * 30, 255};
  void (*const parts[])(liq_attr*) = {attributes, images, owned_rows, results, histograms};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; ++i) {
    liq_attr* attr = liq_attr_create_with_allocator(allocate, release);
    liq_set_log_flush_callback(attr, count_flush, &flushes);
    liq_set_log_callback(attr, count_message, &messages);
    parts[i](attr);
    liq_attr_destroy(attr);
    SHOW(blocks);
  }
  SHOW(messages > 0);
  SHOW(flushes);
  SHOW(liq_version() / 10000);
  return 0;
}
