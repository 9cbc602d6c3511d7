// Error diffusion (Floyd and Steinberg, 1976; Atkinson's variant), left to right on every row.
//
// A pixel needs only errors from its left and from above, so the rows of a band advance together in
// vector lanes, each kSkew pixels behind the one above, and the bands follow each other on threads.
// The result is that of a plain loop over the pixels.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "base/util.hpp"
#include "map/dither/damping.hpp"
#include "map/dither/dither.hpp"
#include "map/dither/gamut.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/light.hpp"
#include "map/nearest.hpp"

namespace fewhue {
namespace {

constexpr int kSteps = 112;         // in a tile; its rows then fall in different cache sets
constexpr int kMargin = kSkew + 1;  // reaches the pixels above and below
constexpr int kTileStride = kSteps + 2 * kPad;  // with the margins and padding
constexpr int kStepStride = kBand + kPad;
constexpr int kLag = kSkew * (kBand - 1);  // of a band's last row

using ErrorRow = std::vector<std::array<std::int32_t, kHistoryWords>>;

// An entry's reach, in eighths of the gap to its nearest. At 12 specks appear in smooth areas, and
// at 5 bands do.
constexpr int kReachEighths = 9;
// A pixel d levels from its entry may carry d * d / 16 levels, and with inks d * d / 4. At 10
// levels that reaches no distant entry.
constexpr int kGapShift = 8, kInkGapShift = 6;

void describe_palette(DiffusionState& state, const Colors& palette, bool linear_light, bool inks) {
  const int most = inks || linear_light ? 255 : most_reach(count_of(palette));
  const Gaps gaps = gaps_of(palette, linear_light);
  state.entries = count_of(palette);
  state.widest_gap = gaps.widest;
  std::array<int, 4> low = {kFullValue, kFullValue, kFullValue, kFullValue}, high{};
  for (int i = 0; i < count_of(palette); ++i) {
    std::array<int, 4> values{};
    for (int c = 0; c < 4; ++c) {
      values[c] = mixing_value(palette[i], c, linear_light);
      low[c] = std::min(low[c], values[c]);
      high[c] = std::max(high[c], values[c]);
    }
    for (int word = 0; word < 2; ++word)
      state.entry_values[word][i] = halves(values[word], values[word + 2]);
    const int levels = std::min((gaps.to_nearest[i] * kReachEighths / 8 + 15) / 16, most);
    state.entry_reaches[i] = (palette[i] & ~kOpaqueBits) | pack(0, 0, 0, levels);
  }
  for (int word = 0; word < 2; ++word) {
    state.low[word] = halves(low[word], low[word + 2]);
    state.high[word] = halves(high[word], high[word + 2]);
  }
}

DiffusionState initial_state(const Mapping& m, const DampingPlanner& planner) {
  const bool inks = planner.has_inks();
  DiffusionState state{};
  if (m.options.linear_light) {
    state.to_linear = light_tables().to_linear.data();
    state.from_linear = light_tables().from_linear.data();
  }
  describe_palette(state, m.palette, m.options.linear_light, inks);
  state.atkinson = m.options.dither == Dither::atkinson;
  state.translucent = m.space.translucent();
  state.keep_greys = planner.keeps_greys();
  state.gap_shift = inks ? kInkGapShift : kGapShift;
  state.keep_strokes = inks;
  const int all_weights = state.atkinson ? 12 : 16;  // in sixteenths
  for (int silent = 0; silent < all_weights; ++silent)
    state.stroke_gains[silent] = 8 * all_weights / (all_weights - silent);
  return state;
}

// What the workers share.
struct Wavefront {
  Wavefront(const Mapping& m, const GreyGuard& greys, int workers)
      : mapping(m),
        guard(greys),
        planner(m, greys),
        start(initial_state(m, planner)),
        steps(m.image.width() + std::min<std::int64_t>(kLag, kSkew * (m.image.height() - 1))),
        bands((m.image.height() + kBand - 1) / kBand),
        done(workers + 1) {
    if (bands > 1) carried.fill(ErrorRow(static_cast<std::size_t>(m.image.width())));
  }

  // Bands finish in order, so a ring can hold the progress of those under way.
  std::atomic<std::int64_t>& progress(std::int64_t band) {
    return done[static_cast<std::size_t>(band % count_of(done))];
  }

  const Mapping& mapping;
  const GreyGuard& guard;
  const DampingPlanner planner;
  const DiffusionState start;
  const std::int64_t steps, bands;
  std::array<ErrorRow, 2> carried;              // the last two rows of the band before
  std::vector<std::atomic<std::int64_t>> done;  // band * steps + steps done
  std::atomic<std::int64_t> next_band{0};
};

class BandDiffuser {
 public:
  explicit BandDiffuser(Wavefront& shared)
      : state_(shared.start),
        mapper_(shared.mapping.palette, shared.mapping.space, shared.mapping.image.size(),
                &shared.guard),
        shared_(shared),
        m_(shared.mapping) {
    if (shared.planner.has_inks() && !m_.fitted)
      gamut_.emplace(m_.palette, m_.options.linear_light, state_.keep_greys);
    greys_alone_ = are_opaque_greys(m_.palette) && !state_.translucent &&
                   !m_.options.linear_light && (m_.image.is_grey() || gamut_);
    if (!greys_alone_) return;
    Colors greys(256);
    for (int level = 0; level < 256; ++level) greys[level] = pack(level, level, level, 255);
    const std::vector<std::uint8_t> entries = mapper_.map(greys);
    for (int level = 0; level < 256; ++level) state_.grey_entries.set(level, entries[level]);
  }

  void diffuse(std::int64_t band) {
    top_ = band * kBand;
    rows_ = static_cast<int>(std::min<std::int64_t>(kBand, m_.image.height() - top_));
    std::memset(state_.history, 0, sizeof state_.history);
    for (std::int64_t first = 0; first < shared_.steps; first += kSteps) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kSteps, shared_.steps - first));
      const std::int64_t here = band * shared_.steps + first;
      m_.job.checkpoint(here, shared_.bands * shared_.steps);
      load_tile(first, count);
      if (band > 0) {
        const std::int64_t needed =
            (band - 1) * shared_.steps + std::min(first + count + kLag + kSkew, shared_.steps);
        while (shared_.progress(band - 1).load(std::memory_order_acquire) < needed) {
          m_.job.checkpoint(here, shared_.bands * shared_.steps);
          std::this_thread::yield();
        }
      }
      run_steps(first, count);
      shared_.progress(band).store(here + count, std::memory_order_release);
      store_tile(first, count);
    }
  }

 private:
  // The steps of a tile at which a row is inside the image.
  std::pair<int, int> live_steps(int row, std::int64_t first, int count) const {
    if (row >= rows_) return {0, 0};
    const std::int64_t x = first - std::int64_t{kSkew} * row;
    const auto begin = static_cast<int>(std::clamp<std::int64_t>(-x, 0, count));
    return {begin, static_cast<int>(std::clamp<std::int64_t>(m_.image.width() - x, begin, count))};
  }

  Rgba* tile_row(int row) { return &pixels_[(row + 1) * kTileStride + kMargin]; }

  // The lanes that are in the image at some of these steps, or have left it too recently for their
  // history to be empty.
  std::pair<int, int> busy_lanes(std::int64_t first, int count) const {
    const std::int64_t gone = std::max<std::int64_t>(first - m_.image.width() - 8, 0) / kSkew;
    const std::int64_t begun = std::min<std::int64_t>((first + count - 1) / kSkew + 1, rows_);
    const auto end = static_cast<int>((begun + kPad - 1) / kPad * kPad);
    return {std::min(static_cast<int>(gone / kPad * kPad), end), end};
  }

  void load_tile(std::int64_t first, int count) {
    const auto [top, bottom] = busy_lanes(first, count);
    for (int row = top - 1; row <= std::min(bottom, rows_); ++row) {
      read_clamped(m_.image, first - std::int64_t{kSkew} * row - kMargin, top_ + row,
                   count + 2 * kMargin, tile_row(row) - kMargin);
    }
    for (int row = top; row < bottom; ++row) {
      const auto [begin, end] = live_steps(row, first, count);
      shared_.planner.plan(tile_row(row - 1) - kSkew + begin, tile_row(row) + begin,
                           tile_row(row + 1) + kSkew + begin, end - begin,
                           &damping_[row * kTileStride + begin]);
    }
    // Outside the image, a palette colour that takes no error makes none.
    for (int row = top; row < bottom; ++row) {
      const auto [begin, end] = live_steps(row, first, count);
      if (gamut_)
        gamut_->fit(tile_row(row) + begin, &damping_[row * kTileStride + begin], end - begin);
      for (const auto& [from, to] : {std::pair{0, begin}, std::pair{end, count}}) {
        std::fill(tile_row(row) + from, tile_row(row) + to, m_.palette[0]);
        std::fill_n(&damping_[row * kTileStride + from], to - from, kDropAllError);
      }
    }
    dithering_kernels().dither.transpose(tile_row(top), kTileStride, bottom - top, count,
                                         &step_pixels_[top], kStepStride);
    dithering_kernels().dither.transpose(&damping_[top * kTileStride], kTileStride, bottom - top,
                                         count, &step_damping_[top], kStepStride);
  }

  // The row `up` rows above the band is at this column when the band is at `step`.
  void fetch_carried(std::int64_t step) {
    for (int up = 1; up <= 2; ++up) {
      const std::int64_t x = step + std::int64_t{kSkew} * up;
      const bool inside = x >= 0 && x < m_.image.width();
      for (int word = 0; word < kHistoryWords; ++word) {
        state_.history[step & 7][word][kAbove - up] = inside ? shared_.carried[up - 1][x][word] : 0;
      }
    }
  }

  void carry(std::int64_t step) {
    for (int up = 1; up <= 2; ++up) {
      const std::int64_t x = step - std::int64_t{kSkew} * (kBand - up);
      if (x < 0 || x >= m_.image.width()) continue;
      for (int word = 0; word < kHistoryWords; ++word) {
        shared_.carried[up - 1][x][word] = state_.history[step & 7][word][kAbove + kBand - up];
      }
    }
  }

  void run_steps(std::int64_t first, int count) {
    const DitheringKernels& k = dithering_kernels();
    const bool follows = top_ > 0, leads = top_ + kBand < m_.image.height();
    if (follows && first == 0) {
      for (int step = -2 * kSkew; step < 0; ++step) fetch_carried(step);
    }
    for (int i = 0; i < count; ++i) {
      const std::int64_t step = first + i;
      const auto phase = static_cast<int>(step & 7);
      if (follows) fetch_carried(step);
      // A tile's rows are too many and too short for the processor to foresee.
      if (i < rows_) m_.image.prefetch(first + kSteps - kSkew * i, top_ + i, kSteps + kPad);
      const auto [lane, end] = busy_lanes(step, 1);
      state_.first_lane = lane;
      state_.end_lane = end;
      const Rgba* pixels = &step_pixels_[i * kStepStride];
      const std::int32_t* damping = &step_damping_[i * kStepStride];
      if (greys_alone_) {
        k.dither.diffuse_greys(state_, phase, pixels, damping);
      } else {
        k.dither.add_errors(state_, phase, pixels, damping);
        mapper_.map(state_.targets + lane, end - lane, state_.indices + lane);
        k.dither.record_errors(state_, phase);
      }
      std::copy_n(state_.indices, kBand, chosen_[i].data());
      if (leads) carry(step);
    }
  }

  void store_tile(std::int64_t first, int count) {
    std::array<std::array<std::uint8_t, 4 * kSteps>, kBand / 4> fours;  // rows, interleaved
    dithering_kernels().dither.transpose(chosen_.data(), kBand / 4, count, kBand / 4, fours.data(),
                                         kSteps);
    for (int row = 0; row < rows_; ++row) {
      const auto [begin, end] = live_steps(row, first, count);
      if (begin == end) continue;
      std::uint8_t* out = m_.indices + ((top_ + row) * m_.image.width() + first -
                                        std::int64_t{kSkew} * row + begin);
      const std::uint8_t* chosen = &fours[row / 4][4 * begin + row % 4];
      for (int i = 0; i < end - begin; ++i) out[i] = chosen[4 * i];
    }
  }

  DiffusionState state_;
  Mapper mapper_;
  std::optional<Gamut> gamut_;
  Wavefront& shared_;
  const Mapping& m_;
  std::int64_t top_ = 0;
  int rows_ = 0;
  bool greys_alone_ = false;  // whether one channel stands for all
  Colors pixels_ = Colors(std::size_t{kBand + 2} * kTileStride);
  std::vector<std::int32_t> damping_ = std::vector<std::int32_t>(std::size_t{kBand} * kTileStride);
  // The same, a step at a time.
  Colors step_pixels_ = Colors(std::size_t{kSteps} * kStepStride);
  std::vector<std::int32_t> step_damping_ = std::vector<std::int32_t>(step_pixels_.size());
  std::array<std::array<std::uint8_t, kBand>, kSteps> chosen_{};
};

}  // namespace

void diffuse_errors(const Mapping& mapping, const GreyGuard& guard) {
  // A band keeps about two tiles behind the one before, so a narrow image has room for few.
  const auto workers = static_cast<int>(std::clamp<std::int64_t>(
      mapping.image.width() / (2 * kSteps), 1, mapping.job.workers_for(mapping.image.size())));
  Wavefront shared(mapping, guard, workers);
  mapping.job.run(workers, [&](int) {
    BandDiffuser diffuser(shared);
    for (std::int64_t band = 0; (band = shared.next_band++) < shared.bands;) diffuser.diffuse(band);
  });
}

}  // namespace fewhue
