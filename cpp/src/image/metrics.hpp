#pragma once

#include <cstdint>

#include "base/color.hpp"
#include "base/util.hpp"
#include "image/image.hpp"

namespace fewhue {

void require_same_size(const Image& a, const Image& b);

// Calls visit(from, to, count) on the same run of both images, in order and on this thread.
template <class Visit>
void for_each_pair_of_runs(const Image& a, const Image& b, Job& job, const Visit& visit) {
  require_same_size(a, b);
  RunOf<Rgba> from{}, to{};
  RangeQueue(a.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    a.read(start, count, from.data());
    b.read(start, count, to.data());
    visit(from.data(), to.data(), count);
  });
}

// Whether the mapping reaches `psnr`, leaving out flat background that it renders exactly.
bool reaches_psnr(const Image& image, const Colors& palette, const std::uint8_t* indices,
                  double psnr, Job& job);

// Result::mse, which leaves out the same.
double estimate_mse(const Image& image, const Colors& palette, const std::uint8_t* indices);

}  // namespace fewhue
