// One scale of SSIMULACRA2. It takes both pictures a row at a time, and holds only a strip of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "image/ssimulacra2_score.hpp"
#include "simd/metric_kernels.hpp"

namespace fewhue {

// A row of the original's three cone responses, and then of the shown picture's.
struct ConeRow {
  static constexpr int kPlanes = 6;
  float* first;
  std::ptrdiff_t stride;
  float* plane(int number) const { return first + number * stride; }
};

// Along one axis: how many pixels are given, and which of them count. The rest are a margin.
struct Extent {
  std::int64_t length, first, end;
  Extent at(int scale) const {
    return {at_scale(length, scale), at_scale(first, scale), at_scale(end, scale)};
  }
};

class ScaleMeter {
 public:
  // Begins a picture, or a tile of one. With no channels, the rows are only there to be halved.
  void start(Extent columns, Extent rows, ChannelSet channels);

  // Where to write the next row, with room up to the next kPad.
  ConeRow next_row() const { return row(rows_taken_); }
  // Takes that row. Returns whether it completes a row of the next scale.
  bool take_row();
  // Writes that row of the next scale, or only its columns that count.
  void halve(ConeRow out) const { halve(0, columns_.length, out); }
  void halve_counted(ConeRow out) const { halve(columns_.first, columns_.end, out); }

  // Complete once the last row is taken.
  const ScaleErrors& errors() const { return errors_; }

 private:
  ConeRow row(std::int64_t y) const {
    return {cones_ + (y & 1) * ConeRow::kPlanes * stride_, stride_};
  }
  void halve(std::int64_t first, std::int64_t end, ConeRow out) const;
  void add_strip_row(const ConeRow* cones, std::int64_t y);
  void measure_strip(std::int64_t top);

  Extent columns_{}, rows_{};
  int blocks_ = 0;
  std::ptrdiff_t stride_ = 0;
  std::int64_t rows_taken_ = 0;
  std::vector<float> storage_;
  float* cones_ = nullptr;    // the last two rows
  float* strips_[2][3] = {};  // by picture and channel; null if it does not count
  std::vector<BlurColumns> blurs_[3];
  std::vector<std::int32_t> counted_;
  ScaleErrors errors_;
};

}  // namespace fewhue
