#include "survey/census.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kEstimateFrom = 6000;  // samples

int cell_of(Rgba color) {
  return static_cast<int>((color >> 4 & 0xFU) | (color >> 8 & 0xF0U) | (color >> 12 & 0xF00U));
}

}  // namespace

Census::CellSums& Census::sums_of(int cell) {
  if (slots_[cell] == 0) {
    slots_[cell] = static_cast<std::uint16_t>(sums_.size());
    sums_.emplace_back();
  }
  return sums_[slots_[cell]];
}

void Census::add(Rgba color, std::int64_t pixels) {
  if (alpha(color) < kAlphaCut) return;
  CellSums& sums = sums_of(cell_of(color));
  sums.count += pixels;
  for (int c = 0; c < 4; ++c) sums.sum[c] += pixels * channel(color, c);
}

void Census::add(const Image& image, const Colors& sample, double pixels_each,
                 const Flats& unsampled, int row_step, Job& job) {
  assert(row_step > 0);
  for (const Flat& flat : unsampled) add(flat.color, static_cast<std::int64_t>(flat.pixels));
  if (pixels_each == 1 && image.weights() == nullptr) {  // the sample is all that there is
    for (const Rgba color : sample) add(color, 1);
    return;
  }
  const std::size_t stride = sample.size() / kEstimateFrom + 1;
  std::vector<std::int32_t> rare(kCells, -2);
  for (const Flat& flat : unsampled) rare[cell_of(flat.color)] += 2 * (alpha(flat.color) >> 7);
  for (std::size_t i = 0; i < sample.size(); i += stride)
    rare[cell_of(sample[i])] += alpha(sample[i]) >> 7;
  const auto stands_for = static_cast<std::int64_t>(pixels_each * static_cast<double>(stride)) + 1;
  for (std::size_t i = 0; i < sample.size(); i += stride) {
    if (rare[cell_of(sample[i])] >= 0) add(sample[i], stands_for);
  }

  const double negligible = image.total_weight() / static_cast<double>(image.size()) / 16;
  std::vector<Census> parts(job.workers_for(image.size()) - 1);
  const std::int64_t width = image.width(), rows = (image.height() + row_step - 1) / row_step;
  RangeQueue queue(rows * width, job);
  job.run(count_of(parts) + 1, [&](int worker) {
    Census& part = worker == 0 ? *this : parts[worker - 1];
    RunOf<Rgba> pixels{}, found;
    queue.drain(kRun, [&](std::int64_t start, int count) {
      for (int done = 0; done < count;) {
        const std::int64_t x = (start + done) % width, at = (start + done - x) * row_step + x;
        const auto length = static_cast<int>(std::min<std::int64_t>(count - done, width - x));
        image.read(at, length, &pixels[done]);
        if (const float* weights = image.weights()) {
          for (int i = 0; i < length; ++i)
            pixels[done + i] = weights[at + i] > negligible ? pixels[done + i] : kClear;
        }
        done += length;
      }
      const int rare_count =
          kernels().pixel.find_rare(pixels.data(), count, rare.data(), found.data());
      for (int i = 0; i < rare_count; ++i) part.add(found[i], row_step);
    });
  });
  for (const Census& part : parts) merge(part);
}

Census::Means Census::means() const {
  Means means;
  for (int cell = 0; cell < kCells; ++cell) {
    if (slots_[cell] == 0) continue;
    const CellSums& sums = sums_[slots_[cell]];
    const auto mean = [&](int c) {
      return static_cast<int>((sums.sum[c] + sums.count / 2) / sums.count);
    };
    means.colors.push_back(pack(mean(0), mean(1), mean(2), mean(3)));
    means.cells.push_back(cell);
  }
  return means;
}

bool Census::is_peak(int cell) const {
  const auto low = [](int v) { return std::max(v % kSide - 1, 0); };
  const auto high = [](int v) { return std::min(v % kSide + 1, kSide - 1); };
  for (int b = low(cell >> 8); b <= high(cell >> 8); ++b) {
    for (int g = low(cell >> 4); g <= high(cell >> 4); ++g) {
      for (int r = low(cell); r <= high(cell); ++r) {
        if (count(b << 8 | g << 4 | r) > count(cell)) return false;
      }
    }
  }
  return true;
}

}  // namespace fewhue
