// Pixel counts in 16 x 16 x 16 colour cells, which tell of the colours that a sample misses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "image/image.hpp"
#include "survey/flats.hpp"

namespace fewhue {

class Archive;

class Census {
 public:
  static constexpr int kSide = 16, kCells = kSide * kSide * kSide;

  // Cells that `sample` hits more than once are estimated from it, and the rest counted in every
  // `row_step`th row. Pixels that are mostly clear, or have next to no weight, are left out.
  void add(const Image& image, const Colors& sample, double pixels_each, const Flats& unsampled,
           int row_step, Job& job);

  bool empty() const { return sums_.size() == 1; }

  // The mean colour of each cell in use, and its number.
  struct Means {
    Colors colors;
    std::vector<int> cells;
  };
  Means means() const;
  std::int64_t count(int cell) const { return sums_[slots_[cell]].count; }
  // Whether no cell that touches it has more pixels.
  bool is_peak(int cell) const;

  void scale(double factor);
  void merge(const Census& other);
  void transfer(Archive& archive);

 private:
  struct CellSums {
    std::int64_t count = 0;
    std::array<std::int64_t, 4> sum{};
  };
  CellSums& sums_of(int cell);
  void add(Rgba color, std::int64_t pixels);

  std::array<std::uint16_t, kCells> slots_{};  // slot 0 stays empty
  std::vector<CellSums> sums_ = std::vector<CellSums>(1);
};

}  // namespace fewhue
