#include "compress/swatch.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace fewhue {
namespace {

// Smaller squares would hide the coarse scales of the score behind their seams.
constexpr int kSide = 256;
// One square is taken from each cell of so many squares a side.
constexpr int kCellSquares = 4;
constexpr std::int64_t kLeastSquares = 4;

}  // namespace

std::optional<Swatch> Swatch::of(const Image& image, Job& job) {
  const auto cells = [](std::int64_t length) {
    return length < kSide ? 0 : std::max<std::int64_t>(length / (kCellSquares * kSide), 1);
  };
  const std::int64_t across = cells(image.width()), down = cells(image.height());
  if (across * down < kLeastSquares) return std::nullopt;
  Swatch swatch;
  swatch.width_ = across * kSide, swatch.height_ = down * kSide;
  swatch.has_alpha_ = image.has_alpha_channel();
  swatch.pixels_.resize(static_cast<std::size_t>(swatch.width_ * swatch.height_));
  Random random(0);  // Even steps might follow the picture's layout.
  const auto place = [&](std::int64_t cell, std::int64_t pitch) {
    return cell * pitch + random.below(static_cast<int>(pitch) - kSide + 1);
  };
  for (std::int64_t square = 0; square < across * down; ++square) {
    job.checkpoint(0);
    const std::int64_t column = square % across, row = square / across;
    const std::int64_t x = place(column, image.width() / across);
    const std::int64_t y = place(row, image.height() / down);
    for (int i = 0; i < kSide; ++i) {
      image.read((y + i) * image.width() + x, kSide,
                 &swatch.pixels_[(row * kSide + i) * swatch.width_ + column * kSide]);
    }
  }
  return swatch;
}

}  // namespace fewhue
