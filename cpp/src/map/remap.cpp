#include "map/remap.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"
#include "map/dither/dither.hpp"
#include "map/index_counter.hpp"
#include "map/nearest.hpp"

namespace fewhue {
namespace {

constexpr int kCountedRun = 8 * kRun;  // pays for the sums at the end of a count

void map_to_nearest(const Mapping& m, const GreyGuard& guard, RangeQueue& queue,
                    IndexCounter& counter) {
  Mapper mapper(m.palette, m.space, m.image.size(), m.space.is_rgb() ? nullptr : &guard);
  RunOf<Rgba> pixels{};
  RunOf<std::uint8_t> indices;
  queue.drain(kCountedRun, [&](std::int64_t start, int total) {
    for (int done = 0; done < total; done += kRun) {
      const int count = std::min(kRun, total - done);
      m.image.read(start + done, count, pixels.data());
      std::uint8_t* const out = m.indices + start + done;
      // Whole vectors write nothing beyond their end.
      mapper.map(pixels.data(), count, count == kRun ? out : indices.data());
      if (count < kRun) std::copy_n(indices.data(), count, out);
    }
    counter.add(m.indices + start, total);
  });
}

// A dither has filled the indices already.
std::vector<std::int64_t> map_or_count(const Mapping& m, const GreyGuard& guard, Dither dither) {
  assert(is_palette(m.palette) && m.indices != nullptr);
  assert(m.space.translucent() || std::all_of(m.palette.begin(), m.palette.end(), is_opaque));
  std::vector<IndexCounter> counters(
      m.job.workers_for(m.image.size() * (dither == Dither::none ? kMappingCost : 1)),
      IndexCounter(count_of(m.palette)));
  RangeQueue queue(m.image.size(), m.job);
  m.job.run(static_cast<int>(counters.size()), [&](int worker) {
    if (dither == Dither::none) return map_to_nearest(m, guard, queue, counters[worker]);
    queue.drain(kCountedRun, [&](std::int64_t start, int count) {
      counters[worker].add(m.indices + start, count);
    });
  });
  std::vector<std::int64_t> counts(m.palette.size());
  for (const IndexCounter& counter : counters) counter.add_to(counts);
  return counts;
}

}  // namespace

std::vector<std::int64_t> map_image(const Mapping& m, Dither dither) {
  if (m.palette.size() == 1 || m.options.dither_strength == 0.0) dither = Dither::none;
  const GreyGuard guard(m.palette, m.space, m.fitted);
  if (dither == Dither::floyd_steinberg || dither == Dither::atkinson) diffuse_errors(m, guard);
  if (dither == Dither::bayer || dither == Dither::blue_noise) dither_ordered(m, guard);

  return map_or_count(m, guard, dither);
}

std::vector<std::int64_t> map_undithered(const Mapping& m) {
  const GreyGuard guard(m.palette, m.space, m.fitted);
  return map_or_count(m, guard, Dither::none);
}

std::vector<std::int64_t> count_indices(const std::uint8_t* indices, std::int64_t size,
                                        int entries) {
  IndexCounter counter(entries);
  for (std::int64_t start = 0; start < size; start += kCountedRun)
    counter.add(indices + start,
                static_cast<int>(std::min<std::int64_t>(kCountedRun, size - start)));
  std::vector<std::int64_t> counts(entries);
  counter.add_to(counts);
  return counts;
}

}  // namespace fewhue
