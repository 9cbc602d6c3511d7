// The constants were tuned for size at equal SSIMULACRA2 on excerpts of four clips, with
// Butteraugli as a check.
#include "compress/string_search.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/string_tree.hpp"
#include "map/exact_table.hpp"

namespace fewhue {
namespace {

// Bands are searched apart, on any thread, and each starts with an empty dictionary.
// That costs up to 1%, so a frame with fewer free pixels than the first of these is not cut.
constexpr int kLeastSharedPixels = 30'000;
constexpr int kMostBandPixels = 200'000;
// The recent length of strings is a mean over about so many codes.
constexpr double kLengthMemory = 64;
// A pixel more in a string is worth this much of the bits that recent pixels have cost.
constexpr double kRateShare = 1.3;
// A full dictionary serves until the last so many codes are shorter than its mean.
constexpr double kClearMemory = 256;
// Transparent pixels also make later strings longer, which is worth this much.
constexpr int kStayBonus = 3 * kBit / 2;
// A stretch of free pixels is priced in one go, across gaps shorter than this.
constexpr int kLeastGap = 16;
constexpr int kLongestString = 4096;
// Makes whole numbers of the weights of pulls, at any lambda.
constexpr float kPullUnit = 1 << 30;

// Strings repeat their patterns anyway, so they need less along the row than a PNG's runs. With 8%
// more below for colour, frames are 1.5% smaller, and have 6% more streaks.
constexpr Diffusion kStringDiffusion = {percent(33, 33), percent(14, 18), percent(16, 16)};

// What the workers share.
struct Task {
  Task(const Image& given_image, const SearchPlan& given_plan, const Underlay* given_underlay)
      : image(given_image),
        plan(given_plan),
        underlay(given_underlay),
        exact(plan.palette),
        tree(look_points(plan.palette), exact.find(kClear)),
        weights(weights_for(plan.lambda, plan.masking_variance)) {
    for (int i = 0; i < count_of(plan.palette); ++i) {
      is_fixed[i] = i == tree.transparent || contains(plan.fixed, plan.palette[i]);
      if (i == tree.transparent) continue;
      visible.push_back(plan.palette[i]);
      entry_of_visible.push_back(static_cast<std::int16_t>(i));
    }
    if (visible.empty()) visible = {kOpaqueBits}, entry_of_visible = {0};
    pins = !plan.fixed.empty() || underlay == nullptr;
  }

  const Image& image;
  const SearchPlan& plan;
  const Underlay* underlay;
  ExactTable exact;
  TreePalette tree;
  WeightTable weights;
  Diffusion diffusion = plan.scaled(kStringDiffusion);
  TreePoint along = tree_shares(diffusion.along);
  std::array<bool, kMaxColors> is_fixed{};
  bool pins;
  Colors visible;
  std::vector<std::int16_t> entry_of_visible;
};

// Whether a dictionary has done worse of late than since it was empty, or may serve no longer.
class Fatigue {
 public:
  void add(int bits, int pixels) {
    ++strings_;
    all_bits_ += bits, all_pixels_ += pixels;
    late_bits_ += (bits - late_bits_) / kClearMemory;
    late_pixels_ += (pixels - late_pixels_) / kClearMemory;
  }
  bool is_spent() const {
    return strings_ == kMostStrings || late_bits_ * all_pixels_ > all_bits_ * late_pixels_;
  }

 private:
  int strings_ = 0;
  double all_bits_ = 0, all_pixels_ = 0, late_bits_ = 0, late_pixels_ = 0;
};

class BandSearch final : public Wishes {
 public:
  BandSearch(const Task& task, std::uint8_t* indices)
      : task_(task),
        indices_(indices),
        width_(static_cast<int>(task.image.width())),
        ring_rows_(kLongestString / width_ + 3),
        tree_(task.tree, task.along),
        nearest_(task.visible),
        source_(task.image, width_),
        target_(width_),
        under_(width_),
        wishes_(static_cast<std::size_t>(ring_rows_) * width_),
        spare_(2 * std::int64_t{width_}) {
    for (auto* row : {&weights_, &literals_, &error_xy_, &error_zw_})
      *row = Row<std::int32_t>(width_);
    shown_ = Row<Rgba>(width_);
  }

  StringLengths search(const Rect& band, Job& job) {
    band_ = band;
    unmade_ = band.top;
    stretches_.clear();
    row_start_ = row_end_ = 0;
    tree_.clear();
    tree_.forget_error();
    StringLengths lengths;
    double recent_pixels = 2;
    Fatigue fatigue;
    for (done_ = band.top * width_; done_ < band.bottom * width_;) {
      if (lengths.size() % 4096 == 0) job.checkpoint(done_, task_.image.size());
      const int bits = tree_.code_bits() * kBit;
      const auto rate = static_cast<int>(kRateShare * bits / recent_pixels);
      const StringTree::Choice choice = tree_.choose(*this, done_, rate, indices_ + done_);
      done_ += choice.length;
      lengths.push_back(static_cast<std::uint16_t>(choice.length));
      if (choice.free_pixels > 0)
        recent_pixels += (choice.free_pixels - recent_pixels) / kLengthMemory;

      fatigue.add(bits, choice.length);
      if (tree_.is_full() && fatigue.is_spent()) {
        tree_.clear();
        lengths.push_back(kClearDictionary);
        fatigue = {};
      }
    }
    return lengths;
  }

  int from(std::int64_t first, const Wish*& wishes) override {
    if (first < row_start_ || first >= row_end_) {
      const std::int64_t y = first / width_;
      if (y >= band_.bottom) return 0;
      if (y == unmade_) make_row(unmade_++);
      row_start_ = y * width_, row_end_ = row_start_ + width_;
      current_ = row(y);
    }
    wishes = current_ + (first - row_start_);
    return static_cast<int>(row_end_ - first);
  }

  Pulls pulls{};

 private:
  struct Span {
    int first, end;
  };

  Wish* row(std::int64_t y) { return &wishes_[y % ring_rows_ * width_]; }

  // The errors of the row last made, as far as it is chosen: a string may run on into the next.
  void settle_row(std::int64_t y) {
    for (auto* errors : {&error_xy_, &error_zw_}) errors->fill(0);
    for (const auto& [first, end] : stretches_)
      settle(y, first, static_cast<int>(std::min<std::int64_t>(done_ - y * width_, end)));
  }

  void settle(std::int64_t y, int first, int end) {
    const Wish* wishes = row(y);
    const std::uint8_t* chosen = indices_ + y * width_;
    const int transparent = task_.tree.transparent;
    for (int x = first; x < end; ++x) {
      const bool stays = chosen[x] == transparent;
      const TreePoint error =
          difference(wishes[x].target, stays ? wishes[x].under : task_.tree.points[chosen[x]]);
      const auto bounded = [&](float e) {
        return std::clamp(static_cast<int>(e), -kMostError, kMostError);
      };
      *error_xy_.at(x) = wishes[x].is_free ? halves(bounded(error.y), bounded(error.x)) : 0;
      *error_zw_.at(x) = wishes[x].is_free ? halves(bounded(error.b), 0) : 0;
    }
    const Rgba* pixels = source_.at(y, 0);
    for (int x = first + static_cast<int>(y % kPullStep); x < end; x += kPullStep) {
      const Wish& wish = wishes[x];
      if (!wish.is_free || chosen[x] == transparent) continue;
      Pull& pull = pulls[chosen[x]];
      const auto weight = static_cast<std::int64_t>(wish.weight * kPullUnit) + 1;
      const TreePoint target = difference(wish.target, tree_point(0, 0));
      pull.sum[0] += weight * static_cast<int>(target.y);
      pull.sum[1] += weight * static_cast<int>(target.x);
      pull.sum[2] += weight * static_cast<int>(target.b);
      pull.weight += weight;
      ++pull.pixels;
      pull.exact += pixels[x] == task_.plan.palette[chosen[x]] ? 1 : 0;
    }
  }

  void make_row(std::int64_t y) {
    settle_row(y - 1);
    Wish* wishes = row(y);
    const std::int16_t* entries = task_.plan.entries ? task_.plan.entries + y * width_ : nullptr;
    const std::int16_t* stay = task_.underlay ? task_.underlay->stay_costs + y * width_ : nullptr;
    for (int x = 0; x < width_; ++x) {
      wishes[x].entry = entries ? entries[x] : kFreePixel;
      wishes[x].stay = stay ? stay[x] : std::int16_t{kForbidden};
      wishes[x].is_free = wishes[x].entry == kFreePixel;
    }
    stretches_.clear();
    if (entries && std::count(entries, entries + width_, kFreePixel) == 0) return;
    source_.move_to(band_, y);
    if (task_.pins) pin(source_.at(y, 0), wishes);
    Span stretch = {0, 0};
    for (int x = 0; x < width_; ++x) {
      if (!wishes[x].is_free) continue;
      if (stretch.end > 0 && x - stretch.end >= kLeastGap)
        stretches_.push_back(std::exchange(stretch, {}));
      stretch = {stretch.end > 0 ? stretch.first : x, x + 1};
    }
    if (stretch.end > 0) stretches_.push_back(stretch);
    for (const auto& [first, end] : stretches_) price(y, first, end - first, wishes + first);
  }

  void pin(const Rgba* pixels, Wish* wishes) {
    std::int32_t* const entries = literals_.at(0);
    task_.exact.find(pixels, width_, entries);
    for (int x = 0; x < width_; ++x) {
      const int entry = entries[x];
      if (!wishes[x].is_free || entry < 0 || !task_.is_fixed[entry]) continue;
      const bool clear = entry == task_.tree.transparent;
      wishes[x].entry = clear ? kOnlyTransparent : static_cast<std::int16_t>(entry);
      wishes[x].stay = clear ? 0 : kForbidden;
      wishes[x].is_free = false;
    }
  }

  void price(std::int64_t y, int x, int count, Wish* wishes) {
    const SearchKernels& k = more_kernels().search;
    const SearchPlan& plan = task_.plan;
    const Planes target = target_.at(0), under = under_.at(0);
    std::int32_t *const weights = weights_.at(0), *const literals = literals_.at(0);
    k.to_look(source_.at(y, x), count, target.xy, target.zw);
    k.add_errors(target, error_xy_.at(x), error_zw_.at(x), count, task_.diffusion);
    k.find_weights(source_.around(y, x).data(), count, task_.weights.data(), weights, spare_.at(0));
    nearest_.find(target, 1, 1, count, literals);
    if (const Underlay* underlay = task_.underlay) {
      std::copy_n(underlay->shown + y * underlay->shown_stride + x, count, shown_.at(0));
      k.to_look(shown_.at(0), count, under.xy, under.zw);
    }
    const std::uint8_t* stress = plan.stress_of_row(y, width_);
    TreePoint error{};  // of a string of the nearest entries
    for (int i = 0; i < count; ++i) {
      Wish& wish = wishes[i];
      const float root = static_cast<float>(low_half(weights[i])) / 65536;
      const int factor = stress ? stress[(x + i) / kStressSide] : kUnitStress;
      wish.weight = root * root * static_cast<float>(factor) / kUnitStress;
      wish.target = tree_point(target.xy[i], target.zw[i]);
      const std::int16_t entry = task_.entry_of_visible[literals[i]];
      wish.under = tree_point(under.xy[i], under.zw[i]);
      error = difference(with_carry(wish.target, error, task_.along), task_.tree.points[entry]);
      wish.least = squared(error) * wish.weight;
      const bool may_stay = wish.is_free & (wish.stay < kForbidden);
      wish.stay = may_stay ? std::int16_t{-kStayBonus} : wish.stay;
      wish.entry = wish.is_free ? entry : wish.entry;
    }
  }

  const Task& task_;
  std::uint8_t* const indices_;
  const int width_, ring_rows_;
  StringTree tree_;
  NearestLook nearest_;
  SourceRows source_;
  PlaneRows target_, under_;
  std::vector<Wish> wishes_;  // of the rows that a string can reach
  Row<std::int32_t> spare_, weights_, literals_, error_xy_, error_zw_;
  Row<Rgba> shown_;
  Rect band_;
  std::int64_t done_ = 0, unmade_ = 0;  // the first pixel without an index, and row without wishes
  std::int64_t row_start_ = 0, row_end_ = 0;
  const Wish* current_ = nullptr;  // the wishes between those two
  std::vector<Span> stretches_;    // that hold the free pixels of the row last made
};

// An even number with equal shares of the work, or one.
std::vector<Rect> bands_of(const Image& image, const std::int16_t* entries) {
  std::vector<std::int64_t> work_above(static_cast<std::size_t>(image.height()) + 1);
  for (std::int64_t y = 0; y < image.height(); ++y) {
    const std::int16_t* row = entries ? entries + y * image.width() : nullptr;
    work_above[y + 1] =
        work_above[y] + (row ? std::count(row, row + image.width(), kFreePixel) : image.width());
  }
  const std::int64_t work = work_above.back();
  const std::int64_t count =
      work < kLeastSharedPixels ? 1 : 2 * (work / (2 * std::int64_t{kMostBandPixels}) + 1);
  std::vector<Rect> bands;
  for (std::int64_t i = 1, top = 0; i <= count; ++i) {
    const std::int64_t bottom =
        i == count ? image.height()
                   : std::lower_bound(work_above.begin(), work_above.end(), work * i / count) -
                         work_above.begin();
    if (bottom > top) bands.push_back({0, top, image.width(), bottom});
    top = bottom;
  }
  return bands;
}

}  // namespace

Strings choose_strings(const Image& image, const SearchPlan& plan, const Underlay* underlay,
                       Job& job, std::uint8_t* indices) {
  const Task task(image, plan, underlay);
  const std::vector<Rect> bands = bands_of(image, plan.entries);
  std::vector<StringLengths> lengths(bands.size());
  std::vector<Pulls> pulls(std::min(job.thread_limit(), count_of(bands)));
  std::atomic<int> next{0};
  job.run(count_of(pulls), [&](int worker) {
    BandSearch search(task, indices);
    for (int band = 0; (band = next++) < count_of(bands);)
      lengths[band] = search.search(bands[band], job);
    pulls[worker] = search.pulls;
  });
  Strings strings;
  for (const Pulls& part : pulls) add_pulls(strings.pulls, part);
  for (const StringLengths& part : lengths) {
    if (!strings.lengths.empty()) strings.lengths.push_back(kClearDictionary);
    append(strings.lengths, part);
  }
  return strings;
}

}  // namespace fewhue
