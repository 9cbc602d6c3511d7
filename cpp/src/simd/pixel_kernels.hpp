// The vector loops of reading and surveying pixels. See kernels.hpp.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

// Colour pixels of 8 bits a channel, side by side.
struct Packing {
  int stride;  // 3 or 4 bytes
  bool alpha, blue_first;
};

// Summed over the three colours.
struct Differences {
  std::int64_t absolute, squared;
  bool opaque;  // whether all the pixels were
};

struct PixelKernels {
  // These four are exact.
  void (*unpack)(const std::uint8_t* bytes, int count, Packing, std::uint32_t* out);
  // Opaque pixels from three rows of bytes, which for grey are the same.
  void (*join_planes)(const std::uint8_t* const planes[3], int count, std::uint32_t* out);
  // Zeroes clear pixels. If `cut` is not 0, alpha under it is clear and the rest opaque.
  void (*settle_alpha)(std::uint32_t* pixels, int count, int cut);
  // Bit 0: some pixel is clear; bit 1: translucent; bit 2: opaque.
  int (*alpha_kinds)(const std::uint32_t* pixels, int count);

  void (*to_points)(const Transform&, const std::uint32_t* pixels, int count, std::int32_t* xy,
                    std::int32_t* zw);
  // Squared distances between the points of two sets of pixels.
  void (*distances)(const Transform&, const std::uint32_t* a, const std::uint32_t* b, int count,
                    std::int32_t* out);
  // Of at most 8192 pairs of pixels, in levels.
  Differences (*differences)(const std::uint32_t* a, const std::uint32_t* b, int count);
  // Second differences of luma and alpha, 0..2040, from the centre, left, right, up and down.
  void (*roughness)(const std::uint32_t* const cross[5], int count, std::int32_t* out);
  // The positions of the pixels that are none of four colours. Returns their number.
  int (*find_foreground)(const std::uint32_t* pixels, int count, const std::uint32_t background[4],
                         std::int32_t* positions);
  // The positions at which a run of either colour starts. Reads pixels[-1]. Returns their number.
  int (*find_run_starts)(const std::uint32_t* pixels, int count, std::uint32_t first,
                         std::uint32_t second, std::int32_t* positions);
  // The pixels with alpha >= 128 whose 4-bit cell is negative in `rare`. Returns their number.
  int (*find_rare)(const std::uint32_t* pixels, int count, const std::int32_t* rare,
                   std::uint32_t* out);
};

}  // namespace fewhue
