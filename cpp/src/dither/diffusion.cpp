// Error diffusion (Floyd and Steinberg, 1976; Atkinson's variant), left to right on every row.
//
// A pixel needs only errors from its left and from above, so the rows of a band advance together in
// vector lanes, each kSkew pixels behind the one above, and the bands follow each other on threads.
// The result is that of a plain loop over the pixels.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include "dither/damping.hpp"
#include "dither/dither.hpp"
#include "nearest.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

constexpr int kSteps = 112;         // in a tile; its rows then fall in different cache sets
constexpr int kMargin = kSkew + 1;  // reaches the pixels above and below
constexpr int kTileStride = kSteps + 2 * kPad;  // with the margins and padding
constexpr int kStepStride = kBand + kPad;
constexpr int kLag = kSkew * (kBand - 1);  // of a band's last row

using ErrorRow = std::vector<std::array<std::int32_t, 2>>;

// The widest gap that mixing ever has to bridge: the longest edge of the palette's minimum spanning
// tree (Prim's algorithm). Error beyond it cannot be repaid, and would only smear.
int widest_gap(const std::array<std::vector<std::int16_t>, 4>& values) {
  constexpr std::int16_t kJoined = INT16_MAX;
  const int count = count_of(values[0]);
  std::array<std::int16_t, kMaxColors> distance{}, floor{};
  distance.fill(kFullValue);
  std::int16_t widest = 0;
  for (int joined = 1, latest = 0; joined < count; ++joined) {
    floor[latest] = kJoined;
    const auto gap = [&](int c, int i) {
      const auto difference = static_cast<std::int16_t>(values[c][i] - values[c][latest]);
      return std::max(difference, static_cast<std::int16_t>(-difference));
    };
    std::array<std::int16_t, kMaxColors> gaps;
    for (int i = 0; i < count; ++i) {
      gaps[i] = std::max(std::max(gap(0, i), gap(1, i)), std::max(gap(2, i), gap(3, i)));
    }
    std::int16_t least = kJoined;
    for (int i = 0; i < count; ++i) {
      const std::int16_t closer = std::min(distance[i], gaps[i]), lowest = floor[i];
      distance[i] = std::max(closer, lowest);
      least = std::min(least, std::max(closer, lowest));
    }
    latest =
        static_cast<int>(std::find(distance.begin(), distance.end(), least) - distance.begin());
    widest = std::max(widest, least);
  }
  return widest;
}

DiffusionState initial_state(const Mapping& m) {
  DiffusionState state{};
  if (m.options.linear_light) {
    state.to_linear = light_tables().to_linear.data();
    state.from_linear = light_tables().from_linear.data();
  }
  std::array<std::vector<std::int16_t>, 4> values;
  for (int c = 0; c < 4; ++c) {
    for (const Rgba color : m.palette) {
      const int level = channel(color, c);
      values[c].push_back(static_cast<std::int16_t>(
          m.options.linear_light && c < 3 ? state.to_linear[level] : 16 * level));
    }
  }
  for (int word = 0; word < 2; ++word) {
    const auto &first = values[word], &second = values[word + 2];
    for (int i = 0; i < count_of(m.palette); ++i)
      state.entry_values[word][i] = halves(first[i], second[i]);
    state.low[word] = halves(*std::min_element(first.begin(), first.end()),
                             *std::min_element(second.begin(), second.end()));
    state.high[word] = halves(*std::max_element(first.begin(), first.end()),
                              *std::max_element(second.begin(), second.end()));
  }
  std::copy(m.palette.begin(), m.palette.end(), state.entry_colors);
  state.error_bound = widest_gap(values);
  state.atkinson = m.options.dither == Dither::atkinson;
  state.translucent = m.space.translucent();
  return state;
}

// What the workers share.
struct Wavefront {
  Wavefront(const Mapping& m, int workers)
      : start(initial_state(m)),
        mapping(m),
        planner(m),
        steps(m.image.width() + std::min<std::int64_t>(kLag, kSkew * (m.image.height() - 1))),
        bands((m.image.height() + kBand - 1) / kBand),
        done(workers + 1) {
    if (bands > 1) carried.fill(ErrorRow(static_cast<std::size_t>(m.image.width())));
  }

  // Bands finish in order, so a ring can hold the progress of those under way.
  std::atomic<std::int64_t>& progress(std::int64_t band) {
    return done[static_cast<std::size_t>(band % count_of(done))];
  }

  const DiffusionState start;
  const Mapping& mapping;
  const DampingPlanner planner;
  const std::int64_t steps, bands;
  std::array<ErrorRow, 2> carried;              // the last two rows of the band before
  std::vector<std::atomic<std::int64_t>> done;  // band * steps + steps done
  std::atomic<std::int64_t> next_band{0};
};

class BandDiffuser {
 public:
  explicit BandDiffuser(Wavefront& shared)
      : state_(shared.start),
        mapper_(shared.mapping.palette, shared.mapping.space, shared.mapping.image.size()),
        shared_(shared),
        m_(shared.mapping) {}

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
    return {static_cast<int>(gone / kPad * kPad),
            static_cast<int>((begun + kPad - 1) / kPad * kPad)};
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
      for (const auto& [from, to] : {std::pair{0, begin}, std::pair{end, count}}) {
        std::fill(tile_row(row) + from, tile_row(row) + to, m_.palette[0]);
        std::fill_n(&damping_[row * kTileStride + from], to - from, kDropAllError);
      }
    }
    kernels().transpose(tile_row(top), kTileStride, bottom - top, count, &step_pixels_[top],
                        kStepStride);
    kernels().transpose(&damping_[top * kTileStride], kTileStride, bottom - top, count,
                        &step_damping_[top], kStepStride);
  }

  // The row `up` rows above the band is at this column when the band is at `step`.
  void fetch_carried(std::int64_t step) {
    for (int up = 1; up <= 2; ++up) {
      const std::int64_t x = step + std::int64_t{kSkew} * up;
      const bool inside = x >= 0 && x < m_.image.width();
      for (int word = 0; word < 2; ++word) {
        state_.history[step & 7][word][kAbove - up] = inside ? shared_.carried[up - 1][x][word] : 0;
      }
    }
  }

  void carry(std::int64_t step) {
    for (int up = 1; up <= 2; ++up) {
      const std::int64_t x = step - std::int64_t{kSkew} * (kBand - up);
      if (x < 0 || x >= m_.image.width()) continue;
      for (int word = 0; word < 2; ++word) {
        shared_.carried[up - 1][x][word] = state_.history[step & 7][word][kAbove + kBand - up];
      }
    }
  }

  void run_steps(std::int64_t first, int count) {
    const Kernels& k = kernels();
    const bool follows = top_ > 0, leads = top_ + kBand < m_.image.height();
    if (follows && first == 0) {
      for (int step = -2 * kSkew; step < 0; ++step) fetch_carried(step);
    }
    for (int i = 0; i < count; ++i) {
      const std::int64_t step = first + i;
      const auto phase = static_cast<int>(step & 7);
      if (follows) fetch_carried(step);
      const auto [lane, end] = busy_lanes(step, 1);
      state_.first_lane = lane;
      state_.end_lane = end;
      k.add_errors(state_, phase, &step_pixels_[i * kStepStride], &step_damping_[i * kStepStride]);
      mapper_.map(state_.targets + lane, end - lane, state_.indices + lane);
      k.record_errors(state_, phase);
      std::copy_n(state_.indices, kBand, chosen_[i].data());
      if (leads) carry(step);
    }
  }

  void store_tile(std::int64_t first, int count) {
    std::array<std::array<std::uint8_t, 4 * kSteps>, kBand / 4> fours;  // rows, interleaved
    kernels().transpose(chosen_.data(), kBand / 4, count, kBand / 4, fours.data(), kSteps);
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
  Wavefront& shared_;
  const Mapping& m_;
  std::int64_t top_ = 0;
  int rows_ = 0;
  Colors pixels_ = Colors(std::size_t{kBand + 2} * kTileStride);
  std::vector<std::int32_t> damping_ = std::vector<std::int32_t>(std::size_t{kBand} * kTileStride);
  // The same, a step at a time.
  Colors step_pixels_ = Colors(std::size_t{kSteps} * kStepStride);
  std::vector<std::int32_t> step_damping_ = std::vector<std::int32_t>(step_pixels_.size());
  std::array<std::array<std::uint8_t, kBand>, kSteps> chosen_{};
};

}  // namespace

void diffuse_errors(const Mapping& mapping) {
  // A band keeps about two tiles behind the one before, so a narrow image has room for few.
  const auto workers = static_cast<int>(std::clamp<std::int64_t>(
      mapping.image.width() / (2 * kSteps), 1, mapping.job.workers_for(mapping.image.size())));
  Wavefront shared(mapping, workers);
  mapping.job.run(workers, [&](int) {
    BandDiffuser diffuser(shared);
    for (std::int64_t band = 0; (band = shared.next_band++) < shared.bands;) diffuser.diffuse(band);
  });
}

}  // namespace fewhue
