// The constants were tuned on twelve photos, for size and streaks at equal SSIMULACRA2 and
// Butteraugli.
#include "compress/row_search.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>

#include "base/rect.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/repeats.hpp"
#include "formats/bytes.hpp"
#include "formats/deflate/symbols.hpp"
#include "map/exact_table.hpp"

namespace fewhue {
namespace {

// More along the row makes fewer streaks and larger files, and more to the row below the opposite.
// Streaks of colour count for much: 18% below for colour too would make 6% more of them.
constexpr Diffusion kDiffusion = {percent(40, 40), percent(18, 10), percent(10, 10)};
// Carried error adds to the cost of a pixel. This makes up for it, so that a lambda gives about the
// same score here as in a GIF. A tenth more makes photos 3% smaller, and costs a third of a point.
constexpr double kLambdaFactor = 1.11;

// What a run costs on top of its literal. With 2 bits more, photos are 1% larger.
constexpr int kRunBits = 3 * kBit;
// The same for a run of a pair, and its two literals. Less than the truth, as it makes no streaks.
constexpr int kPairRunBits = kBit;
// What a copy costs besides its distance's extra bits. A bit more makes 3% more streaks.
constexpr int kCopyBits = 4 * kBit;
// For each pixel that a run or a copy goes on. With less, long runs streak.
constexpr int kStepBits = kBit / 4;

// Tiles are searched apart, on any thread. Each costs a row without copies.
constexpr std::int64_t kTilePixels = 1 << 20, kLeastTileRows = 64, kTileColumns = 1 << 15;
// The search of a pixel takes as long as mapping so many.
constexpr int kSearchCost = 4;

// So many pixels in a row that one entry shows exactly are skipped, but for those at their ends.
// With half as many, gradients are 8% larger, and screenshots no quicker.
constexpr int kLeastSkip = 32, kSkipMargin = kLeastRun;

int floor_log2(std::int64_t value) {
  return static_cast<int>(highest_bit(static_cast<std::uint32_t>(value)));
}

std::vector<Literals> literals_for(const Points& points, const Planes& palette) {
  std::vector<Literals> all;
  for (const Neighbours& neighbours : neighbours_of(points)) {
    Literals& literals = all.emplace_back();
    for (int k = 0; k < kPad; ++k) {
      const int entry = neighbours[k < kLiterals ? k : 0];
      literals.xy[k] = palette.xy[entry];
      literals.zw[k] = palette.zw[entry];
      literals.tags[k] = palette.tags[entry];
    }
  }
  return all;
}

// What the workers share.
struct Prices {
  Prices(const Image& image, const SearchPlan& given, const SearchEffort& given_effort)
      : plan(given),
        effort(given_effort),
        entries(kMaxColors),
        exact(plan.palette),
        weights(weights_for(kLambdaFactor * plan.lambda, plan.masking_variance)) {
    const Points points = look_points(plan.palette);
    for (int i = 0; i < points.size(); ++i) {
      *entries.xy.at(i) = points.xy[i];
      *entries.zw.at(i) = points.zw[i];
      *entries.tags.at(i) = i + (is_opaque(plan.palette[i]) ? kOpaqueTag : 0);
      pinning_rules[i + 1] = contains(plan.fixed, plan.palette[i]) ? only_entry(i) : kAnyEntry;
    }
    palette = entries.at(0);
    translucent = any_of(plan.palette, is_opaque) &&
                  !std::all_of(plan.palette.begin(), plan.palette.end(), is_opaque);
    literals = literals_for(points, palette);
    const int literal = std::max(floor_log2(points.size() * points.size()) * kBit / 2, kBit);
    terms = {palette,   literals.data(), literal, literal + kRunBits, 2 * literal + kPairRunBits,
             kStepBits, diffusion.along};
    const std::int64_t stride = image.width() + 1;
    for (int up = 1; up <= effort.copy_rows && up * stride + kRowMargin <= deflate::kWindow; ++up)
      copy_bits.push_back(kCopyBits + (floor_log2(up * stride) - 1) * kBit);
  }

  const SearchPlan& plan;
  const SearchEffort effort;
  PlaneRows entries;
  Planes palette{};
  ExactTable exact;
  // For a pixel with the colour of no entry, and then of each.
  std::array<std::int32_t, 1 + kMaxColors> pinning_rules{};
  bool translucent;
  WeightTable weights;
  std::vector<Literals> literals;
  const Diffusion diffusion = plan.scaled(kDiffusion);
  Terms terms{};
  std::vector<int> copy_bits;  // for each row above that Deflate's window reaches
};

class TileSearch {
 public:
  TileSearch(const Image& image, const Prices& prices, std::int64_t width)
      : image_(image),
        prices_(prices),
        nearest_(prices.plan.palette),
        source_(image, width),
        shown_(prices.copy_bits.size() + 1, PlaneRows(width)),
        target_(width),
        chosen_(width),
        demands_(width),
        spare_(2 * width) {
    for (auto* row :
         {&weights_, &literals_, &tokens_, &above_xy_, &above_zw_, &error_xy_, &error_zw_})
      *row = Row<std::int32_t>(width);
  }

  // `indices` are those of the whole image.
  void search(const Rect& tile, std::uint8_t* indices, Job& job) {
    tile_ = tile;
    width_ = static_cast<int>(tile.width());
    for (auto* row : {&error_xy_, &error_zw_}) row->fill(0);
    repeats_.emplace(tile, image_.width(), prices_.terms);
    for (y_ = tile.top; y_ < tile.bottom; ++y_) {
      if (y_ % 16 == 0) job.checkpoint(y_, image_.height());
      source_.move_to(tile, y_);
      search_row();
      std::copy_n(chosen_.at(0), width_, indices + y_ * image_.width() + tile.left);
    }
  }

  Pulls pulls{};

 private:
  PlaneRows& shown(std::int64_t y) { return shown_[y % count_of(shown_)]; }

  const std::int16_t* given_entries(int x) const {
    const std::int16_t* all = prices_.plan.entries;
    return all == nullptr ? nullptr : all + y_ * image_.width() + tile_.left + x;
  }

  // The row's pixels. Those whose entry is given have it in place of a colour, which is no other
  // pixel's, as it is clear and not black.
  const Rgba* demands() {
    const Rgba* const pixels = source_.at(y_, 0);
    const std::int16_t* const given = given_entries(0);
    if (given == nullptr) return pixels;
    Rgba* const row = demands_.at(0);
    for (int x = 0, end = width_; x < end; ++x)
      row[x] = given[x] >= 0 ? static_cast<Rgba>(given[x] + 1) : pixels[x];
    return row;
  }

  void search_row() {
    std::swap(above_xy_, error_xy_);
    std::swap(above_zw_, error_zw_);
    repeats_->start_row(source_.at(y_, 0));
    const Rgba* const row = demands();
    int begin = 0;
    for (int x = 0; x + kLeastSkip <= width_; x += kLeastSkip / 2) {
      if (row[x] != row[x + kLeastSkip / 2]) continue;
      const std::int16_t* const given = given_entries(x);
      const int entry = given != nullptr && *given >= 0 ? *given : prices_.exact.find(row[x]);
      if (entry < 0) continue;
      int first = x;
      while (first > begin && row[first - 1] == row[x]) --first;
      const int end = x + run_length(row + x, width_ - x);
      if (end - first < kLeastSkip) continue;
      first += first > 0 ? kSkipMargin : 0;
      search_stretch(begin, first - begin);
      begin = end - (end < width_ ? kSkipMargin : 0);
      skip(first, begin - first, entry);
      x = end - kLeastSkip / 2;
    }
    search_stretch(begin, width_ - begin);
    // Beyond its ends a row repeats its edge, and has no error.
    for (const int x : {-kRowMargin, width_}) {
      const Planes outside = shown(y_).at(x);
      std::fill_n(outside.tags, kRowMargin, *shown(y_).tags.at(x < 0 ? 0 : width_ - 1));
      std::fill_n(outside.xy, kRowMargin, *shown(y_).xy.at(x < 0 ? 0 : width_ - 1));
      std::fill_n(outside.zw, kRowMargin, *shown(y_).zw.at(x < 0 ? 0 : width_ - 1));
      for (auto* errors : {&error_xy_, &error_zw_}) std::fill_n(errors->at(x), kRowMargin, 0);
    }
  }

  void skip(int x, int count, int entry) {
    const Planes out = shown(y_).at(x);
    std::fill_n(chosen_.at(x), count, static_cast<std::uint8_t>(entry));
    repeats_->skip(x, count, entry);
    std::fill_n(out.xy, count, prices_.palette.xy[entry]);
    std::fill_n(out.zw, count, prices_.palette.zw[entry]);
    std::fill_n(out.tags, count, prices_.palette.tags[entry]);
    for (auto* errors : {&error_xy_, &error_zw_}) std::fill_n(errors->at(x), count, 0);
    pulls[entry].pixels += count / kPullStep;
    pulls[entry].exact += count / kPullStep;
  }

  void set_rules(int x, int count, std::int32_t* rules) {
    const Rgba* pixels = source_.at(y_, x);
    const std::int16_t* given = given_entries(x);
    if (prices_.plan.fixed.empty() && !prices_.translucent && given == nullptr)
      return void(std::fill_n(rules, count, kAnyEntry));
    prices_.exact.find(pixels, count, rules);
    const std::int32_t if_opaque = prices_.translucent ? kOpaqueEntry : kAnyEntry;
    for (int i = 0; i < count; ++i) {
      const std::int32_t pinned = prices_.pinning_rules[rules[i] + 1];
      const bool is_free = pinned == kAnyEntry, opaque = is_opaque(pixels[i]);
      rules[i] = pinned | (is_free && opaque ? if_opaque : 0);
    }
    for (int i = 0; given != nullptr && i < count; ++i)
      rules[i] = given[i] >= 0 ? only_entry(given[i]) : rules[i];
  }

  void apply_stress(int x, int count, std::int32_t* weights) const {
    const std::uint8_t* stress = prices_.plan.stress_of_row(y_, image_.width());
    for (int i = 0; stress != nullptr && i < count;) {
      const std::int64_t square = (tile_.left + x + i) / kStressSide;
      // A weight is the root of what an error counts.
      const double factor = std::sqrt(1.0 * stress[square] / kUnitStress);
      for (; i < count && tile_.left + x + i < (square + 1) * kStressSide; ++i) {
        const int weight =
            std::clamp<int>(static_cast<int>(factor * low_half(weights[i])), 1, INT16_MAX);
        weights[i] = halves(weight, weight);
      }
    }
  }

  void search_stretch(int x, int count) {
    if (count == 0) return;
    const SearchKernels& k = more_kernels().search;
    const Stretch s = {target_.at(0), weights_.at(0), literals_.at(0)};

    // 1. What each pixel should show, and how much that matters.
    set_rules(x, count, s.target.tags);
    k.to_look(source_.at(y_, x), count, s.target.xy, s.target.zw);
    k.add_errors(s.target, above_xy_.at(x), above_zw_.at(x), count, prices_.diffusion);
    k.find_weights(source_.around(y_, x).data(), count, prices_.weights.data(), s.weights,
                   spare_.at(0));
    apply_stress(x, count, s.weights);

    // 2. The candidates.
    nearest_.find(s.target, 1, 1, count, s.nearest);
    std::fill_n(s.nearest + count, kRunLookAhead, s.nearest[count - 1]);
    std::array<CopySource, kMostCopySources> sources{};
    int source_count = 0;
    for (int up = 1; up <= count_of(prices_.copy_bits) && y_ - up >= tile_.top; ++up) {
      for (int block = 0, blocks = prices_.effort.copy_blocks; block < blocks; ++block)
        sources[source_count++] = {shown(y_ - up).at(x + block * kBlock - blocks * kBlock / 2),
                                   prices_.copy_bits[up - 1]};
    }

    // 3. The search.
    k.find_paths(s, count, prices_.terms, sources.data(), source_count, tokens_.at(0));
    k.trace_path(tokens_.at(0), count, sources.data(), spare_.at(0));
    repeats_->copy_into(s, x, count, spare_.at(0));
    k.settle(spare_.at(0), count, prices_.palette, s.target, chosen_.at(x), shown(y_).at(x),
             error_xy_.at(x), error_zw_.at(x));
    pull(s, x, count);
  }

  void pull(const Stretch& s, int x, int count) {
    const Rgba* pixels = source_.at(y_, x);
    const std::uint8_t* chosen = chosen_.at(x);
    const int scale = (16 << 16) / low_half(prices_.weights[0]);
    for (int i = static_cast<int>(y_ % kPullStep); i < count; i += kPullStep) {
      Pull& pull = pulls[chosen[i]];
      const int share = low_half(s.weights[i]) * scale >> 16, weight = share * share + 1;
      pull.sum[0] += weight * low_half(s.target.xy[i]);
      pull.sum[1] += weight * high_half(s.target.xy[i]);
      pull.sum[2] += weight * low_half(s.target.zw[i]);
      pull.sum[3] += weight * high_half(s.target.zw[i]);
      pull.weight += weight;
      ++pull.pixels;
      pull.exact += pixels[i] == prices_.plan.palette[chosen[i]] ? 1 : 0;
    }
  }

  const Image& image_;
  const Prices& prices_;
  NearestLook nearest_;
  Rect tile_;
  int width_ = 0;
  std::int64_t y_ = 0;
  SourceRows source_;
  std::optional<Repeats> repeats_;  // of the tile in hand
  std::vector<PlaneRows> shown_;
  PlaneRows target_;
  Row<std::uint8_t> chosen_;
  Row<Rgba> demands_;
  Row<std::int32_t> spare_, weights_, literals_, tokens_;
  Row<std::int32_t> above_xy_, above_zw_, error_xy_, error_zw_;
};

}  // namespace

Pulls choose_indices(const Image& image, const SearchPlan& plan, const SearchEffort& effort,
                     Job& job, std::uint8_t* indices) {
  assert(effort.copy_rows * effort.copy_blocks <= kMostCopySources);
  assert(effort.copy_blocks * kBlock / 2 + kPad <= kRowMargin);
  const Prices prices(image, plan, effort);
  const std::int64_t bands = (image.size() + kTilePixels - 1) / kTilePixels;
  const std::int64_t rows = std::max((image.height() + bands - 1) / bands, kLeastTileRows);
  const std::int64_t across = (image.width() + kTileColumns - 1) / kTileColumns;
  const std::int64_t tiles = across * ((image.height() + rows - 1) / rows);
  std::vector<Pulls> parts(
      std::min<std::int64_t>(job.workers_for(image.size() * kSearchCost), tiles));
  std::atomic<std::int64_t> next{0};
  job.run(count_of(parts), [&](int worker) {
    TileSearch search(image, prices, std::min(image.width(), kTileColumns));
    for (std::int64_t tile = 0; (tile = next++) < tiles;) {
      const std::int64_t left = tile % across * kTileColumns, top = tile / across * rows;
      search.search({left, top, std::min(left + kTileColumns, image.width()),
                     std::min(top + rows, image.height())},
                    indices, job);
    }
    parts[worker] = search.pulls;
  });
  Pulls total{};
  for (const Pulls& part : parts) add_pulls(total, part);
  return total;
}

}  // namespace fewhue
