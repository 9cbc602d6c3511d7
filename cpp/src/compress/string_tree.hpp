// LZW's dictionary as a tree, and the search in it for the string that is best for some pixels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "compress/look.hpp"
#include "image/space.hpp"

namespace fewhue {

// A fine point of the look space, or a difference of two. Compilers keep it in one vector.
struct alignas(16) TreePoint {
  float y, x, b, unused;
};

// Points lie far from 0, so that an error that dies away is rounded off before it is denormal.
inline TreePoint tree_point(std::int32_t xy, std::int32_t zw) {
  constexpr int kOffset = 1 << 16;
  return {static_cast<float>(low_half(xy) + kOffset), static_cast<float>(high_half(xy) + kOffset),
          static_cast<float>(low_half(zw) + kOffset), 0};
}

inline TreePoint tree_shares(ErrorShares shares) {
  const float color = static_cast<float>(shares.color) / 65536;
  return {static_cast<float>(shares.lightness) / 65536, color, color, 0};
}

// What one pixel asks of a string. Costs are in kBit units.
struct Wish {
  TreePoint target;
  TreePoint under;     // what the transparent index shows
  float weight;        // the cost of a squared error of 1
  float least;         // what the nearest entries cost here, which is taken off every cost
  std::int16_t stay;   // the cost of the transparent index besides its error, or kForbidden
  std::int16_t entry;  // the nearest if the pixel is free; else the only one, or negative for none
  bool is_free;
};

inline TreePoint difference(const TreePoint& a, const TreePoint& b) {
  return {a.y - b.y, a.x - b.x, a.b - b.b, a.unused - b.unused};
}

// A target, plus shares of the error of the pixel before.
inline TreePoint with_carry(const TreePoint& target, const TreePoint& error,
                            const TreePoint& along) {
  return {target.y + error.y * along.y, target.x + error.x * along.x, target.b + error.b * along.b,
          target.unused + error.unused * along.unused};
}

inline float squared(const TreePoint& e) { return e.y * e.y + e.x * e.x + e.b * e.b; }

// The wishes of a rectangle's pixels in raster order. They are made a row at a time, on demand.
class Wishes {
 public:
  virtual ~Wishes() = default;
  // Those from `first` on that lie side by side, and how many: none at the end.
  virtual int from(std::int64_t first, const Wish*& wishes) = 0;
};

// The entries of a palette, each with those nearest to it.
struct TreePalette {
  // `transparent` is negative if no index is.
  TreePalette(const Points& fine, int transparent_index);

  int size, transparent, neighbour_count;
  std::array<TreePoint, kMaxColors> points{};
  std::vector<Neighbours> neighbours;
};

class StringTree {
 public:
  // Each string carries the share `along` of its error from pixel to pixel.
  StringTree(const TreePalette& palette, const TreePoint& along);

  void clear();
  // The next string starts without the error that the last one left.
  void forget_error() { error_ = {}; }
  bool is_full() const { return next_ == end_; }
  int code_bits() const;

  struct Choice {
    int length, free_pixels;
  };
  // Writes the string with the least cost, less `rate` for each free pixel that it covers, and
  // grows the dictionary as a decoder will.
  Choice choose(Wishes& wishes, std::int64_t first, int rate, std::uint8_t* symbols);

 private:
  // Children are a list, but for the one by the transparent index. 0 is none.
  struct Node {
    std::uint16_t child, sibling, stay_child, symbol;
  };

  int search(Wishes& wishes, std::int64_t first, int rate);
  bool add(int parent, int symbol);
  void take_back(int parent);

  const TreePalette& palette_;
  std::vector<Node> nodes_;  // the string of one symbol s is node s + 1
  std::vector<std::uint16_t> parents_, lengths_;
  std::vector<std::int32_t> open_, longer_, queue_;
  std::vector<TreePoint> errors_;  // for each node that a search has reached, at its last pixel
  std::vector<TreePoint> wanted_;  // for each place in the queue, the target plus the carried error
  const TreePoint along_;
  TreePoint error_{};  // that the string last chosen left
  int symbols_, next_ = 0, end_;
  int previous_ = 0, previous_first_ = 0;  // the string last chosen, and its first symbol
};

}  // namespace fewhue
