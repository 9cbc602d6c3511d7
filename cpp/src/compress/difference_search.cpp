#include "compress/difference_search.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "base/color_set.hpp"
#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/look.hpp"
#include "compress/search_plan.hpp"
#include "compress/window.hpp"

namespace fewhue {
namespace {

// With kAlongShare, the shares of a pixel's error that go to the pixel below and to the one before
// that. A quarter less in all makes a file of the same score 4% larger.
constexpr int kBelowShare = 65536 * 28 / 100;
constexpr int kBelowLeftShare = 65536 * 20 / 100;
constexpr int kLargestError = (1 << 13) - 1;  // sums of these fit 16 bits

// More than a palette's, since fine noise shows in less texture than bands do.
constexpr double kTrueColorMasking = 300;
// A level of alpha counts as so many of lightness.
constexpr float kAlphaWeight = 1.5F;

// The lattice's steps for each root of lambda. Red comes with less green, so that it is about as
// light. Finer steps make strings rarer, and coarser ones leave no choice of corners.
constexpr double kGreyStep = 3.4;
constexpr double kRedStep = 6.3;
constexpr double kGreenStep = 2.3;
constexpr double kBlueStep = 10;
// A wider beam finds strings in a finer lattice.
constexpr double kBestStepShare = 0.88;

Lattice lattice_for(const DifferencePlan& plan) {
  const double root =
      (plan.effort == Effort::best ? kBestStepShare : 1) * portable_exp2(plan.lattice_level / 2);
  const auto step = [&](double factor, int least) {
    return std::clamp(round_to_int(factor * root), least, 100);
  };
  return {step(kGreyStep, 1), step(kRedStep, 1), step(kGreenStep, 0), step(kBlueStep, 1),
          plan.layout.channels() <= 2 ? 2 : kMostCorners};
}

// Four times the paths take twice the time, and save 3%.
Beam beam_for(Effort effort, int channels) {
  // A string of three bytes has paid for its token, and may yet save this much.
  constexpr int kFirstPromise = 12 * kBit;
  Beam beam = effort == Effort::best ? Beam{kMostPaths, 10 * kBit, {}} : Beam{8, 7 * kBit, {}};
  for (int length = 1; length < kShortTable; ++length)
    beam.promise[length] = kFirstPromise * 3 / std::max(length * std::min(channels, 3), 3);
  return beam;
}

// A row is searched in stretches, each of which the next can copy from. Each ends a token.
constexpr int kStretch = 256;
// Bands are searched apart, on any thread. Each ends in an exact row, which the next starts from.
constexpr std::int64_t kBandPixels = 1 << 21, kLeastBandRows = 256;

Pairs pairs_of(Rgba color) {
  return {halves(channel(color, 0), channel(color, 2)), halves(channel(color, 1), alpha(color))};
}

using Error = std::array<int, 4>;

Pairs pairs_of(const Error& e) { return {halves(e[0], e[2]), halves(e[1], e[3])}; }

// Rounded down, as in the kernel.
int share_of(int error, int share) { return (error * share + (1 << 30)) / 65536 - (1 << 14); }

int cover_of(Rgba color) { return alpha(color) * kWholeShare / 255; }

class BandOfDifferences {
 public:
  BandOfDifferences(const Image& image, const DifferencePlan& plan, const Rect& band,
                    TrueColor& out)
      : image_(image),
        plan_(plan),
        band_(band),
        out_(out),
        width_(image.width()),
        channels_(plan.layout.channels()),
        lattice_(lattice_for(plan)),
        beam_(beam_for(plan.effort, channels_)),
        weights_(weights_for(portable_exp2(plan.level), kTrueColorMasking)),
        source_(image, width_),
        window_(plan.layout),
        above_(width_),
        errors_(width_ + 1),
        demands_(kStretch),
        trail_(kStretch) {
    for (const Rgba color : plan.fixed) fixed_.add(color);
    if (band.top > 0) image.read((band.top - 1) * width_, static_cast<int>(width_), above_.data());
  }

  void search(Job& job) {
    for (y_ = band_.top; y_ < band_.bottom; ++y_) {
      source_.move_to(band_, y_);
      left_ = kClear, left_error_ = {};
      for (x_ = 0; x_ < width_; x_ += kStretch) {
        job.checkpoint(y_, image_.height());
        const auto count = static_cast<int>(std::min<std::int64_t>(kStretch, width_ - x_));
        set_bounds(count);
        set_axes(count);
        more_kernels().differences.find_paths(
            demands_.data(), count, {pairs_of(left_), pairs_of(left_error_), difference_, x_ > 0},
            lattice_, window_.view(), beam_, trail_.data());
        settle(count);
      }
    }
  }

 private:
  const Rgba* wanted() { return source_.at(y_, static_cast<int>(x_)); }

  void set_bounds(int count) {
    const Rgba* pixels = wanted();
    const std::uint8_t* exact = plan_.exact ? plan_.exact + y_ * width_ + x_ : nullptr;
    const bool ends_band = y_ + 1 == band_.bottom && band_.bottom < image_.height();
    for (int i = 0; i < count; ++i) {
      const Rgba color = pixels[i];
      const bool is_exact = ends_band || (exact != nullptr && exact[i] != 0 && color != kClear) ||
                            (color != kClear && fixed_.has(color));
      const bool is_soft = layer_of(color) == Layer::translucent;
      const Rgba low = pack(0, 0, 0, is_soft ? 1 : alpha(color)),
                 high = pack(255, 255, 255, is_soft ? 254 : alpha(color));
      PixelDemand& demand = demands_[i];
      demand.freedom = is_exact          ? PixelDemand::kExact
                       : color == kClear ? PixelDemand::kHidden
                                         : PixelDemand::kFree;
      demand.color = pairs_of(color);
      demand.above = pairs_of(above_[x_ + i]);
      demand.low = pairs_of(is_exact ? color : low);
      demand.high = pairs_of(is_exact ? color : high);
      Error& error = errors_[x_ + i];
      const Error& next = errors_[x_ + i + 1];
      for (int c = 0; c < 4; ++c)
        error[c] = share_of(error[c], kBelowShare) + share_of(next[c], kBelowLeftShare);
      const int cover = cover_of(color);
      demand.passed_on = pairs_of(Error{cover, cover, cover, kWholeShare});
      demand.carried = pairs_of(error);
    }
  }

  // The look space is as good as flat over the few levels by which a pixel errs.
  void set_axes(int count) {
    constexpr int kProbe = 8;
    const SearchKernels& k = more_kernels().search;
    const Rgba* pixels = wanted();
    RunOf<std::int32_t> weights, xy, zw;
    std::array<RunOf<std::int32_t>, 3> moved_xy, moved_zw;
    std::array<std::int32_t, 2 * (kRun + kMaskSide + kPad)> spare;
    RunOf<Rgba> moved{};
    k.find_weights(source_.around(y_, static_cast<int>(x_)).data(), count, weights_.data(),
                   weights.data(), spare.data());
    k.to_look(pixels, count, xy.data(), zw.data());
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < count; ++i) moved[i] = pixels[i] ^ kProbe << 8 * c;
      k.to_look(moved.data(), count, moved_xy[c].data(), moved_zw[c].data());
    }
    const float unit = std::sqrt(1 + kOwnErrorWeight) * (kAxisUnit >> kErrorShift) / kUnitWeight;
    for (int i = 0; i < count; ++i) {
      PixelDemand& demand = demands_[i];
      const float weight = demand.freedom == PixelDemand::kFree
                               ? unit * static_cast<float>(low_half(weights[i]))
                               : 0;
      std::array<Error, 3> axes{};
      for (int c = 0; c < 3; ++c) {
        const float slope = weight / (kFinePerLevel * kProbe) *
                            static_cast<float>((channel(pixels[i], c) & kProbe) != 0 ? -1 : 1);
        const auto factor = [&](int rise) {
          return std::clamp(static_cast<int>(slope * static_cast<float>(rise)), -32767, 32767);
        };
        axes[0][c] = factor(low_half(moved_xy[c][i]) - low_half(xy[i]));
        axes[1][c] = factor(high_half(moved_xy[c][i]) - high_half(xy[i]));
        axes[2][c] = factor(low_half(moved_zw[c][i]) - low_half(zw[i]));
      }
      for (int axis = 0; axis < 3; ++axis) demand.axes[axis] = pairs_of(axes[axis]);
      demand.axes[3] = {0, halves(0, static_cast<int>(weight * kAlphaWeight))};
    }
  }

  // Follows the best path back, and takes its pixels as decoded.
  void settle(int count) {
    RunOf<Rgba> pixels;
    RunOf<std::int32_t> differences{};
    std::uint16_t* const distances = &out_.distances[y_ * width_ + x_];
    for (int i = count - 1, path = 0; i >= 0; --i) {
      const std::int32_t link = trail_[i].links[path];
      pixels[i] = static_cast<Rgba>(trail_[i].pixels[path]);
      // A string's source is that of its whole length.
      distances[i] = path == 0 ? static_cast<std::uint16_t>(link >> kLinkShift) : distances[i + 1];
      path = link % (1 << kLinkShift);
    }
    const Rgba* colors = wanted();
    std::uint8_t* samples = &out_.samples[(y_ * width_ + x_) * channels_];
    for (int i = 0; i < count; ++i) {
      const Rgba pixel = pixels[i];
      Rgba& above = above_[x_ + i];
      Error& error = errors_[x_ + i];
      Rgba difference = 0;
      for (int c = 0; c < 4; ++c) {
        const int guess = (channel(left_, c) + channel(above, c)) / 2;
        difference |= static_cast<Rgba>((channel(pixel, c) - guess) & 255) << 8 * c;
        const int own = (channel(pixel, c) - channel(colors[i], c)) * (1 << kErrorShift);
        error[c] += (c == 3 ? own : share_of(own, 65536 / kWholeShare * cover_of(colors[i]))) +
                    share_of(left_error_[c], kAlongShare);
        error[c] = std::clamp(error[c], -kLargestError, kLargestError);
      }
      if (demands_[i].freedom != PixelDemand::kFree) error = {};
      differences[i] = difference_ = static_cast<std::int32_t>(difference) & window_.view().seen;
      left_ = above = pixel, left_error_ = error;
      for (int sample = 0; sample < channels_; ++sample)
        *samples++ =
            static_cast<std::uint8_t>(channel(pixel, channel_of_sample(sample, channels_)));
    }
    window_.add(differences.data(), distances, count);
  }

  const Image& image_;
  const DifferencePlan& plan_;
  const Rect band_;
  TrueColor& out_;
  const std::int64_t width_;
  const int channels_;
  const Lattice lattice_;
  const Beam beam_;
  const WeightTable weights_;
  ColorSet fixed_;
  SourceRows source_;
  Window window_;
  Colors above_;               // as decoded
  std::vector<Error> errors_;  // of those pixels, and none after them
  std::vector<PixelDemand> demands_;
  std::vector<PathStep> trail_;
  std::int64_t x_ = 0, y_ = 0;  // of the stretch
  Rgba left_ = kClear;          // these three are of the pixel before it
  Error left_error_{};
  std::int32_t difference_ = 0;
};

}  // namespace

double true_color_level_for(double score) {
  return kLevelFor90 + (straightened(90) - straightened(score)) / kTrueColorSlope;
}

double true_color_score_at(double level) {
  return curved(straightened(90) - kTrueColorSlope * (level - kLevelFor90));
}

TrueColor choose_differences(const Image& image, const DifferencePlan& plan, Job& job) {
  const auto pixels = static_cast<std::size_t>(image.size());
  TrueColor out = {plan.layout, Bytes(pixels * plan.layout.channels()),
                   std::vector<std::uint16_t>(pixels)};
  const std::int64_t bands =
      std::clamp<std::int64_t>(image.height() / kLeastBandRows, 1, image.size() / kBandPixels + 1);
  std::atomic<std::int64_t> next{0};
  job.run(static_cast<int>(std::min<std::int64_t>(job.thread_limit(), bands)), [&](int) {
    for (std::int64_t band = 0; (band = next++) < bands;) {
      const Rect rows = {0, image.height() * band / bands, image.width(),
                         image.height() * (band + 1) / bands};
      BandOfDifferences(image, plan, rows, out).search(job);
    }
  });
  return out;
}

}  // namespace fewhue
