#include "image/metrics.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "base/portable_math.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

struct ErrorSums {
  double absolute = 0, squared = 0;
  double worse = 0;  // squared, over the background that shows each error more

  void add(const Rgba* a, const Rgba* b, int count) {
    const Differences found = kernels().pixel.differences(a, b, count);
    if (!found.opaque) return add_translucent(a, b, count);
    absolute += static_cast<double>(found.absolute);
    squared += static_cast<double>(found.squared);
    worse += static_cast<double>(found.squared);
  }

 private:
  void add_translucent(const Rgba* a, const Rgba* b, int count) {
    std::int64_t distances = 0, squares = 0;  // of 255ths of a level, over both backgrounds
    std::int64_t larger = 0;
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < 3; ++c) {
        const std::int64_t on_black =
            channel(a[i], c) * alpha(a[i]) - channel(b[i], c) * alpha(b[i]);
        const std::int64_t on_white = on_black - std::int64_t{255} * (alpha(a[i]) - alpha(b[i]));
        distances += std::abs(on_black) + std::abs(on_white);
        squares += on_black * on_black + on_white * on_white;
        larger += std::max(on_black * on_black, on_white * on_white);
      }
    }
    absolute += static_cast<double>(distances) / (2 * 255);
    squared += static_cast<double>(squares) / (2 * 255 * 255);
    worse += static_cast<double>(larger) / (255 * 255);
  }
};

// The error of a mapping, and how many of its pixels are not flat background that comes out
// exactly.
struct SubjectError {
  void add(std::int64_t start, int count) {
    constexpr int kFlatRun = 8;  // equal pixels in a row
    image.read(start, count, pixels.data());
    for (int i = 0; i < count; ++i) {
      shown[i] = palette[indices[start + i]];
      const bool exact = shown[i] == pixels[i];
      run = exact ? (pixels[i] == previous ? run + 1 : 1) : 0;
      previous = pixels[i];
      counted += run < kFlatRun ? 1 : run == kFlatRun ? 1 - kFlatRun : 0;
    }
    sums.add(pixels.data(), shown.data(), count);
  }

  const Image& image;
  const Colors& palette;
  const std::uint8_t* indices;
  ErrorSums sums = {};
  RunOf<Rgba> pixels = {}, shown = {};
  std::int64_t counted = 0, run = 0;
  Rgba previous = kClear;
};

// 10^(decibels / 10), which unlike pow() is the same everywhere.
double power_ratio(double decibels) {
  double exponent = std::min(decibels, 1000.0) / 10, ratio = 1;
  for (; exponent >= 1; exponent -= 1) ratio *= 10;
  return times_fractional_power(ratio, 10, exponent);
}

}  // namespace

bool reaches_psnr(const Image& image, const Colors& palette, const std::uint8_t* indices,
                  double psnr, Job& job) {
  assert(is_palette(palette) && psnr > 0);
  SubjectError error{image, palette, indices};
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    error.add(start, count);
  });
  return error.sums.squared * power_ratio(psnr) <=
         3.0 * 255 * 255 * static_cast<double>(error.counted);
}

double estimate_mse(const Image& image, const Colors& palette, const std::uint8_t* indices) {
  constexpr std::int64_t kPieces = 255, kPiece = 64;
  // An odd step avoids the columns of most images.
  const std::int64_t step = std::max(image.size() / kPieces | 1, kPiece);
  SubjectError error{image, palette, indices};
  for (std::int64_t start = 0; start < image.size(); start += step)
    error.add(start, static_cast<int>(std::min(image.size() - start, kPiece)));
  return error.sums.worse / static_cast<double>(std::max<std::int64_t>(error.counted, 1));
}

void require_same_size(const Image& a, const Image& b) {
  if (a.width() == b.width() && a.height() == b.height()) return;
  reject("the images differ in size: " + std::to_string(a.width()) + "x" +
         std::to_string(a.height()) + " and " + std::to_string(b.width()) + "x" +
         std::to_string(b.height()));
}

Difference difference(const ImageView& a, const ImageView& b, const Options& options) {
  Job job(options);
  job.begin_stage(0.2);
  const Image first(a, job), second(b, job);
  job.begin_stage(1);
  ErrorSums sums;
  for_each_pair_of_runs(first, second, job, [&](const Rgba* from, const Rgba* to, int count) {
    sums.add(from, to, count);
  });
  job.finish();
  const auto pixels = static_cast<double>(first.size());
  const double repeats = first.is_grey() && second.is_grey() ? 3 : 1;
  const double psnr = sums.squared == 0 ? std::numeric_limits<double>::infinity()
                                        : 10 * std::log10(3.0 * 255 * 255 * pixels / sums.squared);
  return {sums.absolute / repeats / pixels, sums.squared / repeats / pixels, psnr};
}

}  // namespace fewhue
