// Uses the C API from C99. With an argument, it expects to run with little memory.
#include <fewhue/fewhue.h>

#include <assert.h>
#include <string.h>

enum { kWidth = 40, kHeight = 30 };
static uint8_t rgb[kHeight][kWidth][3], flipped_bgra[kHeight][kWidth + 1][4];
static const fewhue_image kImage = {rgb, kWidth, kHeight, FEWHUE_RGB, 0, 0};

#define OPTIONS(...) (&(fewhue_options){.size = sizeof(fewhue_options), __VA_ARGS__})

static void fails(const fewhue_result* result, int status, const char* cause) {
  assert(result->status == status && strstr(result->message, cause) != NULL);
  assert(result->size == 0 && result->colors == 0);
  fewhue_free(result);
}

static void refused(const fewhue_result* result, const char* cause) {
  fails(result, FEWHUE_BAD_ARGUMENT, cause);
}

static void starts_with(const fewhue_result* result, const char* signature) {
  assert(result->status == FEWHUE_OK && result->message[0] == '\0');
  assert(memcmp(result->data, signature, strlen(signature)) == 0);
  fewhue_free(result);
}

static int stop(double done, void* calls) { return ++*(int*)calls < 2 && done < 1; }

// Two frames, and then the answer that `last` points to.
static int frames(size_t number, fewhue_image* frame, double* milliseconds, void* last) {
  *frame = kImage;
  *milliseconds = 50;
  return number < 2 ? 1 : *(int*)last;
}

static void every_layout_gives_the_same(void) {
  const fewhue_color red = {255, 0, 0, 255};
  const fewhue_options* options = OPTIONS(.colors = 9, .keep = &red, .keep_count = 1);
  const ptrdiff_t up = -(ptrdiff_t)sizeof flipped_bgra[0];
  const fewhue_image other = {flipped_bgra[kHeight - 1], kWidth, kHeight, FEWHUE_BGRA, 8, up};
  const fewhue_result* first = fewhue_quantize(&kImage, options);
  const fewhue_result* second = fewhue_remap(&other, first->palette, first->colors, NULL);
  assert(first->colors == 9 && memcmp(first->palette, &red, sizeof red) == 0);
  assert(first->size == kWidth * kHeight && second->size == first->size);
  assert(memcmp(first->data, second->data, first->size) == 0);
  fewhue_free(first);
  fewhue_free(second);
}

static void options_can_grow(void) {
  struct {
    fewhue_options known;
    int64_t newer;
  } options = {{.size = sizeof options}, 0};
  starts_with(fewhue_compress(&kImage, &options.known), "\x89PNG");
  options.newer = 1;
  refused(fewhue_compress(&kImage, &options.known), "newer version");
  options.known.size = 0;
  refused(fewhue_compress(&kImage, &options.known), "size");
}

static void errors_have_a_status_and_a_cause(void) {
  int calls = 0, end = 0, cancel = -1;
  refused(fewhue_quantize(NULL, NULL), "image is null");
  refused(fewhue_quantize(&(fewhue_image){NULL, 1, 1, FEWHUE_RGB, 0, 0}, NULL), "null");
  refused(fewhue_quantize(&(fewhue_image){rgb, 0, 1, FEWHUE_RGB, 0, 0}, NULL), "empty");
  refused(fewhue_quantize(&(fewhue_image){rgb, 1, 1, 0, 0, 0}, NULL), "channels");
  refused(fewhue_quantize(&(fewhue_image){rgb, 1, 1, FEWHUE_RGB, 12, 0}, NULL), "bits");
  refused(fewhue_quantize(&kImage, OPTIONS(.colors = 257)), "colors");
  refused(fewhue_quantize(&kImage, OPTIONS(.keep_count = 1)), "keep");
  refused(fewhue_quantize(&kImage, OPTIONS(.dither = 5)), "dither");
  refused(fewhue_quantize(&kImage, OPTIONS(.effort = 2)), "effort");
  refused(fewhue_remap(&kImage, NULL, -1, NULL), "palette");
  refused(fewhue_compress(&kImage, OPTIONS(.format = 2)), "format");
  refused(fewhue_compress(&kImage, OPTIONS(.quality = 101)), "quality");
  refused(fewhue_animate(NULL, NULL, NULL), "source");
  refused(fewhue_animate(frames, &end, OPTIONS(.plays = -1)), "plays");
  fails(fewhue_compress(&kImage, OPTIONS(.max_bytes = 10)), FEWHUE_OVER_BUDGET, "max_bytes");
  fails(fewhue_quantize(&kImage, OPTIONS(.progress = stop, .user = &calls)), FEWHUE_CANCELLED, "");
  assert(calls == 2);
  fails(fewhue_animate(frames, &cancel, OPTIONS(.format = FEWHUE_GIF)), FEWHUE_CANCELLED, "");
  starts_with(fewhue_animate(frames, &end, OPTIONS(.format = FEWHUE_GIF)), "GIF89a");
  fewhue_free(NULL);
}

int main(int argc, char** argv) {
  (void)argv;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const uint8_t r = 6 * x, g = 8 * y, b = 200;
      memcpy(rgb[y][x], (uint8_t[]){r, g, b}, 3);
      memcpy(flipped_bgra[kHeight - 1 - y][x], (uint8_t[]){b, g, r, 255}, 4);
    }
  }
  if (argc > 1) {
    static uint8_t grey[1 << 17];
    const fewhue_image huge = {grey, 1 << 16, 1 << 16, FEWHUE_GREY, 0, 1};
    fails(fewhue_quantize(&huge, NULL), FEWHUE_OUT_OF_MEMORY, "memory");
  }
  every_layout_gives_the_same();
  options_can_grow();
  errors_have_a_status_and_a_cause();
  return 0;
}
