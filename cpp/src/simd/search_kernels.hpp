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

// Costs are in 256ths of a bit. A pixel's error costs the sum of (fine difference x weight /
// 65536)^2 over the axes, so a weight of kUnitWeight makes an error of one level cost one bit.
constexpr int kBit = 256, kUnitWeight = 8192;
// No pixel costs more above its literal. That forbids it, since cutting a copy in two around
// the pixel, with literals in between, costs less.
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
  std::int32_t *literals, *literal_errors;  // the nearest entry that is allowed
  std::int32_t *runs, *run_errors;  // the entry for a run of the kLeastRun pixels that end here
};
constexpr int kLeastRun = 4, kLeastCopy = 3, kOpenRuns = 8;
// A new run replaces an open one unless it costs this much more than that did a pixel ago.
constexpr int kChallengeBits = kBit;

// kBlock places to copy from, side by side in one of the rows above.
struct CopySource {
  Planes row;  // for the stretch's first pixel and the block's first place
  int bits;
};
constexpr int kMostCopySources = 15;

struct TokenBits {
  int literal, run;  // a run costs a literal too
  int step;          // for each pixel that a run or a copy goes on
};

// The best path through the first i pixels costs costs[i]. The low bits of tokens[i] hold its last
// token's length and source: a place to copy from, the literal, or kRunSource plus an entry.
constexpr int kSourceBits = 9, kLengthBits = 6;
constexpr int kLiteralSource = kMostCopySources * kBlock, kRunSource = 256;
struct Paths {
  std::int32_t *costs, *tokens;  // costs[-kLeastRun] must exist
};

struct SearchKernels {
  // Fine points in the look space.
  void (*to_look)(const std::uint32_t* pixels, int count, std::int32_t* xy, std::int32_t* zw);
  // Each pixel's weight, from a table by its step of variance. Reads rows[0..kMaskSide) from
  // kMaskSide / 2 - 1 pixels before the first to kMaskSide / 2 after the last. `spare` holds 2
  // (count + kMaskSide + kPad) words.
  void (*find_weights)(const std::uint32_t* const* rows, int count, const std::int32_t* table,
                       std::int32_t* weights, std::int32_t* spare);
  // Adds `strength` (in 65536ths, under a half) of twice the spread of the errors above to the
  // targets, for the axes of colour and of lightness. Reads two errors to each side.
  void (*add_errors)(const Planes& target, const std::int32_t* error_xy,
                     const std::int32_t* error_zw, int count, int lightness, int color);
  // The mean of the `span` fine points that end at every `step`th one, side by side in eighths of a
  // level. Its transparency is 0 if its rule is kOpaqueEntry, and else from `least` to `most`.
  void (*coarse_means)(const Planes& points, int span, int step, int count, int least, int most,
                       std::int32_t* xy, std::int32_t* zw);
  // Fills in the errors of the literals and the runs. The kLeastRun pixels before must exist.
  void (*price)(const Stretch&, int count, const Planes& palette);
  void (*find_paths)(const Stretch&, int count, const Planes& palette, const CopySource*,
                     int sources, const TokenBits&, const Paths&);
  // Follows the best path back, and writes each pixel's entry in the low byte of a word. It may
  // write kPad words before the first.
  void (*trace_path)(const Stretch&, int count, const CopySource*, const Paths&,
                     std::int32_t* entries);
  // Writes the chosen entries as indices and as planes, and what they leave of the targets.
  void (*settle)(const std::int32_t* entries, int count, const Planes& palette,
                 const Planes& target, std::uint8_t* indices, const Planes& shown,
                 std::int32_t* error_xy, std::int32_t* error_zw);
};

}  // namespace fewhue
