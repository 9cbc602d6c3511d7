// The vector loops of the ordered dithers. See kernels.hpp.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

// A threshold tile holds each of its ranks once.
constexpr int kTileSide = 64, kTileRanks = kTileSide * kTileSide;

// Part of a row that starts at a tile's left edge.
struct OrderedRun {
  const std::uint32_t* pixels;
  const std::int32_t* plans;  // see DitherKernels::plan_damping
  const std::int32_t* ranks;  // a row of the tile
  int count;
  std::uint8_t* indices;
};

// A direction has -1, 0 or 1 on each channel. Its number has those plus 1 as digits in base 3, red
// lowest. Without alpha there are three digits.
constexpr int kColorDirections = 27, kAllDirections = 81;

// Partners are chosen and mixed with each channel moved this many sixteenths of the way to the
// luma. More gives less noise in lightness and more in colour.
constexpr int kLumaStress = 6;

// Lengths are in the units of 1/16 level in which dithers mix.
constexpr int kCloseShift = 6;
struct PartnerTable {
  // For each entry and direction, the colour of the entry to mix it with, and that entry's index
  // in the place of alpha.
  const std::uint32_t* partners;
  // Each entry's colour, and for alpha the distance >> kCloseShift within which its neighbours lie.
  std::uint32_t colors[256];
  std::int32_t values[2][256];    // premultiplied: red and blue, and green and alpha
  const std::int32_t* to_linear;  // null unless light is to be preserved
  int entries;
  bool translucent;
  // A partner is no further than `furthest`, or than the pixel's squared error >> gap_shift.
  int furthest, gap_shift;
};

// Inks are mixed for the nodes of a grid over the RGB cube, red fastest, and then for each grey.
constexpr int kNodeShift = 3, kNodeSide = (256 >> kNodeShift) + 1;
constexpr int kFirstGreyNode = kNodeSide * kNodeSide * kNodeSide;
constexpr int kNoNode = kFirstGreyNode + 256, kNodes = kNoNode + 1;
// The grid runs to 256, so its upper half lies a level lower.
constexpr int level_of_step(int step) {
  return (step << kNodeShift) - (2 * step > kNodeSide ? 1 : 0);
}

// Four entries, darkest first, and the ranks at which the second to fourth start. A rank counts
// from the end if it lies above the main entry's, so that a weaker dither scales all toward that
// entry.
struct Mixture {
  std::uint32_t entries;     // a byte each, the first lowest
  std::int32_t first_ranks;  // two halves
  std::int32_t last_rank;    // the high half is the main entry's error, or 0 while unsolved
};

struct OrderedKernels {
  // Takes the nearest entries, and moves a share of the pixels to one or two of their partners.
  void (*mix_partners)(const PartnerTable&, const OrderedRun&);
  // Gives each opaque pixel that the palette lacks a node, and returns how many get kNoNode. With
  // `greys`, a grey gets the node of its luma. With `colors`, any other gets a corner of its cell.
  int (*choose_nodes)(const OrderedRun&, bool greys, bool colors, std::int32_t* nodes);
  // Sets the indices of the pixels from `first` on that have nodes. Returns where it stopped, at
  // the latest at a vector that needs an unsolved mixture.
  int (*pick_inks)(const Mixture* mixtures, const std::int32_t* nodes, int first,
                   const OrderedRun&);
};

}  // namespace fewhue
