// The vector loops of choosing indices for their error and their bits. See kernels.hpp, and
// compress/row_search.hpp for the search.
#pragma once

#include <cstdint>

#include "simd/mapping_kernels.hpp"
#include "simd/words.hpp"

namespace fewhue {

// The look space is SSIMULACRA2's XYB, with lightness from 0 to 254 levels. A point's four
// coordinates are lightness, red against green, blue and transparency, in eighths of a level.
constexpr int kLookUnits = 8, kLookExtent = 1020;
// The search keeps points times 16, which leaves room for fractions of diffused error.
constexpr int kFineShift = 4, kFinePerLevel = kLookUnits << kFineShift;

// No more of an error goes to the row below, in fine units.
constexpr int kMostError = kLookExtent << (kFineShift - 2);

// Costs are in 256ths of a bit. A pixel's error costs the sum of (fine difference x weight /
// 65536)^2 over the axes, so a weight of kUnitWeight makes an error of one level cost one bit.
constexpr int kBit = 256, kUnitWeight = 8192;
// No pixel costs more above its nearest entry. That forbids it, since cutting a copy in two around
// the pixel, with a literal in between, costs less.
constexpr int kForbidden = 64 * kBit;

// How much a pixel's neighbourhood of kMaskSide x kMaskSide varies, in steps of kVarianceStep.
constexpr int kMaskSide = 8, kVarianceStep = 32, kVarianceSteps = 256;

// An entry's tag is its index, plus kOpaqueTag if it is opaque. A pixel's rule is halves(value,
// mask): it may show only entries with tag & mask == value.
constexpr int kOpaqueTag = 256;
constexpr std::int32_t kAnyEntry = 0, kOpaqueEntry = halves(kOpaqueTag, kOpaqueTag);
constexpr std::int32_t only_entry(int index) { return halves(index, 255); }

// Fine points and tags, of a palette's entries or of a finished row's pixels.
struct Planes {
  std::int32_t *xy, *zw, *tags;
};

// What the search knows of each pixel of a stretch.
struct Stretch {
  Planes target;  // its tags are the rules
  std::int32_t* weights;
  std::int32_t* nearest;  // the entry nearest to the target, and kRunLookAhead more after the last
};
// A run repeats one entry, or a pair of them, which Deflate copies from two pixels back. It needs
// three pixels after its literals.
constexpr int kLeastRun = 4, kLeastPairRun = 5;
// A new run takes the entry of a pixel near its middle. That of a mean of pixels is no better.
constexpr int kRunLookAhead = 2;

// The literals that are tried for a pixel: its nearest entry first, then those nearest to that.
// The rest of the arrays repeats the first.
constexpr int kLiterals = 8;
struct Literals {
  alignas(64) std::int32_t xy[kPad], zw[kPad], tags[kPad];
};

// kBlock places to copy from, side by side in one of the rows above.
struct CopySource {
  Planes row;  // for the stretch's first pixel and the block's first place
  int bits;
};
constexpr int kMostCopySources = 30;

// ErrorShares of the error of lightness and of colour, in 65536ths and under a half.
struct ErrorShares {
  int lightness, color;
};

// Where a pixel's error goes, which includes what was carried into it along its row.
struct Diffusion {
  ErrorShares along, below, below_left;
};
// The row below sees an error this far along; a 25th of it would go further.
constexpr int kErrorReach = 3;

// What all stretches have in common.
struct Terms {
  Planes palette;
  const Literals* literals;                   // by the nearest entry
  int literal_bits, run_bits, pair_run_bits;  // to start each kind of token
  int step_bits;                              // for each pixel that a run or a copy goes on
  ErrorShares along;
};

// Marks the first pixel of a token in a traced path.
constexpr std::int32_t kTokenStart = 1 << 16;

struct SearchKernels {
  // Fine points in the look space.
  void (*to_look)(const std::uint32_t* pixels, int count, std::int32_t* xy, std::int32_t* zw);
  // Each pixel's weight, from a table by its step of variance. Reads rows[0..kMaskSide) from
  // kMaskSide / 2 - 1 pixels before the first to kMaskSide / 2 after the last. `spare` holds 2
  // (count + kMaskSide + kPad) words.
  void (*find_weights)(const std::uint32_t* const* rows, int count, const std::int32_t* table,
                       std::int32_t* weights, std::int32_t* spare);
  // Adds shares of the errors above to the targets. Reads from kErrorReach errors before the first
  // to one after the last.
  void (*add_errors)(const Planes& target, const std::int32_t* error_xy,
                     const std::int32_t* error_zw, int count, const Diffusion&);
  // The mean of the `span` fine points that end at every `step`th one, side by side in eighths of a
  // level. Its transparency is 0 if its rule is kOpaqueEntry, and else from `least` to `most`.
  void (*coarse_means)(const Planes& points, int span, int step, int count, int least, int most,
                       std::int32_t* xy, std::int32_t* zw);
  // For each pixel, the last token of the best path that ends there.
  void (*find_paths)(const Stretch&, int count, const Terms&, const CopySource*, int sources,
                     std::int32_t* tokens);
  // Follows the best path back, and writes each pixel's entry in the low byte of a word, with
  // kTokenStart where a token starts. It may write kPad words before the first.
  void (*trace_path)(const std::int32_t* tokens, int count, const CopySource*,
                     std::int32_t* entries);
  // Writes the chosen entries as indices and as planes, and what they leave of the targets.
  void (*settle)(const std::int32_t* entries, int count, const Planes& palette,
                 const Planes& target, std::uint8_t* indices, const Planes& shown,
                 std::int32_t* error_xy, std::int32_t* error_zw);
};

}  // namespace fewhue
