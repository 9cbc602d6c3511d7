// The vector loops of dithering. See kernels.hpp.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

// Error diffusion works on kBand rows at once, each kSkew pixels behind the row above, in units of
// 1/16 level. `history` holds the errors of the last 8 steps, red and blue in one word and green
// and alpha in another; the two rows above the band come first. A third word is kExactMark where
// the pixel's colour is in the palette.
constexpr int kBand = 64, kSkew = 2, kAbove = kPad, kHistoryWords = 3, kExactMark = 16;
struct alignas(64) DiffusionState {
  std::int32_t history[8][kHistoryWords][kAbove + kBand];
  std::int32_t own[2][kBand];           // this step's pixels
  std::int32_t wanted[2][kBand];        // the same, plus their share of error
  std::uint32_t targets[kBand + kPad];  // the same as colours
  std::uint8_t indices[kBand + kPad];   // the entries chosen for them
  int first_lane, end_lane;             // multiples of kPad; the rows outside have no error
  int entries;
  std::int32_t entry_values[2][256];
  std::int32_t low[2], high[2];  // the palette's bounding box
  // A pixel passes on no more error than its entry's reach, or more if the entry is far from it,
  // but never more than the widest gap.
  std::uint32_t entry_reaches[256];    // each entry's colour, with its reach in levels for alpha
  std::int32_t widest_gap, gap_shift;  // at distance d, the reach is at least d * d >> gap_shift
  // In eighths, for each sum of the weights of the exact pixels among those that send error.
  std::int32_t stroke_gains[kExactMark];
  const std::int32_t *to_linear, *from_linear;  // null unless light is to be preserved
  LevelTable grey_entries;                      // for diffuse_greys: each level's entry
  bool atkinson, translucent;
  bool keep_strokes;  // make up for the neighbours that send no error
  bool keep_greys;    // a grey pixel takes only the lightness of the error
};

// How much of the error that reaches a pixel is dropped: the fraction `loss`, in 16384ths, but no
// more than `cap`. Each is base + slope * roughness, where roughness counts from `least`, an eighth
// above `knee` and nothing above `most`.
struct Damping {
  int loss_base, loss_slope, cap_base, cap_slope, least, knee, most;
};
constexpr std::int32_t kDropAllError = halves(16384, 16384);
constexpr std::int32_t kExactPixel = halves(16384, 16383);  // drops all too

// A grid over the RGB cube, red fastest. A node holds a shift of each channel, plus kNoShift.
constexpr int kGamutStep = 16, kGamutSide = 256 / kGamutStep + 1;
constexpr int kGamutNodes = kGamutSide * kGamutSide * kGamutSide;
constexpr int kNoShift = 256;
constexpr std::int32_t kUnsolvedShift = INT32_MIN;
constexpr std::int32_t kCellStays = 1 << 30;  // on a node whose cell has no shift at any corner
constexpr std::int32_t pack_shift(int r, int g, int b) {
  return (r + kNoShift) | (g + kNoShift) << 10 | (b + kNoShift) << 20;
}

// A collision-free hash table of the palette's colours.
constexpr int kExactShift = 5;
struct ExactLookup {
  const std::uint32_t* colors;
  const std::uint8_t* indices;
  std::int32_t red_blue, green_alpha, mask;  // slot = (channels . factors) >> kExactShift & mask
};

struct DitherKernels {
  // For each pixel, halves(loss, cap); kExactPixel if the palette has its colour.
  void (*plan_damping)(const std::uint32_t* pixels, const std::int32_t* roughness, int count,
                       const Damping&, const ExactLookup&, std::int32_t* out);
  // Adds the interpolated shift to each opaque pixel from `first` on whose plan is not kExactPixel.
  // Greys stay if `keep_greys`. Returns where it stopped, at the latest at a vector that needs an
  // unsolved node.
  int (*shift_colors)(std::uint32_t* pixels, const std::int32_t* plans, int first, int count,
                      const std::int32_t* shifts, bool keep_greys);
  // Replaces each opaque pixel by the grey of its luma.
  void (*drop_chroma)(std::uint32_t* pixels, int count);
  // Of 32-bit words. Strides are in words, and both sides are rounded up to kPad.
  void (*transpose)(const void* from, int from_stride, int rows, int columns, void* to,
                    int to_stride);
  // Takes one pixel and its damping for each lane.
  void (*add_errors)(DiffusionState&, int step, const std::uint32_t* pixels,
                     const std::int32_t* damping);
  void (*record_errors)(DiffusionState&, int step);
  // Both of those and the search between them, where all pixels and entries are opaque greys.
  void (*diffuse_greys)(DiffusionState&, int step, const std::uint32_t* pixels,
                        const std::int32_t* damping);
};

}  // namespace fewhue
