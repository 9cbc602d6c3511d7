#include "map/remap.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>

#include "base/util.hpp"
#include "map/dither/dither.hpp"
#include "map/nearest.hpp"

namespace fewhue {
namespace {

// Neighbouring pixels go to different tables, so that runs do not wait on one counter.
class IndexCounter {
 public:
  void add(const std::uint8_t* indices, int count) {
    int i = 0;
    for (; i + 16 <= count; i += 16) {
      std::uint64_t words[2];
      std::memcpy(words, indices + i, sizeof words);
      if (words[0] == words[1] && words[0] == indices[i] * 0x0101010101010101U) {
        tables_[0][indices[i]] += 16;
        continue;
      }
      for (int j = 0; j < 16; ++j) ++tables_[j % kTables][indices[i + j]];
    }
    for (; i < count; ++i) ++tables_[0][indices[i]];
  }

  void add_to(std::vector<std::int64_t>& counts) const {
    for (const auto& table : tables_) {
      for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += table[i];
    }
  }

 private:
  static constexpr int kTables = 4;
  std::array<std::array<std::int64_t, kMaxColors + 8>, kTables> tables_{};
};

void map_to_nearest(const Mapping& m, const GreyGuard& guard, RangeQueue& queue,
                    IndexCounter& counter) {
  Mapper mapper(m.palette, m.space, m.image.size(), m.space.is_rgb() ? nullptr : &guard);
  RunOf<Rgba> pixels{};
  RunOf<std::uint8_t> indices;
  queue.drain(kRun, [&](std::int64_t start, int count) {
    m.image.read(start, count, pixels.data());
    mapper.map(pixels.data(), count, indices.data());
    counter.add(indices.data(), count);
    std::copy_n(indices.data(), count, m.indices + start);
  });
}

}  // namespace

std::vector<std::int64_t> map_image(const Mapping& m, Dither dither) {
  assert(is_palette(m.palette) && m.indices != nullptr);
  assert(m.space.translucent() || std::all_of(m.palette.begin(), m.palette.end(), is_opaque));
  if (m.palette.size() == 1 || m.options.dither_strength == 0.0) dither = Dither::none;
  const GreyGuard guard(m.palette, m.space);
  if (dither == Dither::floyd_steinberg || dither == Dither::atkinson) diffuse_errors(m, guard);
  if (dither == Dither::bayer || dither == Dither::blue_noise) dither_ordered(m, guard);

  std::vector<IndexCounter> counters(m.job.workers_for(m.image.size()));
  RangeQueue queue(m.image.size(), m.job);
  m.job.run(static_cast<int>(counters.size()), [&](int worker) {
    if (dither == Dither::none) return map_to_nearest(m, guard, queue, counters[worker]);
    queue.drain(kRun, [&](std::int64_t start, int count) {
      counters[worker].add(m.indices + start, count);
    });
  });
  std::vector<std::int64_t> counts(m.palette.size());
  for (const IndexCounter& counter : counters) counter.add_to(counts);
  return counts;
}

}  // namespace fewhue
