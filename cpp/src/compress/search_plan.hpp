// What the searches for a PNG's and a GIF's indices are given, and what they share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "base/job.hpp"
#include "base/rect.hpp"
#include "image/image.hpp"

namespace fewhue {

// A level is log2 of lambda, the squared error that one bit is worth.
constexpr double kFinestLevel = -3.9, kCoarsestLevel = 18;

constexpr std::int16_t kFreePixel = -1, kOnlyTransparent = -2;
constexpr int kUnitStress = 16, kStressSide = 8;

struct SearchPlan {
  const Colors& palette;
  const Colors& fixed;              // pixels of these entries' colours keep them
  double lambda, masking_variance;  // see weights_for()
  double diffusion = 1;             // as a share of the usual
  // Optional, in packed rows: the entry that each pixel must have, or kFreePixel.
  const std::int16_t* entries = nullptr;
  // Optional, for each square of kStressSide: a factor on its weights, in units of kUnitStress.
  const std::uint8_t* stress = nullptr;

  Diffusion scaled(Diffusion usual) const {
    for (ErrorShares* shares : {&usual.along, &usual.below, &usual.below_left}) {
      for (int* share : {&shares->lightness, &shares->color})
        *share = static_cast<int>(std::min<double>(*share * diffusion, INT16_MAX));
    }
    return usual;
  }
  // The factors of the squares that a row crosses, or null.
  const std::uint8_t* stress_of_row(std::int64_t y, std::int64_t width) const {
    return stress ? stress + y / kStressSide * ((width - 1) / kStressSide + 1) : nullptr;
  }
};

constexpr ErrorShares percent(int lightness, int color) {
  return {65536 * lightness / 100, 65536 * color / 100};
}

// Where the pixels that chose each entry wanted it to be.
struct Pull {
  std::array<std::int64_t, 4> sum{};  // of their fine targets, weighted
  std::int64_t weight = 0;
  std::int64_t pixels = 0, exact = 0;  // that were counted, and those of them that had its colour
};
using Pulls = std::array<Pull, kMaxColors>;
constexpr int kPullStep = 3;  // one pixel in so many pulls on its entry

inline void add_pulls(Pulls& total, const Pulls& part) {
  for (int i = 0; i < kMaxColors; ++i) {
    for (int c = 0; c < 4; ++c) total[i].sum[c] += part[i].sum[c];
    total[i].weight += part[i].weight;
    total[i].pixels += part[i].pixels;
    total[i].exact += part[i].exact;
  }
}

constexpr int kRowMargin = 4 * kBlock;  // of every row, at both ends

template <class T>
class Row {
 public:
  explicit Row(std::int64_t width = 0) : items_(static_cast<std::size_t>(width) + 2 * kRowMargin) {}
  T* at(int x) { return &items_[kRowMargin + x]; }
  void fill(T value) { std::fill(items_.begin(), items_.end(), value); }

 private:
  std::vector<T> items_;
};

struct PlaneRows {
  explicit PlaneRows(std::int64_t width) : xy(width), zw(width), tags(width) {}
  Planes at(int x) { return {xy.at(x), zw.at(x), tags.at(x)}; }

  Row<std::int32_t> xy, zw, tags;
};

// The rows of an image that the weights of one row depend on.
class SourceRows {
 public:
  SourceRows(const Image& image, std::int64_t width) : image_(image) {
    rows_.fill(Row<Rgba>(width));
  }

  // Within one tile, `y` may only rise.
  void move_to(const Rect& tile, std::int64_t y) {
    const auto width = static_cast<int>(tile.width());
    if (y == tile.top) unread_ = y - kRowsAbove;
    for (unread_ = std::max(unread_, y - kRowsAbove); unread_ <= y + kRowsBelow; ++unread_) {
      Rgba* row = at(unread_, 0);
      const std::int64_t inside = std::clamp<std::int64_t>(unread_, 0, image_.height() - 1);
      image_.read(inside * image_.width() + tile.left, width, row);
      std::fill_n(row - kMaskSide, kMaskSide, row[0]);
      std::fill_n(row + width, kMaskSide + kPad, row[width - 1]);
    }
  }
  Rgba* at(std::int64_t y, int x) { return rows_[(y + kMaskSide) % kMaskSide].at(x); }
  // What SearchKernels::find_weights reads.
  std::array<const Rgba*, kMaskSide> around(std::int64_t y, int x) {
    std::array<const Rgba*, kMaskSide> rows{};
    for (int i = 0; i < kMaskSide; ++i) rows[i] = at(y - kRowsAbove + i, x);
    return rows;
  }

 private:
  static constexpr int kRowsAbove = kMaskSide / 2 - 1, kRowsBelow = kMaskSide / 2;

  const Image& image_;
  std::array<Row<Rgba>, kMaskSide> rows_;
  std::int64_t unread_ = -kMaskSide;
};

}  // namespace fewhue
