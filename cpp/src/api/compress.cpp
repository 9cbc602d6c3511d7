// compress(): which level to choose, and which file to return.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/signature.hpp"
#include "compress/subject.hpp"
#include "compress/trials.hpp"
#include "formats/gif_format.hpp"
#include "formats/png.hpp"
#include "formats/tags.hpp"
#include "image/masks.hpp"
#include "image/ssimulacra2.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// By default lambda follows the error that 256 colours leave, so that the result looks as good as
// a plain dithered palette image does: log2 lambda = kUsualLevel + kLevelPerError x log2 error.
constexpr double kUsualLevel = 0.25, kLevelPerError = 0.55, kLeastUsualLevel = -0.3;

// The eye tells nothing past a score of about 90, so a picture that would get more is made smaller.
// Both figures were set so that Butteraugli agrees: it asks more of soft alpha than SSIMULACRA2
// does.
struct Default {
  double added_level, flawless_score;
};
constexpr Default kForPhoto = {0, 91.4}, kForDrawing = {1.45, 91.2}, kForSoftAlpha = {-0.15, 92.2};
constexpr double kFlawlessUnder = 0.5, kFlawlessOver = 0.5;
constexpr int kDefaultTries = 4;
// Text and lines are still flawless at a higher lambda, but no smaller, and Butteraugli sees it.
constexpr double kMostFlawlessLevel = 1.75;
// A plain background raises the score. The subject alone may be this much under flawless, no more.
constexpr double kSubjectAllowance = 2.5;
// A photo with more error is far from flawless, and is not scored at all.
constexpr double kLeastUnscoredError = 0.5;
// A palette with less error can show the picture flawlessly, if lambda is this much lower.
constexpr double kFlawlessError = 0.2, kFlawlessLevels = 2;
// The best effort aims at the normal one's score, which it reaches at a level about this much
// higher.
constexpr double kBestEffortLevels = 0.4, kBestEffortOver = 0.25;
// With no more colours, a picture is a mask, a diagram or pixel art, whose every colour counts.
constexpr int kMostArtColors = 16;

// What the usual level gives, as first guesses: on photos, a score that falls as the error doubles.
constexpr double kUsualScore = 85.5, kScorePerDoubling = 2.4, kMostUsualScore = 89,
                 kUsualBytesPerPixel = 0.37;
constexpr double kMostGuessedLevels = 4;

// A lossless file is made only if its estimate is within this factor of the size to beat. Estimates
// are close for dense files, as of photos, where a wider margin would cost two more compressions.
constexpr double kDenseMargin = 1.25, kSparseMargin = 2;
constexpr std::int64_t kDensePixelsPerByte = 4;
constexpr std::int64_t kAnySize = std::numeric_limits<std::int64_t>::max();

struct Window {
  double low, high;  // scores
  double least_level = kFinestLevel;
  int tries = kMostTries;
  bool insist = true;
  double most_search_level = kCoarsestLevel;  // past it, only the palette gets coarser
};

void check(const CompressOptions& options) {
  check_goals(options.quality, options.max_bytes, options.format);
  if (options.format == Format::gif && !options.chunks.empty()) reject("chunks are for PNG only");
  if (options.format == Format::gif && any_of(options.keep, [](Color c) { return c.a != 255; }))
    reject("keep must be opaque for a GIF");
  if (options.effort != Effort::normal && options.effort != Effort::best)
    reject("effort must be normal or best");
}

Options design_options(const CompressOptions& given) {
  Options options;
  options.colors = given.colors;
  options.keep = given.keep;
  options.seed = given.seed;
  options.threads = given.threads;
  options.progress = given.progress;
  return options;
}

// Calls measure(level, palette level) until it is within the goal. One entry more or less can make
// it jump the window. To `insist` is then to keep the palette of either side, and move lambda
// alone.
template <class Measure>
void turn(Dial::Goal goal, double first_level, bool insist, Measure measure) {
  Dial dial(goal, first_level);
  while (const std::optional<double> level = dial.next()) dial.record(measure(*level, *level));
  if (!insist || !dial.is_stuck()) return;
  for (const auto& [side, step] : {std::pair{dial.above(), 1}, std::pair{dial.below(), -1}}) {
    Dial fine(goal, side.setting + step);
    while (const std::optional<double> level = fine.next())
      fine.record(measure(*level, side.setting));
    if (fine.is_met()) return;
  }
}

class Compressor {
 public:
  Compressor(const Image& image, const CompressOptions& options, const Options& design,
             bool may_be_mask, Job& job)
      : image_(image),
        options_(options),
        may_be_mask_(may_be_mask),
        job_(job),
        chunks_(is_gif() ? std::vector<PngChunk>() : png_chunks(options.tags, options.chunks)),
        trials_(image, design, options.format, grade_of(options.quality), job) {}

  Compressed run() {
    const std::int64_t budget = options_.max_bytes.value_or(kAnySize);
    const bool keeps_levels = is_grey_mask();
    if (keeps_levels && !is_gif()) {
      Bytes file =
          DirectPng(image_, chunks_, options_.effort, job_, /*least_depth=*/8).encode(job_);
      if (static_cast<std::int64_t>(file.size()) <= budget) return {std::move(file), 0, true};
    }
    if (keeps_levels || (trials_.fits() && is_finished_work())) {
      if (auto exact = exact_within(budget)) return result_of(std::move(*exact));
    }

    Trial trial = options_.quality     ? for_quality(*options_.quality)
                  : options_.max_bytes ? Trial{}
                                       : by_default();
    const bool falls_short =
        options_.quality ? *trial.score < *options_.quality - 1 : options_.max_bytes.has_value();
    if (falls_short) {
      if (auto exact = exact_within(budget)) return result_of(std::move(*exact));
    }
    if (!trial.indices.empty()) trial = encoded(std::move(trial));
    if (trial.file.empty() || !is_within_budget(trial)) {
      trial = {};
      trial = for_budget(*options_.max_bytes);
    }
    trial.indices = {};

    if (auto exact = exact_within(static_cast<std::int64_t>(trial.file.size())))
      trial = std::move(*exact);
    Compressed result = result_of(std::move(trial));
    if (!is_gif()) try_without_palette(result);
    if (options_.max_bytes &&
        static_cast<std::int64_t>(result.bytes.size()) > *options_.max_bytes) {
      reject("max_bytes is " + std::to_string(*options_.max_bytes) +
             ", but the smallest file of this picture has " + std::to_string(result.bytes.size()) +
             " bytes: allow more, or scale the picture down");
    }
    return result;
  }

 private:
  bool is_gif() const { return options_.format == Format::gif; }

  bool is_within_budget(const Trial& trial) const {
    return !options_.max_bytes ||
           static_cast<std::int64_t>(trial.file.size()) <= *options_.max_bytes;
  }

  bool may_be_within(std::int64_t estimate, std::int64_t most) const {
    const bool is_dense = estimate > image_.size() / kDensePixelsPerByte;
    return static_cast<double>(estimate) <=
           (is_dense ? kDenseMargin : kSparseMargin) * static_cast<double>(most);
  }

  // The picture's own colours as a palette, if they fit and their file has at most so many bytes.
  std::optional<Trial> exact_within(std::int64_t most) {
    if (!trials_.fits() || most <= too_few_bytes_) return std::nullopt;
    too_few_bytes_ = most;  // Nothing asks again after a success.
    Trial exact = trials_.exact();
    const std::int64_t estimate = estimated_index_bytes(
        count_of(exact.palette), exact.indices.data(), image_.width(), image_.height(), job_);
    if (!may_be_within(estimate, most)) return std::nullopt;
    exact = encoded(std::move(exact));
    exact.indices = {};
    if (static_cast<std::int64_t>(exact.file.size()) > most) return std::nullopt;
    return exact;
  }

  // Whether its pixels are to stay as they are.
  bool is_finished_work() const {
    const Colors& colors = trials_.survey().distinct.colors();
    const std::optional<int> grade = signed_grade(colors);
    if (grade && *grade <= grade_of(options_.quality)) return true;
    return !options_.quality && count_of(colors) <= kMostArtColors;
  }

  bool is_grey_mask() {
    return may_be_mask_ && trials_.fits() &&
           has_mask_values({}, trials_.exact().indices.data(), image_.width(), image_.height(),
                           options_.quality.has_value());
  }

  // Each trial takes a share of the progress that is left.
  Trial attempt(double level, double palette_level, Effort effort) {
    job_.begin_stage(done_ += (1 - done_) / 3);
    return trials_.at(level, palette_level, effort);
  }

  Ssimulacra2 scores_of(const Trial& trial) {
    return measure_ssimulacra2(image_, trial.palette, trial.indices.data(), job_);
  }

  Trial encoded(Trial trial) {
    job_.begin_stage(done_ += (1 - done_) / 3);
    trial.file = is_gif() ? with_tags(still_gif(gif_frame(trial)), options_.tags)
                          : indexed_png(public_palette(trial.palette, trials_.request()),
                                        trial.indices.data(), image_.width(), image_.height(),
                                        chunks_, options_.effort, job_);
    return trial;
  }

  GifFrame gif_frame(const Trial& trial) const {
    GifFrame frame;
    frame.rect = {0, 0, image_.width(), image_.height()};
    frame.indices = trial.indices;
    frame.strings = trial.strings;
    frame.palette = trial.palette;
    frame.transparent = transparent_index(trial.palette);
    return frame;
  }

  static Compressed result_of(Trial trial) {
    return {std::move(trial.file), count_of(trial.palette), trial.lossless};
  }

  double error_doublings() { return portable_log2(std::max(trials_.finest_error(), 1e-3)); }
  double usual_level() {
    return std::max(kUsualLevel + kLevelPerError * error_doublings(), kLeastUsualLevel);
  }
  double usual_score() {
    return std::min(kUsualScore - kScorePerDoubling * error_doublings(), kMostUsualScore);
  }

  // The coarsest trial whose score is in the window; or else the nearest above, or the best.
  template <class Judge>
  Trial for_score(const Window& window, double first_level, Effort effort, Judge judge) {
    Trial best;
    const Dial::Goal goal = {straightened(window.low),
                             straightened(window.high),
                             window.least_level,
                             kCoarsestLevel,
                             kScoreSlope,
                             window.tries};
    turn(goal, first_level, window.insist, [&](double level, double palette_level) {
      Trial trial = attempt(std::min(level, window.most_search_level), palette_level, effort);
      const double score = *(trial.score = judge(scores_of(trial)));
      const bool better = !best.score || is_better_score(score, *best.score, window.low);
      if (better) best = std::move(trial), level_ = level;
      return straightened(score);
    });
    return best;
  }

  Trial by_default() {
    const Default& kind = trials_.is_photo()                   ? kForPhoto
                          : trials_.survey().alpha.translucent ? kForSoftAlpha
                                                               : kForDrawing;
    const auto judge = [](const Ssimulacra2& s) {
      return std::min(s.whole, s.subject + kSubjectAllowance);
    };
    const double error = trials_.finest_error();
    level_ = usual_level() + kind.added_level;
    Trial trial =
        trials_.is_photo() && error >= kLeastUnscoredError
            ? attempt(level_, level_, Effort::normal)
            : for_score({kind.flawless_score - kFlawlessUnder, kind.flawless_score + kFlawlessOver,
                         level_ - (error < kFlawlessError ? kFlawlessLevels : 0), kDefaultTries,
                         /*insist=*/false, std::max(level_, kMostFlawlessLevel)},
                        level_, Effort::normal, judge);
    if (options_.effort == Effort::normal) return trial;
    const double score = trial.score ? *trial.score : judge(scores_of(trial));
    trial = {};
    return for_score({score, score + kBestEffortOver}, level_ + kBestEffortLevels, Effort::best,
                     judge);
  }

  Trial for_quality(double quality) {
    const auto judge = [&](const Ssimulacra2& s) {
      return trials_.is_on_page() ? s.subject : s.whole;
    };
    const double first =
        usual_level() + (straightened(usual_score()) - straightened(quality)) / kScoreSlope;
    return for_score({quality - kQualityUnder, quality + kQualityOver}, first, options_.effort,
                     judge);
  }

  // The largest file that fits, or else the smallest.
  Trial for_budget(std::int64_t budget) {
    const Dial::Goal goal = budget_goal(budget, kCoarsestLevel);
    const double usual =
        portable_log2(kUsualBytesPerPixel * std::max(trials_.survey().visible_pixels, 1.0));
    const double first = usual_level() + std::clamp((usual - goal.high) / kSizeSlope,
                                                    -kMostGuessedLevels, kMostGuessedLevels);
    Trial best;
    turn(goal, first, /*insist=*/true, [&](double level, double palette_level) {
      Trial trial = encoded(attempt(level, palette_level, options_.effort));
      trial.indices = {};
      const auto size = static_cast<std::int64_t>(trial.file.size());
      if (best.file.empty() ||
          is_better_size(size, static_cast<std::int64_t>(best.file.size()), budget))
        best = std::move(trial);
      return portable_log2(static_cast<double>(size));
    });
    return best;
  }

  void try_without_palette(Compressed& result) {
    const Survey& survey = trials_.survey();
    const Colors& colors = survey.distinct.colors();
    const bool is_grey =
        std::all_of(colors.begin(), colors.end(), [](Rgba color) { return chroma(color) == 0; });
    if (!trials_.fits() && options_.colors < kMaxColors) return;
    if (!options_.keep.empty() || (!is_grey && !is_predictable(image_))) return;
    job_.begin_stage(1);
    DirectPng direct(image_, chunks_, options_.effort, job_);
    if (!may_be_within(direct.estimated_size(), static_cast<std::int64_t>(result.bytes.size())))
      return;
    Bytes file = direct.encode(job_);
    if (file.size() < result.bytes.size()) result = {std::move(file), 0, true};
  }

  const Image& image_;
  const CompressOptions& options_;
  const bool may_be_mask_;
  Job& job_;
  const std::vector<PngChunk> chunks_;
  Trials trials_;
  std::int64_t too_few_bytes_ = 0;  // for the exact picture
  double done_ = 0.1, level_ = 0;
};

}  // namespace

Compressed compress(const ImageView& view, const CompressOptions& options) {
  check(options);
  const Options design = design_options(options);
  Job job(design);
  job.begin_stage(0.1);
  Image image(view, job);
  (options.format == Format::gif ? check_gif_size : check_png_size)(image.width(), image.height());
  if (options.format == Format::gif) image.cut_alpha(kAlphaCut);
  Compressed result =
      Compressor(image, options, design, view.channels == Channels::grey, job).run();
  job.finish();
  return result;
}

}  // namespace fewhue
