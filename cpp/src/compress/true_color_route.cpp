#include "compress/true_color_route.hpp"

#include <optional>
#include <utility>

#include "base/color_set.hpp"
#include "base/random.hpp"
#include "base/util.hpp"
#include "compress/blots.hpp"
#include "formats/png.hpp"

namespace fewhue {
namespace {

// What a photo takes at kLevelFor90.
constexpr double kTrueColorBytesPerPixel = 0.55;

// That of the usual photo of true_color_level_for(), with_noise().
constexpr double kUsualNoisyScore = 90.15;
// The search follows the picture, so it varies less than noise does.
constexpr double kNoiseTrust = 0.85;
// The best effort comes nearer to the least score, which takes more tries.
constexpr double kBestReach = 0.2;
// The normal one lets a quality be passed by more. Searching again would save a few percent.
constexpr double kNormalOvershoot = 0.5;

// The image with the kind of error that the search leaves: fine-grained, and most of it in blue.
TrueColor with_noise(const Image& image, const PngLayout& layout, const Colors& fixed, Job& job) {
  constexpr int kSide = 127;
  Random random(0);
  const auto normal = [&] {
    return 2 * (random.uniform() + random.uniform() + random.uniform()) - 3;
  };
  std::vector<std::array<double, 3>> white(std::size_t{kSide} * kSide);
  for (auto& triple : white) triple = {normal(), normal(), normal()};
  std::vector<std::array<std::int8_t, 3>> noise(white.size());
  for (int i = 0; i < count_of(white); ++i) {
    const auto fine = [&](int c) {
      return white[i][c] -
             0.33 * (white[(i + 1) % count_of(white)][c] + white[(i + kSide) % count_of(white)][c]);
    };
    const auto level = [&](double value) { return static_cast<std::int8_t>(round_to_int(value)); };
    const double grey = 1.2 * fine(1);
    noise[i] = {level(grey + fine(0)), level(grey + 0.5 * fine(1)), level(grey + 2 * fine(2))};
  }

  ColorSet exact;
  for (const Rgba color : fixed) exact.add(color);
  TrueColor picture = {
      layout, Bytes(static_cast<std::size_t>(image.size() * layout.channels())), {}};
  RunOf<Rgba> run;
  std::size_t place = 0;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, run.data());
    for (int i = 0; i < count; ++i) {
      // The tile is laid anew in each row, so that rows keep their relation.
      if ((start + i) % layout.width == 0) place = (start + i) / layout.width % kSide * kSide;
      const auto moved = [&](int c) {
        return std::clamp(channel(run[i], c) + noise[place][c], 0, 255);
      };
      picture.put(start + i,
                  exact.has(run[i]) ? run[i] : pack(moved(0), moved(1), moved(2), alpha(run[i])));
      place = place + 1 == noise.size() ? 0 : place + 1;
    }
  });
  return picture;
}

}  // namespace

TrueColorRoute::TrueColorRoute(const Image& image, const PngLayout& layout, const Survey& survey,
                               const CompressOptions& options, const std::vector<PngChunk>& chunks,
                               Job& job)
    : image_(image),
      layout_(layout),
      options_(options),
      chunks_(chunks),
      job_(job),
      fixed_(pack(options.keep)) {
  append(fixed_, protected_colors(survey));
}

TrueColor TrueColorRoute::attempt(double level, double lattice_level, double likely_score) {
  job_.begin_step();
  TrueColor picture =
      choose_differences(image_, {layout_, fixed_, level, lattice_level, options_.effort}, job_);
  const double limit = blot_limits_at(likely_score).soft;
  mend(picture, image_, std::min(limit, most_blot_.value_or(limit)), job_);
  mark(picture, image_, mark_for(options_), job_);
  return picture;
}

// Pictures differ by several points in how much error they hide. What one scores with noise like
// the search's tells its level to within a third of a point, in a twentieth of the time.
double TrueColorRoute::likely_level(double score, Judge judge) {
  job_.begin_step();
  const double noisy =
      score_of(image_, with_noise(image_, layout_, fixed_, job_).image(job_), judge, job_).judged;
  return true_color_level_for(score) +
         kNoiseTrust * (straightened(noisy) - straightened(kUsualNoisyScore)) / kTrueColorSlope;
}

Bytes TrueColorRoute::file_of(const TrueColor& picture) {
  job_.begin_step();
  Bytes file =
      png_file(png_head(layout_, {}, chunks_), compressed_rows(picture, options_.effort, job_));
  if (!picture.is_marked) add_mark(file, Format::png, mark_for(options_));
  return file;
}

// Two pictures would take too much memory, so the best is made again if it was not the last.
Lossy TrueColorRoute::for_score(double least, Judge judge) {
  struct Tried {
    double level, lattice_level;
    Score score;
  };
  std::optional<Tried> best;
  std::optional<TrueColor> picture;
  const double reach = options_.effort == Effort::best ? kBestReach : kQualityReach;
  const double over = options_.quality && options_.effort == Effort::normal ? kNormalOvershoot : 0;
  Dial::Goal goal = score_goal(least, least + reach + over, kTrueColorSlope);
  goal.most = kCoarsestTrueColorLevel;
  turn(goal, likely_level(least + reach / 2, judge), /*insist=*/true,
       [&](double level, double lattice_level) {
         picture.reset();
         picture = attempt(level, lattice_level, least);
         const Score score = score_of(image_, picture->image(job_), judge, job_);
         if (!best || is_better_score(score.judged, best->score.judged, least)) {
           best = {level, lattice_level, score};
         } else {
           picture.reset();
         }
         return straightened(score.judged);
       });
  if (!picture) picture = attempt(best->level, best->lattice_level, least);
  return {file_of(*picture), 0, best->score.whole, best->score.judged >= least};
}

Lossy TrueColorRoute::in_place_of(const Lossy& failed) {
  most_blot_ = failed.most_blot;
  return for_score(failed.least_score, Judge::both);
}

Lossy TrueColorRoute::for_budget(std::int64_t budget) {
  const Dial::Goal goal = budget_goal(budget, kCoarsestTrueColorLevel);
  const double usual = portable_log2(kTrueColorBytesPerPixel * static_cast<double>(image_.size()));
  Lossy best;
  turn(goal, kLevelFor90 + (usual - goal.high) / kSizeSlope, /*insist=*/true,
       [&](double level, double lattice_level) {
         const TrueColor picture = attempt(level, lattice_level, true_color_score_at(level));
         Bytes file = file_of(picture);
         const std::int64_t size = size_of(file);
         if (best.file.empty() || is_better_size(size, size_of(best.file), budget)) {
           const Score score = score_of(image_, picture.image(job_), Judge::both, job_);
           best = {std::move(file), 0, score.whole, size <= budget};
         }
         return portable_log2(static_cast<double>(size));
       });
  return best;
}

}  // namespace fewhue
