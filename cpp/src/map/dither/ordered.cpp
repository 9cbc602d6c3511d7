// Ordered dithering for any palette. A colour is written as a mixture of up to four entries, and
// the tile's threshold picks one of them. Adding noise to the pixel instead would need an amplitude
// that suits the whole palette, and would not keep the mean colour.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/util.hpp"
#include "map/dither/damping.hpp"
#include "map/dither/dither.hpp"
#include "map/dither/gamut.hpp"
#include "map/dither/mixer.hpp"
#include "map/dither/tiles.hpp"

namespace fewhue {
namespace {

std::uint8_t pick(const Mixture& mixture, int rank, std::int32_t damping) {
  constexpr int kWhole = low_half(kDropAllError);
  const int capped = high_half(damping) * kWhole / std::max<int>(mixture.error, 1);
  const int strength = kWhole - std::min(low_half(damping), capped);
  int from_dark = rank, from_light = kTileRanks - 1 - rank;
  for (int i = 0; i < Mixture::kOthers; ++i) {
    int& left = mixture.ranks[i] < 0 ? from_light : from_dark;
    left -= std::abs(mixture.ranks[i]) * strength / kWhole;
    if (left < 0) return mixture.other[i];
  }
  return mixture.main;
}

}  // namespace

void dither_ordered(const Mapping& m, const GreyGuard& guard) {
  const ThresholdTile& tile = m.options.dither == Dither::bayer ? bayer_tile() : blue_noise_tile();
  const DampingPlanner planner(m, guard);
  const std::int64_t width = m.image.width();
  RangeQueue queue(m.image.size(), m.job);
  m.job.run(m.job.workers_for(m.image.size()), [&](int) {
    Mixer mixer(m, guard, planner);
    std::optional<Gamut> gamut;
    if (planner.has_inks() && !m.fitted)
      gamut.emplace(m.palette, m.options.linear_light, planner.keeps_greys());
    std::array<RunOf<Rgba>, 3> rows{};
    RunOf<std::int32_t> damping;
    queue.drain(kRun / 2, [&](std::int64_t start, int total) {
      for (const std::int64_t end = start + total; start < end;) {
        const std::int64_t x = start % width, y = start / width;
        const auto count = static_cast<int>(std::min(end - start, width - x));
        for (int r = 0; r < 3; ++r)
          read_clamped(m.image, x - 1, y - 1 + r, count + 2, rows[r].data());
        planner.plan(&rows[0][1], &rows[1][1], &rows[2][1], count, damping.data());
        if (gamut) gamut->fit(&rows[1][1], damping.data(), count);
        const std::uint16_t* ranks = &tile[y % kTileSide * kTileSide];
        for (int i = 0; i < count; ++i) {
          m.indices[start++] =
              pick(mixer.mixture(rows[1][i + 1]), ranks[(x + i) % kTileSide], damping[i]);
        }
      }
    });
  });
}

}  // namespace fewhue
