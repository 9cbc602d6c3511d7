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

struct MappingKernels {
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
};

}  // namespace fewhue
