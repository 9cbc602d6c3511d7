#include "survey/rated_colors.hpp"

namespace fewhue {
namespace {

constexpr std::size_t kMostKept = std::size_t{1} << 21;  // eight bytes each
constexpr int kThinning = 7;  // seldom a factor of a width, so that all columns stay

}  // namespace

void RatedColors::add(const Image& image, Job& job) {
  RunOf<Rgba> run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, run.data());
    for (std::int64_t i = (stride_ - seen_ % stride_) % stride_; i < count; i += stride_) {
      if (run[i] == kClear) continue;
      colors_.push_back(run[i]);
      values_.push_back(image.importance()[start + i]);
    }
    seen_ += count;
    if (colors_.size() > kMostKept) thin();
  });
}

void RatedColors::thin() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < colors_.size(); i += kThinning, ++kept) {
    colors_[kept] = colors_[i];
    values_[kept] = values_[i];
  }
  colors_.resize(kept);
  values_.resize(kept);
  stride_ *= kThinning;
}

}  // namespace fewhue
