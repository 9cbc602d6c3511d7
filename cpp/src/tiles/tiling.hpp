// A picture cut into tiles, and each tile into blocks of at most 8x8. Those at the right and at the
// bottom may be smaller.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/rect.hpp"

namespace fewhue {

constexpr int kTileBlockSide = 8;

// The parts of a rectangle, in raster order.
struct Parts {
  Rect whole;
  std::int64_t width, height;  // of each

  std::int64_t columns() const { return (whole.width() - 1) / width + 1; }
  std::int64_t rows() const { return (whole.height() - 1) / height + 1; }
  std::int64_t count() const { return columns() * rows(); }
  Rect operator[](std::int64_t i) const {
    const std::int64_t left = whole.left + i % columns() * width;
    const std::int64_t top = whole.top + i / columns() * height;
    return whole.within({left, top, left + width, top + height});
  }
};

inline Parts blocks_of(const Rect& tile) { return {tile, kTileBlockSide, kTileBlockSide}; }

}  // namespace fewhue
