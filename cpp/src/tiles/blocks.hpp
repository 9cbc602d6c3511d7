// Blocks of a picture's pixels, and what it costs to show them with a palette.
//
// Squared error alone leaves seams: a tile that is a little too red all over costs no more than one
// with a little noise. So the error of the mean of each block, and of each of its four cells,
// counts too.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "image/image.hpp"
#include "image/space.hpp"
#include "tiles/tiling.hpp"

namespace fewhue {

class Blocks {
 public:
  static constexpr int kCells = 4;
  struct Block {
    std::int64_t tile;
    int first, count;  // of its opaque pixels among the points, a cell after another
    bool has_clear;
    float weight;  // the mean of the image's
    std::array<int, kCells> counts;
    std::array<std::array<int, 3>, kCells> sums;  // of the points
    int squares;
  };

  // The image has no translucent pixel, and the space is opaque. Both are borrowed.
  Blocks(const Image& image, const WorkingSpace& space) : image_(image), space_(space) {}

  void add(std::int64_t tile, const Rect& block);
  // Call before the rest, once all are added.
  void finish();

  const std::vector<Block>& all() const { return blocks_; }
  const Colors& colors() const { return colors_; }
  const Points& points() const { return points_; }

  // The opaque entries of a palette, of which there is at least one.
  struct Entries {
    explicit Entries(const Points& given);
    std::vector<Entry> searched;
    std::vector<std::uint64_t> packed;  // so that one addition sums all coordinates
  };
  // Finds the nearest entries of the blocks from `first` to `end`, for the calls below.
  void search(const Entries& entries, int first, int end);
  float cost(const Block& block, const Entries& entries) const;
  int entry_of(int pixel) const { return keys_[pixel] & 255; }

 private:
  const Image& image_;
  const WorkingSpace& space_;
  std::vector<Block> blocks_;
  Colors colors_;
  Points points_;
  std::vector<std::int32_t> keys_;
};

}  // namespace fewhue
