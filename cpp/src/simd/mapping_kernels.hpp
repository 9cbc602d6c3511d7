// The vector loops of finding each pixel's nearest entry. See kernels.hpp.
#pragma once

#include <cstdint>

#include "simd/words.hpp"

namespace fewhue {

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
// nearest to one of its points. A cube whose list is long is divided once, in half on each axis.
struct CellGrid {
  std::int32_t origin_xy, origin_zw;  // added to a point to make it positive
  std::int32_t stride_xy, stride_zw;
  int shift;
};
// A cell's word is its list, first block << 5 | blocks, or 0 if that is not built yet. A divided
// cell's word is minus the place of its parts' words, in which x counts 1, y 2, z 4 and w 8.
constexpr int kListLengthBits = 5;
constexpr int kMostProbed = 1024, kMostSearched = 256;

// Points as Entry wants them, their cells, their parts of those, and the lists there.
struct Located {
  std::int32_t *xy, *zw, *cells, *parts, *lists;
};

// A palette to be searched whole. The first `opaque` entries are those that an opaque pixel may
// get.
struct EntryList {
  const Entry* entries;
  int opaque, all;
};

// When a grey pixel gives up a tinted entry for the neutral one nearest to it in lightness.
struct GreyRule {
  LevelTable neutrals;    // for each luma, that entry | its own luma << 8
  int darkest, lightest;  // of their lumas
  int only_ink_levels;    // beyond those, a tinted entry stays if it is this much nearer
  // For each entry: its luma | the distance in luma from which a neutral entry is too far << 8.
  std::int32_t inks[256];
  std::int32_t tinted[kShortTable];  // a bit for each entry, 16 to a word
  int entries;
};

struct ExactLookup;

struct MappingKernels {
  // The index of each pixel's colour, or -1.
  void (*find_exact)(const std::uint32_t* pixels, int count, const ExactLookup&, std::int32_t* out);
  int lanes;

  // Writes the indices that the cache knows, and lists the other pixels and their positions.
  // Returns their number. For at most kMostProbed pixels.
  int (*probe_cache)(const std::uint32_t* cache, int mask, const std::uint32_t* pixels, int count,
                     std::uint8_t* indices, std::uint32_t* missed, std::int32_t* positions);
  // Enters the indices `found` for those pixels in the cache and in `indices`.
  void (*settle_misses)(std::uint32_t* cache, int mask, const std::uint32_t* missed,
                        const std::int32_t* positions, const std::uint8_t* found, int count,
                        std::uint8_t* indices);
  void (*search_palette)(const Transform&, const EntryList&, const std::uint32_t* pixels, int count,
                         std::uint8_t* indices);
  // Lists the positions of the pixels whose cell has no list yet, and returns their number. Without
  // a transform, it takes plain points from the Located in place of the pixels.
  int (*locate)(const Transform*, const CellGrid&, const std::int32_t* words,
                const std::uint32_t* pixels, int count, const Located&, std::int32_t* unlisted);
  // For at most kMostSearched points.
  void (*search_lists)(const Located&, int count, const EntryBlock* blocks, std::uint8_t* indices);
  void (*guard_greys)(const GreyRule&, const std::uint32_t* pixels, int count,
                      std::uint8_t* indices);
  // Adds how often each index occurs. All are under `entries`, which is at most 128. Exact.
  void (*count_few)(const std::uint8_t* indices, int count, int entries, std::int64_t* counts);
  // Copies those of `blocks` candidates that can be nearest in the box, and returns the blocks that
  // they fill. `all` has every entry in the place of its index.
  int (*select_entries)(const EntryBlock* all, const EntryBlock* candidates, int blocks,
                        const int centre[4], const int half[4], EntryBlock* out);
  // The least key of each point.
  void (*nearest_keys)(PointSpan points, int count, const Entry* entries, int entry_count,
                       std::int32_t* keys);
};

}  // namespace fewhue
