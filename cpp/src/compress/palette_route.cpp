#include "compress/palette_route.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/portable_math.hpp"
#include "compress/blots.hpp"
#include "compress/swatch.hpp"
#include "formats/gif_format.hpp"
#include "formats/png.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// By default lambda follows the error that 256 colours leave, so that the result looks as good as
// a plain dithered palette image does: log2 lambda = kUsualLevel + kLevelPerError x log2 error.
constexpr double kUsualLevel = 0.25;
constexpr double kLevelPerError = 0.55;
// Less would spend bytes on error that nobody sees.
constexpr double kLeastUsualLevel = -0.3;

// What the usual level gives on photos: a score that falls as the error doubles, and a size.
constexpr double kUsualScore = 85.5;
constexpr double kScorePerDoubling = 2.4;
constexpr double kMostUsualScore = 89;
constexpr double kUsualBytesPerPixel = 0.37;
// A first guess from that size goes no further than this from the usual level.
constexpr double kMostGuessedLevels = 4;

// The default look passes its check with this score, whatever the picture.
constexpr double kCleanScore = 86.8;
// It must have that score if 256 colours leave less than this error.
constexpr double kCleanError = 0.5;
// Otherwise it may fall this far under a plain dithered palette image. Less would have a third of
// all photos searched twice.
constexpr double kUnderPlain = 3;
// Making that image takes a third more time. For a photo of this many pixels, the usual level is
// steady enough to do without it, unless the score is further than this under the usual one.
constexpr double kSteadyPixels = 200'000;
constexpr double kUnderUsual = 1.5;
// A blot that is left at this many times its limit is worth a file without a palette.
constexpr double kRuinousBlot = 2;

// The eye tells nothing past a score of about 90, so a picture that would get more is made smaller.
// Both figures were set so that Butteraugli agrees: it asks more of soft alpha than SSIMULACRA2
// does.
struct Default {
  double added_level, least_level, flawless_score;
};
constexpr Default kForPhoto = {0, kFinestLevel, 90.5};
constexpr Default kForDrawing = {1.9, kFinestLevel, 90.5};
constexpr Default kForSoftAlpha = {0.2, 1.2, 91.3};
// A second try is made only this far from that score, and is the last. With 0.5 and four tries,
// real files are 1% smaller, and take half as long again.
constexpr double kFlawlessMiss = 3;
constexpr int kFlawlessTries = 2;
// It aims at a window of so much to each side.
constexpr double kFlawlessReach = 1.5;
// Text and lines are still flawless at a higher lambda, but no smaller, and Butteraugli sees it.
constexpr double kMostFlawlessLevel = 2;
// A palette with less error can show the picture flawlessly, if lambda is this much lower.
constexpr double kFlawlessError = 0.2;
constexpr double kFlawlessLevels = 2;
// A result that had to be tried again may pass the least score by this much.
constexpr double kRetryReach = 1.5;
constexpr int kRetryTries = 4;

// The seams of a swatch hide some error, which raises its straightened score by about this much.
constexpr double kSwatchBias = 0.1;

// So far under the usual level, each point of score costs so much that a file without a palette may
// be the smaller. So far over the usual score, it always is for a photo.
constexpr double kStrainLevels = 0.7;
constexpr double kOutOfReach = 5;

// The best effort aims at the normal one's score, which it reaches at a level about this much
// higher.
constexpr double kBestEffortLevels = 0.4;
constexpr double kBestEffortOver = 0.25;

}  // namespace

struct PaletteRoute::Window {
  double low, high;  // scores
  Judge judge;
  BlotLimits blots;
  Effort effort;
  double least_level = kFinestLevel;
  double most_search_level = kCoarsestLevel;  // past it, only the palette gets coarser
  int tries = kMostTries;
  bool insist = true;
  double slope = kScoreSlope;
};

PaletteRoute::PaletteRoute(const Image& image, const Survey& survey, Kind kind,
                           const Request& request, const CompressOptions& options,
                           const std::vector<PngChunk>& chunks, Job& job)
    : image_(image),
      survey_(survey),
      kind_(kind),
      request_(request),
      options_(options),
      chunks_(chunks),
      job_(job),
      trials_(image, survey, kind, request, options.format, mark_for(options), job) {}

double PaletteRoute::error_doublings() {
  return portable_log2(std::max(trials_.finest_error(), 1e-3));
}

double PaletteRoute::usual_level() {
  return std::max(kUsualLevel + kLevelPerError * error_doublings(), kLeastUsualLevel);
}

double PaletteRoute::usual_score() {
  return std::min(kUsualScore - kScorePerDoubling * error_doublings(), kMostUsualScore);
}

// What the default look must score, given what the usual level has reached.
double PaletteRoute::least_default_score(double reached) {
  if (reached >= kCleanScore || trials_.finest_error() < kCleanError) return kCleanScore;
  const double usual = std::min(usual_score() - kUnderUsual, kCleanScore);
  if (kind_ == Kind::photo && trials_.detailed_pixels() >= kSteadyPixels && reached >= usual)
    return usual;
  job_.begin_step();
  const double plain_score = score_of(plain(), Judge::both).judged;
  plain_.reset();  // Its last use, and it has a byte for each pixel.
  return std::min(plain_score - kUnderPlain, kCleanScore);
}

const PaletteTrial& PaletteRoute::plain() {
  if (!plain_) plain_ = trials_.plain();
  return *plain_;
}

// The estimate is too high where the error is grain, so a small picture's is checked.
double PaletteRoute::usual_blot() {
  const double estimate = fewhue::usual_blot(trials_.finest_error(), trials_.detailed_pixels());
  const double least = blot_limits(0).soft;
  if (estimate <= least || static_cast<double>(image_.size()) >= kSteadyPixels) return estimate;
  const Indexed& picture = plain().picture;
  const Image shown(picture.palette, picture.indices.data(), image_.width(), image_.height());
  float worst = 0;
  for (const Blot& blot : find_blots(image_, shown, least, job_))
    worst = std::max(worst, blot.difference);
  return std::min<double>(estimate, worst);
}

Score PaletteRoute::score_of(const PaletteTrial& trial, Judge judge) {
  const Indexed& picture = trial.picture;
  const Image shown(picture.palette, picture.indices.data(), image_.width(), image_.height());
  return fewhue::score_of(image_, shown, judge, job_);
}

PaletteRoute::Scored PaletteRoute::attempt(const TrialSettings& settings, Judge judge) {
  job_.begin_step();
  PaletteTrial trial = trials_.at(settings);
  const Score score = score_of(trial, judge);
  return {std::move(trial), score, settings.palette_level};
}

// The coarsest trial whose score is in the window; or else the nearest above, or the best. `first`
// is that of the first level, if it has been made.
PaletteRoute::Scored PaletteRoute::for_score(const Window& window, double first_level,
                                             std::optional<Scored> first) {
  std::optional<Scored> best;
  Dial::Goal goal = score_goal(window.low, window.high, window.slope);
  goal.least = window.least_level, goal.tries = window.tries;
  turn(goal, first_level, window.insist, [&](double level, double palette_level) {
    Scored scored = first ? *std::exchange(first, std::nullopt)
                          : attempt({std::min(level, window.most_search_level), palette_level,
                                     window.blots, window.effort},
                                    window.judge);
    const double score = scored.score.judged;
    if (!best || is_better_score(score, best->score.judged, window.low)) best = std::move(scored);
    return straightened(score);
  });
  return std::move(*best);
}

Bytes PaletteRoute::file_of(const PaletteTrial& trial) {
  job_.begin_step();
  Bytes file = unmarked_file_of(trial);
  if (!trial.is_marked) add_mark(file, options_.format, mark_for(options_));
  return file;
}

Bytes PaletteRoute::unmarked_file_of(const PaletteTrial& trial) {
  const Indexed& picture = trial.picture;
  if (options_.format == Format::png) {
    return indexed_png(public_palette(picture.palette, request_), picture.indices.data(),
                       image_.width(), image_.height(), chunks_, options_.effort, job_);
  }
  GifFrame frame;
  frame.rect = {0, 0, image_.width(), image_.height()};
  frame.indices = picture.indices;
  frame.palette = picture.palette;
  frame.transparent = transparent_index(picture.palette);
  Bytes greedy = still_gif(frame);
  // Mending, and dropping entries, can leave the search's own strings the worse.
  frame.strings = trial.strings;
  Bytes searched = still_gif(frame);
  return with_tags(std::move(searched.size() <= greedy.size() ? searched : greedy), options_.tags);
}

Lossy PaletteRoute::finished(const Scored& scored, double least_score, const BlotLimits& blots) {
  const bool passes =
      scored.score.judged >= least_score && scored.trial.worst_blot <= kRuinousBlot * blots.hard;
  return {file_of(scored.trial),
          count_of(scored.trial.picture.palette),
          scored.score.whole,
          passes,
          least_score,
          scored.level < usual_level() - kStrainLevels,
          blots.hard};
}

Lossy PaletteRoute::by_default() {
  const Default& kind = is_photo(kind_)             ? kForPhoto
                        : kind_ == Kind::soft_alpha ? kForSoftAlpha
                                                    : kForDrawing;
  const double level = std::max(usual_level() + kind.added_level, kind.least_level);
  const BlotLimits limit = blot_limits(usual_blot());
  Scored best = attempt({level, level, limit, Effort::normal}, Judge::both);
  const double least = least_default_score(best.score.judged);
  const auto retry = [&](double low, double high, double least_level, int tries) {
    const double first = best.level;
    best = for_score({low, high, Judge::both, limit, Effort::normal, least_level,
                      std::max(level, kMostFlawlessLevel), tries, /*insist=*/false},
                     first, std::move(best));
  };
  const double over = best.score.judged - kind.flawless_score;
  if (over > kFlawlessMiss || (over < -kFlawlessMiss && trials_.finest_error() < kFlawlessError)) {
    retry(kind.flawless_score - kFlawlessReach, kind.flawless_score + kFlawlessReach,
          level - kFlawlessLevels, kFlawlessTries);
  }
  if (best.score.judged < least) retry(least, least + kRetryReach, kFinestLevel, kRetryTries);
  if (options_.effort == Effort::best) {
    const Window window = {best.score.judged, best.score.judged + kBestEffortOver, Judge::both,
                           limit, Effort::best};
    const double first = best.level + kBestEffortLevels;
    best.trial = {};
    best = for_score(window, first, std::nullopt);
  }
  return finished(best, least, limit);
}

bool PaletteRoute::is_out_of_reach(double quality) {
  return kind_ == Kind::photo && trials_.detailed_pixels() >= kSteadyPixels &&
         trials_.finest_error() >= kCleanError && quality > usual_score() + kOutOfReach;
}

// A large picture tries two levels on a swatch first, as each miss costs a search of the whole.
// That corrects the window's slope too.
double PaletteRoute::likely_level(Window& window) {
  const double aim = straightened((window.low + window.high) / 2);
  const double usual = usual_level() + (straightened(usual_score()) - aim) / kScoreSlope;
  const std::optional<Swatch> swatch = Swatch::of(image_, job_);
  if (!swatch) return usual;
  const Image part = swatch->image();
  PaletteRoute route(part, survey_, kind_, request_, options_, chunks_, job_);
  const auto over_aim = [&](double level) {
    const Scored scored = route.attempt({level, level, window.blots, window.effort}, window.judge);
    return straightened(scored.score.judged) - kSwatchBias - aim;
  };
  const double first = std::clamp(usual, kFinestLevel + 1, kCoarsestLevel - 1);
  const double over = over_aim(first), step = over > 0 ? 1 : -1;
  const double slope = (over - over_aim(first + step)) / step;
  // It may have met only plain areas, or only busy ones.
  if (slope < kScoreSlope / 3 || std::abs(over) > kMostGuessedLevels * slope) return usual;
  window.slope = slope;
  return first + over / slope;
}

Lossy PaletteRoute::for_quality(double quality) {
  const BlotLimits blots = blot_limits_at(quality, usual_blot());
  Window window = {quality, quality + kQualityReach, judge_for(kind_), blots, options_.effort};
  const double first = likely_level(window);
  return finished(for_score(window, first, std::nullopt), options_.least_quality.value_or(quality),
                  blots);
}

Lossy PaletteRoute::for_budget(std::int64_t budget) {
  const Dial::Goal goal = budget_goal(budget, kCoarsestLevel);
  const double usual = portable_log2(kUsualBytesPerPixel * std::max(survey_.visible_pixels, 1.0));
  const double first = usual_level() + std::clamp((usual - goal.high) / kSizeSlope,
                                                  -kMostGuessedLevels, kMostGuessedLevels);
  PaletteTrial best;
  Bytes best_file;
  double best_level = 0;
  const double blot = usual_blot();
  turn(goal, first, /*insist=*/true, [&](double level, double palette_level) {
    const double likely_score =
        curved(straightened(usual_score()) - kScoreSlope * (level - usual_level()));
    job_.begin_step();
    PaletteTrial trial =
        trials_.at({level, palette_level, blot_limits_at(likely_score, blot), options_.effort});
    Bytes file = file_of(trial);
    const std::int64_t size = size_of(file);
    if (best_file.empty() || is_better_size(size, size_of(best_file), budget))
      best = std::move(trial), best_file = std::move(file), best_level = level;
    return portable_log2(static_cast<double>(size));
  });
  const bool fits = size_of(best_file) <= budget;
  return {std::move(best_file),
          count_of(best.picture.palette),
          score_of(best, Judge::both).whole,
          fits,
          0,
          best_level < usual_level() - kStrainLevels};
}

}  // namespace fewhue
