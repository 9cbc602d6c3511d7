// The distinct colours of a sample, ordered so that neighbours in space are neighbours in memory.
#pragma once

#include <cstdint>
#include <vector>

#include "base/util.hpp"
#include "methods/method.hpp"
#include "methods/shared/tally.hpp"
#include "simd/learner_kernels.hpp"

namespace fewhue {

// The order is that of a tree which halves the space on each axis in turn (Morton order), so any
// node of that tree is a run of colours.
class ColorTiles {
 public:
  explicit ColorTiles(const Problem& problem);

  int size() const { return count_of(counts_); }
  const Pixel& operator[](int i) const { return colors_[i]; }  // a spare group follows the last
  int count(int i) const { return counts_[i]; }
  // Its place in the order of first appearance in the sample.
  int rank(int i) const { return ranks_[i]; }

  // The largest nodes of at most kTileColors colours.
  const std::vector<Tile>& tiles() const { return tiles_; }
  // At most `most` nodes that hold all colours, smallest where the pixels are densest. If there are
  // no more colours than that, each has its own, in order of rank.
  std::vector<Tally> cells(int most) const;

 private:
  // The first colour of the upper child, in a node of two colours or more.
  int middle_of(int first, int end) const;
  void add_tiles(int first, int end);

  std::vector<std::uint32_t> codes_;
  std::vector<Pixel> colors_;
  std::vector<int> counts_, ranks_;
  std::vector<Tile> tiles_;
};

}  // namespace fewhue
