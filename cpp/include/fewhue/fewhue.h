// fewhue's C API, for C99 and for other languages: palettes, and small PNG and GIF files.
//
// It gives the same bytes as the C++ API, whose header, fewhue.hpp, has the full contracts. Any
// number of threads may call it at once. Nothing that a call is given is needed after it returns.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "export.h"

#ifdef __cplusplus
extern "C" {
#endif

// A colour with straight (not premultiplied) alpha.
typedef struct fewhue_color {
  uint8_t r, g, b, a;
} fewhue_color;

enum fewhue_channels {
  FEWHUE_GREY = 1,
  FEWHUE_GREY_ALPHA,
  FEWHUE_RGB,
  FEWHUE_RGBA,
  FEWHUE_BGR,
  FEWHUE_BGRA
};

typedef struct fewhue_image {
  const void* pixels;  // of the top row, in sRGB
  int width, height;
  int channels;      // a fewhue_channels
  int bits;          // of a sample: 8 or 0, or else 16, in native byte order
  ptrdiff_t stride;  // bytes from one row to the next, perhaps negative; 0 for packed rows
} fewhue_image;

enum fewhue_dither {
  FEWHUE_NO_DITHER,
  FEWHUE_FLOYD_STEINBERG,
  FEWHUE_ATKINSON,
  FEWHUE_BAYER,
  FEWHUE_BLUE_NOISE
};

enum fewhue_effort { FEWHUE_NORMAL, FEWHUE_BEST };
enum fewhue_format { FEWHUE_PNG, FEWHUE_GIF };

// Zero is the default of every field but `size`, and a null pointer stands for all the defaults:
//
//   fewhue_options options = {.size = sizeof options, .colors = 64};
//
// New fields will come at the end. An older library refuses them only if they are not zero.
typedef struct fewhue_options {
  size_t size;

  int colors;                // 1..256, an upper bound; for a file, it also asks for a palette
  int keep_count;            // of `keep`
  const fewhue_color* keep;  // these come out exactly, first in the palette
  int effort;                // a fewhue_effort
  int dither;                // a fewhue_dither; fewhue_compress() has its own
  double dither_strength;    // up to 1; by default it adapts to the image

  // For files.
  double quality;  // the SSIMULACRA2 score to reach, up to 100: 70 is high, and 90 looks the same
  int64_t max_bytes;  // the best picture that fits
  int format;         // a fewhue_format
  int lossless;       // not 0 to keep every sample
  int plays;          // how often an animation plays; 0 is for ever

  int threads;  // by default one for each core, up to 8
  // Called often, on the calling thread, with the fraction done. It returns 0 to cancel.
  int (*progress)(double done, void* user);
  void* user;
} fewhue_options;

enum fewhue_status {
  FEWHUE_OK,
  FEWHUE_BAD_ARGUMENT,
  FEWHUE_OVER_BUDGET,  // no file fits max_bytes
  FEWHUE_CANCELLED,
  FEWHUE_OUT_OF_MEMORY,
  FEWHUE_FAILED  // for any other cause
};

// Every call returns one, never null, for fewhue_free(). New fields will come at the end.
typedef struct fewhue_result {
  int status;           // a fewhue_status; after an error, only `message` holds anything
  const char* message;  // the cause of an error, in UTF-8; else empty

  const uint8_t* data;  // a file, or else an index for each pixel, in packed rows
  size_t size;
  const fewhue_color* palette;  // for the indices
  int colors;                   // of `palette`

  // For a compressed picture, or an animation with a quality or max_bytes.
  int lossless;  // whether every visible pixel keeps its samples
  double score;  // SSIMULACRA2
} fewhue_result;

// Designs a palette and maps the image to it.
FEWHUE_API const fewhue_result* fewhue_quantize(const fewhue_image* image,
                                                const fewhue_options* options);

// Maps the image to a palette. The result's is the same, but for a clear entry that is appended if
// the image needs one.
FEWHUE_API const fewhue_result* fewhue_remap(const fewhue_image* image, const fewhue_color* palette,
                                             int colors, const fewhue_options* options);

// The smallest PNG or GIF that looks right.
FEWHUE_API const fewhue_result* fewhue_compress(const fewhue_image* image,
                                                const fewhue_options* options);

// Sets the image and the duration of a frame, and returns 1; or returns 0 after the last frame, or
// -1 to cancel. The pixels must last until the next call. Frames are asked for in order, and from 0
// again for each further pass that the options need.
typedef int fewhue_frame_source(size_t number, fewhue_image* frame, double* milliseconds,
                                void* user);

// An APNG or a GIF of frames of one size. `progress` starts again with each frame.
FEWHUE_API const fewhue_result* fewhue_animate(fewhue_frame_source* source, void* user,
                                               const fewhue_options* options);

// Null is ignored.
FEWHUE_API void fewhue_free(const fewhue_result* result);

#ifdef __cplusplus
}
#endif
