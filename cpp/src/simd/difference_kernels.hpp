// The vector loop of choosing a PNG's pixels by their differences. See kernels.hpp, and
// compress/difference_search.hpp for the search.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

// A colour as two words of halves: red and blue, and green and alpha.
struct Pairs {
  std::int32_t rb, ga;
};

// Errors are in sixteenths of a level. Costs are in kBit units.
constexpr int kErrorShift = 4;
// An axis of the look space is dot(error, factors) / kAxisUnit, in roots of a bit.
constexpr int kAxisUnit = 1024 << kErrorShift;
// The share of a pixel's error that goes to the next pixel, in 65536ths.
constexpr int kAlongShare = 65536 * 40 / 100;
constexpr int kWholeShare = 1 << 14;
// A pixel's own error counts this much beside the sum of it and what is carried.
constexpr float kOwnErrorWeight = 0.9F;

// What one pixel asks of every path.
struct PixelDemand {
  enum Freedom : std::int32_t { kFree, kExact, kHidden };  // the last is a clear pixel's colour

  Pairs color, above;  // the latter as it was decoded
  Pairs low, high;     // the bounds of what may be shown
  Pairs carried;       // from the row above
  Pairs axes[4];
  Pairs passed_on;  // the share of its own error that shows, and so is carried, in kWholeShare
  Freedom freedom;
};

// The differences that may be stored are the whole sums of three steps: `grey` in all channels,
// `red` more red and `green` less green, and `blue`. Alpha moves by `grey`.
struct Lattice {
  int grey, red, green, blue;
  int corners;  // of a cell: 8, or 2 for a grey picture
};
constexpr int kMostCorners = 8;

// Deflate's window. Positions and distances count pixels.
constexpr int kStringSlotBits = 16, kStringCheckBits = 8, kRingPixels = 1 << 15;
constexpr std::int32_t kPositionMask = (1 << 23) - 1;
struct WindowView {
  const std::int32_t* slots;        // by hash: a string's latest position, above its check bits
  const std::int32_t* differences;  // a ring, by position
  int end, reach;                   // the position after the last, and the greatest distance
  int depth;                        // the longest string that has a slot
  std::int32_t seen;                // the bits of a pixel that the file has
  const std::int32_t* literal_bits[4];
  std::int32_t distance_bits[kShortTable];  // by the distance's highest bit
  std::int32_t length_bits[kShortTable];    // of a token that ends
};

// The hash of a string is stirred(that of the string one shorter) + dot(difference, kHashFactors),
// all in words that wrap. That of the empty string is 0.
constexpr Pairs kHashFactors = {halves(0x6A09, 0x3B67), halves(0x510F, 0x1F83)};
constexpr std::int32_t kStirFactors = halves(0x79B1, 0x5E37), kStirSalt = 0x243F6A88;

constexpr int kMostPaths = 32;
struct Beam {
  int paths;   // at most kMostPaths
  int margin;  // a path is dropped when it is this far behind the best that has ended a token
  std::int32_t promise[kShortTable];  // by length: what a string may yet gain, as it is young
};

// The first path of each pixel has ended a token there.
struct PathStep {
  std::int32_t pixels[kMostPaths];
  std::int32_t links[kMostPaths];  // the token's distance, or 0, above the path of the pixel before
};
constexpr int kLinkShift = 8;

// The pixel before a stretch.
struct PathStart {
  Pairs pixel, error;
  std::int32_t difference;
  bool may_run;
};

struct DifferenceKernels {
  void (*find_paths)(const PixelDemand*, int count, const PathStart&, const Lattice&,
                     const WindowView&, const Beam&, PathStep* trail);
  // The hashes of `count` strings, each one difference longer. Both have kPad of room.
  void (*extend_hashes)(std::int32_t* hashes, const std::int32_t* differences, int count);
};

}  // namespace fewhue
