#include "compress/true_color_route.hpp"

#include <optional>
#include <utility>

#include "base/util.hpp"
#include "compress/blots.hpp"
#include "formats/png.hpp"

namespace fewhue {
namespace {

// What a photo takes at kLevelFor90.
constexpr double kUsualBytesPerPixel = 0.55;

}  // namespace

TrueColorRoute::TrueColorRoute(const Image& image, const PngLayout& layout, const Survey& survey,
                               const CompressOptions& options,
                               const std::vector<PngChunk>& chunks, Job& job)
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
  TrueColor picture = choose_differences(
      image_, {layout_, fixed_, level, lattice_level, options_.effort}, job_);
  mend(picture, image_, blot_limits_at(likely_score).soft, job_);
  mark(picture, image_, mark_for(options_.quality, options_.colors), job_);
  return picture;
}

Bytes TrueColorRoute::file_of(const TrueColor& picture) {
  job_.begin_step();
  Bytes file = png_head(layout_, {}, chunks_);
  for (Bytes& part : compressed_rows(picture, options_.effort, job_))
    append_png_chunk(file, "IDAT", std::exchange(part, {}));
  append_png_chunk(file, "IEND", {});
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
  Dial::Goal goal = score_goal(least, least + kQualityReach, kTrueColorSlope);
  goal.most = kCoarsestTrueColorLevel;
  turn(goal, true_color_level_for(least), /*insist=*/true, [&](double level, double lattice_level) {
    picture.reset();
    picture = attempt(level, lattice_level, least);
    const Score score = score_of(image_, picture->image(job_), judge, job_);
    if (getenv("DBG")) fprintf(stderr, "  true level %.2f/%.2f score %.2f\n", level, lattice_level, score.judged);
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

Lossy TrueColorRoute::for_budget(std::int64_t budget) {
  const Dial::Goal goal = budget_goal(budget, kCoarsestTrueColorLevel);
  const double usual = portable_log2(kUsualBytesPerPixel * static_cast<double>(image_.size()));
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
