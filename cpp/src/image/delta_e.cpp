// The mean CIEDE2000. The formula is in simd/kernels/ciede2000.inl.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "base/util.hpp"
#include "image/metrics.hpp"

namespace fewhue {
namespace {

static_assert(kRun == kLabRun);

struct Workspace {
  LabRun first, second;
  std::array<float, kLabRun> differences;
};

double summed_over(float background, const Rgba* a, const Rgba* b, int count, Workspace& work) {
  const Ciede2000Kernels& kernel = more_kernels().ciede2000;
  kernel.to_lab(a, count, background, work.first);
  kernel.to_lab(b, count, background, work.second);
  kernel.differences(work.first, work.second, count, work.differences.data());
  std::fill(work.differences.begin() + count, work.differences.end(), 0.0F);
  // In fixed chains, which do not wait for each other.
  std::array<double, 4> sums{};
  for (int i = 0; i < count; i += 4) {
    for (int j = 0; j < 4; ++j) sums[j] += work.differences[i + j];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

bool all_opaque(const Rgba* a, const Rgba* b, int count) {
  Rgba common = kOpaqueBits;
  for (int i = 0; i < count; ++i) common &= a[i] & b[i];
  return is_opaque(common);
}

}  // namespace

double delta_e(const ImageView& a, const ImageView& b, const Options& options) {
  Job job(options);
  job.begin_stage(0.1);
  const Image first(a, job), second(b, job);
  job.begin_stage(1);
  const auto work = std::make_unique<Workspace>();
  double total = 0;
  for_each_pair_of_runs(first, second, job, [&](const Rgba* from, const Rgba* to, int count) {
    const auto over = [&](float grey) { return summed_over(grey, from, to, count, *work); };
    total += all_opaque(from, to, count) ? over(0) : (over(0) + over(1)) / 2;
  });
  job.finish();
  return total / static_cast<double>(first.size());
}

double ciede2000(const std::array<double, 3>& a, const std::array<double, 3>& b) {
  const auto place = [](const std::array<double, 3>& lab, LabRun& run) {
    if (any_of(lab, [](double each) { return !(std::abs(each) <= 1000); })) {
      reject("L*, a* and b* must be from -1000 to 1000");
    }
    run.lightness[0] = static_cast<float>(lab[0]);
    run.a[0] = static_cast<float>(lab[1]);
    run.b[0] = static_cast<float>(lab[2]);
  };
  const auto work = std::make_unique<Workspace>();
  place(a, work->first);
  place(b, work->second);
  more_kernels().ciede2000.differences(work->first, work->second, 1, work->differences.data());
  return work->differences[0];
}

}  // namespace fewhue
