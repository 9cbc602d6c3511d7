// The vector loops. Each is written once, in kernels/*.inl, on the operations that scalar.cpp
// defines and documents, and is compiled for every instruction set. All give the same bytes.
//
// Unless a kernel says "exact", it may read and write up to kPad elements past its count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "simd/learner_kernels.hpp"
#include "simd/metric_kernels.hpp"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FEWHUE_X86 1
#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#define FEWHUE_NEON 1
#endif

namespace fewhue {

constexpr int kPad = 16;  // the lanes of the widest vector

// A word often holds two signed 16-bit values.
constexpr std::int32_t halves(int low, int high) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(low) & 0xFFFFU) |
                                   static_cast<std::uint32_t>(high) << 16);
}
constexpr int low_half(std::int32_t word) { return static_cast<std::int16_t>(word); }
constexpr int high_half(std::int32_t word) { return word >> 16; }

// Colour pixels of 8 bits a channel, side by side.
struct Packing {
  int stride;  // 3 or 4 bytes
  bool alpha, blue_first;
};

// From a colour to a point: a quadratic tone curve to 0..8160, centred, times alpha, times a
// matrix.
constexpr int kFullGain = 16384, kMidTone = 4080;
struct Transform {
  int bend;                            // of the tone curve; 0 is straight
  std::int32_t red_blue[3], green[3];  // each axis's coefficients, in 65536ths
  int alpha_scale;
  bool translucent;
};

struct PointSpan {
  const std::int32_t *xy, *zw;
};

// A palette entry c as -16 c and 256 |c|^2 + index. Its key for a point p, (32 p) . (-16 c) + bias,
// is 256 (|p - c|^2 - |p|^2) + index: the least key is the nearest entry, and ties go to the lowest
// index.
struct Entry {
  std::int32_t xy, zw, bias;
};
constexpr Entry kNoEntry = {0, 0, INT32_MAX};

// Entries side by side, for comparing one point with many.
constexpr int kBlock = 16;
struct alignas(64) EntryBlock {
  std::int32_t xy[kBlock], zw[kBlock], bias[kBlock];
};

// The colour cache is direct-mapped; a slot holds rgb << 8 | index. The slot number is linear in
// the channels, so colours that differ only in brightness are neighbours in memory. Alpha's factor
// is odd, so a slot and an rgb imply one alpha.
constexpr int kSlotRed = 251, kSlotBlue = 8219, kSlotGreen = 1 - kSlotRed - kSlotBlue;
constexpr int kSlotAlpha = 20011;

// The working space is cut into cubes. Each cube in use has a list of the entries that can be
// nearest to one of its points.
struct CellGrid {
  std::int32_t origin_xy, origin_zw;  // added to a point to make it positive
  std::int32_t stride_xy, stride_zw;
  int shift;
};
constexpr int kListLengthBits = 5;  // a list is first block << 5 | blocks; 0 is not built yet

// Pixels that the cache did not know.
struct Misses {
  std::uint32_t* colors;
  std::int32_t *positions, *xy, *zw, *cells, *slots;
};

struct Moments {
  std::int64_t count, sum[4], product[4][4];  // product[i][j] for i <= j
};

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
  std::int32_t entry_values[2][256];
  std::int32_t low[2], high[2];  // the palette's bounding box
  // A pixel passes on no more error than its entry's reach, or more if the entry is far from it,
  // but never more than the widest gap.
  std::uint32_t entry_reaches[256];    // each entry's colour, with its reach in levels for alpha
  std::int32_t widest_gap, gap_shift;  // at distance d, the reach is at least d * d >> gap_shift
  // In eighths, for each sum of the weights of the exact pixels among those that send error.
  std::int32_t stroke_gains[kExactMark + 1];
  const std::int32_t *to_linear, *from_linear;  // null unless light is to be preserved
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

// A pixel with no more chroma is grey: scans and JPEGs tint their greys about this much.
constexpr int kGreyChroma = 10;

// A grid over the RGB cube, red fastest. A node holds a shift of each channel, plus kNoShift.
constexpr int kGamutStep = 16, kGamutSide = 256 / kGamutStep + 1;
constexpr int kGamutNodes = kGamutSide * kGamutSide * kGamutSide;
constexpr int kNoShift = 256;
constexpr std::int32_t kUnsolvedShift = INT32_MIN;
constexpr std::int32_t pack_shift(int r, int g, int b) {
  return (r + kNoShift) | (g + kNoShift) << 10 | (b + kNoShift) << 20;
}

// A collision-free hash table of the palette's colours.
constexpr int kExactShift = 5;
struct ExactLookup {
  const std::uint32_t* colors;
  std::int32_t red_blue, green_alpha, mask;  // slot = (channels . factors) >> kExactShift & mask
};

struct Kernels {
  const char* name;

  // Pixels. These three are exact.
  void (*unpack)(const std::uint8_t* bytes, int count, Packing, std::uint32_t* out);
  // Zeroes clear pixels. If `cut` is not 0, alpha under it is clear and the rest opaque.
  void (*settle_alpha)(std::uint32_t* pixels, int count, int cut);
  // Bit 0: some pixel is clear; bit 1: translucent; bit 2: opaque.
  int (*alpha_kinds)(const std::uint32_t* pixels, int count);

  void (*to_points)(const Transform&, const std::uint32_t* pixels, int count, std::int32_t* xy,
                    std::int32_t* zw);
  // Squared distances between the points of two sets of pixels.
  void (*distances)(const Transform&, const std::uint32_t* a, const std::uint32_t* b, int count,
                    std::int32_t* out);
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

  // Mapping.
  // Writes the indices that the cache knows, and lists the other pixels. Returns their number.
  int (*probe_cache)(const std::uint32_t* cache, int mask, const std::uint32_t* pixels, int count,
                     std::uint8_t* indices, const Misses&);
  void (*locate)(const Transform&, const CellGrid&, int mask, const Misses&, int count);
  // Settles misses from `first` on. Returns where it stopped, at the latest at a cell without a
  // list.
  int (*search_lists)(const Misses&, int first, int count, const std::uint32_t* lists,
                      const EntryBlock* blocks, std::uint32_t* cache, std::uint8_t* indices);
  // Copies the entries that can be nearest in the box, and returns the blocks that they fill.
  int (*select_entries)(const EntryBlock* all, int blocks, const int centre[4], const int half[4],
                        EntryBlock* out);
  // The least key of each point.
  void (*nearest_keys)(PointSpan points, int count, const Entry* entries, int entry_count,
                       std::int32_t* keys);

  // Clustering.
  Moments (*moments)(PointSpan points, int count, bool translucent);
  // Moves the points with p . axis < threshold to the front, stably, and returns their number.
  // Leaves what follows them as it was. `spare` holds 2 (count + kPad) words.
  int (*partition)(std::int32_t* xy, std::int32_t* zw, int count, const int axis[4], int threshold,
                   std::int32_t* spare);
  // The `ranks` least keys of each point, ascending: keys[rank * stride + point]. There must be
  // room for kNeighbours ranks, and no more points than entries.
  void (*rank_entries)(PointSpan points, int count, const Entry* entries, int entry_count,
                       int ranks, std::int32_t* keys, int stride);
  // Lists (first + i) << 8 | index for each point i whose nearest entry is not its label.
  int (*find_moves)(PointSpan points, const std::int32_t* labels, int first, int count,
                    const Entry* entries, int entry_count, std::int32_t* moves);

  // Dithering.
  // For each pixel, halves(loss, cap); kExactPixel if the palette has its colour.
  void (*plan_damping)(const std::uint32_t* pixels, const std::int32_t* roughness, int count,
                       const Damping&, const ExactLookup&, std::int32_t* out);
  // Adds the interpolated shift to each opaque pixel from `first` on whose plan is not kExactPixel.
  // Greys stay if `keep_greys`. Returns where it stopped, at the latest at a vector that needs an
  // unsolved node.
  int (*shift_colors)(std::uint32_t* pixels, const std::int32_t* plans, int first, int count,
                      const std::int32_t* shifts, bool keep_greys);
  // Of 32-bit words. Strides are in words, and both sides are rounded up to kPad.
  void (*transpose)(const void* from, int from_stride, int rows, int columns, void* to,
                    int to_stride);
  // Takes one pixel and its damping for each lane.
  void (*add_errors)(DiffusionState&, int step, const std::uint32_t* pixels,
                     const std::int32_t* damping);
  void (*record_errors)(DiffusionState&, int step);

  LearnerKernels learner;
  MetricKernels metric;
};

constexpr int kNeighbours = 16;

// Chosen at first use, and never changed.
const Kernels& kernels();

extern const Kernels kScalarKernels;
#if defined(FEWHUE_X86)
extern const Kernels kSse2Kernels, kAvx2Kernels, kAvx512Kernels;
#elif defined(FEWHUE_NEON)
extern const Kernels kNeonKernels;
#endif

}  // namespace fewhue
