#include "image/ssimulacra2_scale.hpp"

#include <algorithm>
#include <memory>

#include "simd/kernels.hpp"

namespace fewhue {

void ScaleMeter::start(Extent columns, Extent rows, ChannelSet channels) {
  columns_ = columns, rows_ = rows;
  rows_taken_ = 0;
  errors_ = {};
  blocks_ = static_cast<int>((columns.length + kBlurReach + kMetricBlock - 1) / kMetricBlock);
  // A spare block keeps the reads to the left of a row within the strip.
  stride_ = std::ptrdiff_t{blocks_ + 1} * kMetricBlock;
  counted_.assign(stride_, 0);
  std::fill_n(counted_.begin() + columns.first + kBlurReach, columns.end - columns.first, -1);

  constexpr int kStripRows = kBlurReach + kMetricBlock, kConeRows = 2 * ConeRow::kPlanes;
  const auto strips = 2 * std::count(channels.begin(), channels.end(), true);
  storage_.assign((kConeRows + strips * kStripRows + 1) * stride_, 0);
  void* aligned = storage_.data();
  std::size_t room = storage_.size() * sizeof(float);
  cones_ = static_cast<float*>(std::align(sizeof(MetricLine), sizeof(float), aligned, room));
  float* next = cones_ + kConeRows * stride_;
  for (int channel = 0; channel < 3; ++channel) {
    blurs_[channel].assign(channels[channel] ? blocks_ : 0, BlurColumns{});
    for (auto& picture : strips_) {
      picture[channel] = channels[channel] ? next + kBlurReach * stride_ + kMetricBlock : nullptr;
      if (channels[channel]) next += kStripRows * stride_;
    }
  }
}

bool ScaleMeter::take_row() {
  const ConeRow cones = next_row();
  if (columns_.length % 2 == 1) {  // the last column is halved with itself
    for (int i = 0; i < ConeRow::kPlanes; ++i) {
      cones.plane(i)[columns_.length] = cones.plane(i)[columns_.length - 1];
    }
  }
  const std::int64_t y = rows_taken_++;
  const bool last = rows_taken_ == rows_.length;
  if (!blurs_[0].empty() || !blurs_[1].empty() || !blurs_[2].empty()) {
    add_strip_row(&cones, y);
    // Zeros push the last rows through the blur, and fill their strip.
    for (std::int64_t below = y + 1; last && (below <= y + kBlurReach || below % kMetricBlock != 0);
         ++below) {
      add_strip_row(nullptr, below);
    }
  }
  return last || y % 2 == 1;
}

void ScaleMeter::halve(std::int64_t first, std::int64_t end, ConeRow out) const {
  const ConeRow upper = row(0), lower = row(rows_taken_ - 1);
  const auto count = static_cast<int>(at_scale(end - first, 1));
  for (int i = 0; i < ConeRow::kPlanes; ++i) {
    more_kernels().metric.halve(upper.plane(i) + first, lower.plane(i) + first, count,
                                out.plane(i));
  }
}

// Without cones, the row is zeros.
void ScaleMeter::add_strip_row(const ConeRow* cones, std::int64_t y) {
  const int width = cones != nullptr ? static_cast<int>(columns_.length) : 0;
  for (int picture = 0; picture < 2; ++picture) {
    float* xyb[3] = {};
    for (int channel = 0; channel < 3; ++channel) {
      if (float* strip = strips_[picture][channel])
        xyb[channel] = strip + y % kMetricBlock * stride_;
    }
    if (cones != nullptr)
      more_kernels().metric.to_xyb(cones->plane(3 * picture), stride_, width, xyb);
    for (float* values : xyb) {
      if (values != nullptr) std::fill(values + width, values + stride_ - kMetricBlock, 0.0F);
    }
  }
  if ((y + 1) % kMetricBlock == 0) measure_strip(y + 1 - kMetricBlock);
}

void ScaleMeter::measure_strip(std::int64_t top) {
  const auto row_of_errors = [top](std::int64_t y) {
    return static_cast<int>(std::clamp<std::int64_t>(y + kBlurReach - top, 0, kMetricBlock));
  };
  for (int channel = 0; channel < 3; ++channel) {
    if (blurs_[channel].empty()) continue;
    const MetricStrip strip = {strips_[0][channel],
                               strips_[1][channel],
                               static_cast<int>(stride_),
                               blocks_,
                               row_of_errors(rows_.first),
                               row_of_errors(rows_.end),
                               counted_.data()};
    ErrorLines lines{};
    more_kernels().metric.add_strip_errors(strip, blurs_[channel].data(), lines);
    for (int map = 0; map < kErrorMaps; ++map) {
      for (const int power : {0, 1}) {
        for (const float sum : lines.sums[map][power]) errors_.sums[channel][map][power] += sum;
      }
    }
    // The errors of the last rows come out with the next strip.
    for (auto& picture : strips_) {
      float* above = picture[channel] - kBlurReach * stride_ - kMetricBlock;
      std::copy_n(above + kMetricBlock * stride_, kBlurReach * stride_, above);
    }
  }
}

}  // namespace fewhue
