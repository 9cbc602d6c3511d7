#include "formats/png_filters.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "base/random.hpp"
#include "formats/deflate/meter.hpp"

namespace fewhue {
namespace {

using deflate::Cost;
using deflate::kWindow;
template <class T>
using PerFilter = std::array<T, kPngFilters>;

// Short rows share a filter in bands of at least so many bytes. Fewer would hide their matches.
constexpr std::int64_t kLeastBand = 64;
// Threads plan parts of this size. Each begins by reading a window of the part before it.
constexpr std::int64_t kPartBytes = 1 << 21;
// About a millisecond's work.
constexpr std::int64_t kCheckpointBytes = 1 << 17;
// A change of lane costs at least so many bits. Less makes small files restless.
constexpr int kTollBits = 50;
// Between unfiltered rows and differences it also loses the window, which is reckoned as this part
// of the matches of the last so many bands. Twice the toll suits grey, and half of it colour.
constexpr int kRecentBands = 16;
constexpr int kLostPart = 4;
// The four kinds of differences are much alike, so among them only this part of one band's matches
// is lost. With all of them files are 0.2% larger, and with none 0.6%.
constexpr int kAlikeLostPart = 5;
// The real compressor needs at least these shares of what the meter gives. Pixels drawn at random
// from a few hundred colours come to 0.54, and gradients to 0.4. Smaller shares give up later.
struct Shares {
  double of_literals, of_matches;
};
constexpr Shares kLeastShares = {0.5, 0.33};
// Less this, since each band's matches cost a little even where the real ones cost nothing.
constexpr std::int64_t kLeeway = 256;
// A large picture is first looked at in so many places, for so many bytes or two bands. With fewer
// places, all could fall on the only dense rows.
constexpr int kGlances = 8;
constexpr std::int64_t kGlanceBytes = 4096;
// Real files seldom come under these shares of what the meter gives for a sample of their bands.
constexpr Shares kHopedShares = {0.8, 0.5};
// That sample is one band in so many for each so many bytes, and at least one in the most.
constexpr std::int64_t kSampledBytes = 1 << 14, kMostSampleStep = 24;

double real_bytes(const Cost& cost, const Shares& shares) {
  return (shares.of_literals * static_cast<double>(cost.literal_bits) +
          shares.of_matches * static_cast<double>(cost.match_bits)) /
         8;
}

std::int64_t least_bytes(const Cost& cost) {
  return static_cast<std::int64_t>(real_bytes(cost, kLeastShares));
}

std::int64_t stride_of(const PlainRows& rows) { return rows.layout.row_bytes() + 1; }

std::int64_t rows_for(std::int64_t bytes, const PlainRows& rows) {
  return (bytes - 1) / stride_of(rows) + 1;
}

// Prices rows with each filter, a band at a time.
class Lanes {
 public:
  // For the rows before `end`, of which it will see at most so many.
  Lanes(const PlainRows& rows, std::int64_t end, std::int64_t most_rows)
      : stride_(stride_of(rows)), band_(rows_for(kLeastBand, rows)), end_(end), filter_(rows) {
    meters_.reserve(kPngFilters);
    for (int f = 0; f < kPngFilters; ++f) meters_.emplace_back(most_rows * stride_, stride_);
  }
  // From `first` on, with a window of the rows before it to copy from.
  static Lanes between(const PlainRows& rows, std::int64_t first, std::int64_t end) {
    const std::int64_t before = std::min(rows_for(kWindow, rows), first);
    Lanes lanes(rows, end, before + end - first);
    lanes.move_to(first, before);
    return lanes;
  }

  // Down to row `y`, with so many rows before it to copy from.
  void move_to(std::int64_t y, std::int64_t before) {
    y_ = std::max(y - before, y_);
    while (y_ < y) advance(std::min(y_ + band_, y), [&](int f) { meters_[f].skip(); });
  }

  bool is_done() const { return y_ == end_; }

  PerFilter<Cost> measure_band() {
    PerFilter<Cost> costs{};
    advance(std::min(y_ + band_, end_), [&](int f) { costs[f] += meters_[f].measure(); });
    return costs;
  }

 private:
  template <class EndPiece>
  void advance(std::int64_t stop, EndPiece end_piece) {
    for (; y_ < stop; ++y_) {
      for (std::int64_t x = 1; x < stride_; x += kWindow - 1) {
        const auto count = static_cast<int>(std::min<std::int64_t>(stride_ - x, kWindow - 1));
        filter_.move_to(y_, x - 1, count);
        for (int f = 0; f < kPngFilters; ++f) {
          if (x == 1) *meters_[f].append(1) = static_cast<std::uint8_t>(f);
          filter_.apply(static_cast<PngFilter>(f), meters_[f].append(count));
          if (y_ + 1 == stop) end_piece(f);
        }
      }
    }
  }

  const std::int64_t stride_, band_, end_;
  std::int64_t y_ = 0;
  RowFilter filter_;
  std::vector<deflate::Meter> meters_;
};

// Viterbi's algorithm: it keeps the cheapest way that ends in each lane.
class CheapestWay {
 public:
  void add(const PerFilter<Cost>& band) {
    const int from = leader();
    const Way lead = ways_[from];
    Step step = {static_cast<std::uint8_t>(from), 0};
    for (int f = 0; f < kPngFilters; ++f) {
      recent_match_bits_[f] += band[f].match_bits - recent_match_bits_[f] / kRecentBands;
      const std::int64_t toll = f != 0 && from != 0
                                    ? (kTollBits + band[f].match_bits) / kAlikeLostPart
                                    : kTollBits + recent_match_bits_[f] / kLostPart;
      if (lead.price + toll < ways_[f].price) {
        ways_[f] = {lead.price + toll, lead.cost};
        step.entered |= 1 << f;
      }
      ways_[f].price += band[f].bits();
      ways_[f].cost += band[f];
    }
    steps_.push_back(step);
  }

  std::size_t bands() const { return steps_.size(); }
  Cost cost() const { return ways_[leader()].cost; }

  void write(std::int64_t band, std::int64_t rows, PngFilter* filters) const {
    int lane = leader();
    for (std::int64_t y = rows - 1; y >= 0; --y) {
      filters[y] = static_cast<PngFilter>(lane);
      const Step step = steps_[y / band];
      if (y % band == 0 && (step.entered >> lane & 1) != 0) lane = step.leader;
    }
  }

 private:
  struct Way {
    std::int64_t price;  // with the tolls
    Cost cost;
  };
  struct Step {
    std::uint8_t leader, entered;  // a bit for each lane whose way comes from the leader's
  };

  int leader() const {
    const auto cheaper = [](const Way& a, const Way& b) { return a.price < b.price; };
    return static_cast<int>(std::min_element(ways_.begin(), ways_.end(), cheaper) - ways_.begin());
  }

  PerFilter<Way> ways_{};
  PerFilter<std::int64_t> recent_match_bits_{};
  std::vector<Step> steps_;
};

// Whether the picture would be too large even if it were all like the plainer half of a few places.
bool is_dense_everywhere(const PlainRows& rows, std::int64_t most_bytes) {
  const std::int64_t height = rows.layout.height, apart = height / kGlances;
  const std::int64_t seen = std::max(rows_for(kGlanceBytes, rows), 2 * rows_for(kLeastBand, rows));
  if (apart < 2 * seen || most_bytes >= height * stride_of(rows)) return false;
  Random random(0);  // Even steps might follow the picture's layout.
  std::array<std::int64_t, kGlances> bytes{};
  for (int i = 0; i < kGlances; ++i) {
    const std::int64_t first =
        i * apart + static_cast<std::int64_t>(random.uniform() * static_cast<double>(apart - seen));
    CheapestWay way;
    for (Lanes lanes = Lanes::between(rows, first, first + seen); !lanes.is_done();)
      way.add(lanes.measure_band());
    bytes[i] = least_bytes(way.cost());
  }
  std::sort(bytes.begin(), bytes.end());
  const std::int64_t plainer =
      std::accumulate(bytes.begin(), bytes.begin() + kGlances / 2, std::int64_t{0});
  return plainer * (height / seen) / (kGlances / 2) - kLeeway > most_bytes;
}

}  // namespace

std::int64_t hoped_bytes(const PlainRows& rows, Job& job) {
  const std::int64_t height = rows.layout.height, band = rows_for(kLeastBand, rows);
  const std::int64_t bands = (height - 1) / band + 1;
  const std::int64_t step = std::clamp<std::int64_t>(height * stride_of(rows) / kSampledBytes, 1,
                                                     std::min(kMostSampleStep, bands));
  Lanes lanes(rows, height, (bands / step + 1) * (band + 1));
  CheapestWay way;
  Random random(0);  // Even steps might follow the picture's layout.
  for (std::int64_t first = 0; first + step <= bands; first += step) {
    if (way.bands() % 16 == 0) job.checkpoint(0.0);
    lanes.move_to((first + random.below(static_cast<int>(step))) * band, 1);
    way.add(lanes.measure_band());
  }
  const double sampled = static_cast<double>(way.bands()) / static_cast<double>(bands);
  return static_cast<std::int64_t>(real_bytes(way.cost(), kHopedShares) / sampled);
}

std::optional<FilterPlan> plan_filters(const PlainRows& rows, std::int64_t most_bytes, Job& job) {
  if (is_dense_everywhere(rows, most_bytes)) return std::nullopt;
  const std::int64_t height = rows.layout.height;
  const std::int64_t parts = std::min((height * stride_of(rows) - 1) / kPartBytes + 1, height);
  const std::int64_t step = (height - 1) / parts + 1;
  const std::int64_t band = rows_for(kLeastBand, rows);
  const auto bands_per_checkpoint =
      static_cast<std::size_t>((rows_for(kCheckpointBytes, rows) - 1) / band + 1);
  FilterPlan plan;
  plan.filters.resize(static_cast<std::size_t>(height));
  // The least only grows, so whether it passes the limit does not depend on the threads.
  std::atomic<std::int64_t> unclaimed{0}, likely_bits{0}, least{-kLeeway};
  job.run(static_cast<int>(std::min<std::int64_t>(parts, job.thread_limit())), [&](int) {
    for (std::int64_t first = 0; least <= most_bytes && (first = step * unclaimed++) < height;) {
      const std::int64_t end = std::min(first + step, height);
      CheapestWay way;
      std::int64_t own_least = 0;
      for (Lanes lanes = Lanes::between(rows, first, end); !lanes.is_done();) {
        if (way.bands() % bands_per_checkpoint == 0) job.checkpoint(0.0);
        way.add(lanes.measure_band());
        const std::int64_t more = std::max<std::int64_t>(least_bytes(way.cost()) - own_least, 0);
        own_least += more;
        least += more;
        if (least > most_bytes) return;
      }
      way.write(band, end - first, &plan.filters[first]);
      likely_bits += way.cost().bits();
    }
  });
  if (least > most_bytes) return std::nullopt;
  plan.likely_bytes = likely_bits / 8;
  return plan;
}

}  // namespace fewhue
