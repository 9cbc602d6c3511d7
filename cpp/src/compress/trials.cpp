#include "compress/trials.hpp"

#include <algorithm>
#include <numeric>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/refit.hpp"
#include "compress/signature.hpp"
#include "compress/string_search.hpp"
#include "compress/subject.hpp"
#include "map/remap.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// The palette may leave this share of lambda as squared error. With less, an icon's file is mostly
// palette and literals; with more, smooth areas turn to bands.
constexpr double kPaletteShare = 0.22;
// The error is measured at palette sizes this factor apart, and interpolated between them.
constexpr int kSizeStep = 3;

// Each pass moves the entries to where the search wants them. A second gains about 3%.
constexpr int kBestPasses = 4;
// With no more pixels to search, a second pass takes next to no time.
constexpr double kCheapPixels = 150'000;

}  // namespace

Trials::Trials(const Image& image, const Options& options, Format format, int grade, Job& job)
    : image_(image),
      options_(options),
      request_(options),
      format_(format),
      grade_(grade),
      job_(job),
      survey_(request_.sampling(), request_.seed) {
  survey_.add(image, job);
  on_page_ = is_picture_on_page(image, survey_);
  is_photo_ = !survey_.alpha.clear && !survey_.alpha.translucent &&
              (on_page_ || !is_drawing(survey_.flats, survey_.visible_pixels));
  sample_ = error_sample(survey_);
}

bool Trials::fits() const {
  Colors all = survey_.distinct.colors();
  for (const Rgba color : pack(request_.keep)) {
    if (!survey_.distinct.has(color)) all.push_back(color);
  }
  return count_of(all) <= request_.colors;
}

const Colors& Trials::palette_of(int colors) {
  if (palettes_.count(colors) == 0)
    palettes_[colors] = design(survey_, request_, colors, job_).palette;
  return palettes_[colors];
}

double Trials::error_with(int colors) {
  if (errors_.count(colors) == 0) errors_[colors] = look_error(sample_, palette_of(colors));
  return errors_[colors];
}

int Trials::colors_at(double lambda) {
  const int fewest = std::min(std::max(fewest_colors(survey_, request_), 2), request_.colors);
  const double allowed = kPaletteShare * lambda;
  int more = request_.colors;
  if (error_with(more) >= allowed) return more;
  for (int fewer = 0; more > fewest; more = fewer) {
    fewer = std::max(more / kSizeStep, fewest);
    if (error_with(fewer) < allowed) continue;
    const auto log = [&](double error) { return portable_log2(std::max(error, allowed / 16)); };
    const double share =
        (log(allowed) - log(error_with(more))) / (log(error_with(fewer)) - log(error_with(more)));
    return std::clamp(round_to_int(more * portable_exp2(share * portable_log2(1.0 * fewer / more))),
                      fewer, more);
  }
  return fewest;
}

Colors Trials::fixed_entries(const Colors& palette) const {
  Colors fixed = pack(request_.keep);
  for (const Rgba color : palette) {
    const bool is_flat =
        any_of(survey_.flats, [&](const Flat& flat) { return flat.color == color; });
    if (color == kClear || is_flat || contains(survey_.marks, color)) fixed.push_back(color);
  }
  return fixed;
}

Trial Trials::at(double level, double palette_level, Effort effort) {
  const double lambda = portable_exp2(level);
  Trial trial;
  trial.palette = palette_of(colors_at(portable_exp2(palette_level)));
  trial.indices.resize(static_cast<std::size_t>(image_.size()));
  const Colors fixed = fixed_entries(trial.palette);
  const SearchPlan plan = {trial.palette, fixed, lambda,
                           is_photo_ ? kPhotoMasking : kArtworkMasking};

  double searched = survey_.visible_pixels;
  for (const Flat& flat : survey_.flats) searched -= flat.pixels;
  const int passes = effort == Effort::best ? kBestPasses : searched <= kCheapPixels ? 2 : 1;
  Pulls pulls;
  for (int pass = 0; pass < passes; ++pass) {
    if (format_ == Format::gif) {
      Strings strings = choose_strings(image_, plan, nullptr, job_, trial.indices.data());
      pulls = strings.pulls;
      trial.strings = std::move(strings.lengths);
    } else {
      pulls = choose_indices(image_, plan, effort == Effort::best ? kBestSearch : kNormalSearch,
                             job_, trial.indices.data());
    }
    trial.palette = refitted(trial.palette, fixed, pulls);
  }
  finish(trial, fixed, pulls);
  return trial;
}

// Drops the unused entries, signs the rest, and puts them in the order that exact() would.
void Trials::finish(Trial& trial, const Colors& fixed, const Pulls& pulls) const {
  std::array<bool, kMaxColors> is_used{};
  for (const std::uint8_t index : trial.indices) is_used[index] = true;
  Colors used;
  std::vector<int> entry_of, movable;
  for (int i = 0; i < count_of(trial.palette); ++i) {
    if (!is_used[i]) continue;
    if (!contains(fixed, trial.palette[i])) movable.push_back(count_of(used));
    used.push_back(trial.palette[i]);
    entry_of.push_back(i);
  }
  std::stable_sort(movable.begin(), movable.end(), [&](int a, int b) {
    return pulls[entry_of[a]].pixels < pulls[entry_of[b]].pixels;
  });
  sign(used, movable, grade_);

  Colors ordered = used;
  std::sort(ordered.begin(), ordered.end());
  const Colors kept = pack(request_.keep);
  erase_where(ordered, [&](Rgba color) { return contains(kept, color); });
  ordered.insert(ordered.begin(), kept.begin(), kept.end());
  std::array<std::uint8_t, kMaxColors> renumbered{};
  for (int i = 0; i < count_of(used); ++i)
    renumbered[entry_of[i]] = static_cast<std::uint8_t>(
        std::find(ordered.begin(), ordered.end(), used[i]) - ordered.begin());
  for (std::uint8_t& index : trial.indices) index = renumbered[index];
  trial.palette = ordered;
}

Trial Trials::exact() {
  assert(fits());
  Trial trial;
  trial.palette = palette_of(request_.colors);
  trial.indices.resize(static_cast<std::size_t>(image_.size()));
  map_image(
      {image_, trial.palette, WorkingSpace(Space::rgb, true), options_, job_, trial.indices.data()},
      Dither::none);
  trial.lossless = true;
  trial.score = 100;
  return trial;
}

}  // namespace fewhue
