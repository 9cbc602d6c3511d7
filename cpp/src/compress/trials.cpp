#include "compress/trials.hpp"

#include <algorithm>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/mend.hpp"
#include "compress/refit.hpp"
#include "compress/row_search.hpp"
#include "compress/string_search.hpp"
#include "map/remap.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// The palette may leave this share of lambda as squared error. With less, an icon's file is mostly
// palette and literals; with more, smooth areas turn to bands.
constexpr double kPaletteShare = 0.22;
// That is for so many detailed pixels. More of them repay more entries, and have wider bands.
constexpr double kSharePixels = 120'000, kShareLevelsPerDoubling = 0.4;

// Edges and text gain little from diffusion, and the gradients among them show bands with less.
constexpr double kArtworkDiffusion = 0.7;

// Each pass moves the entries to where the search wants them. A second gains about 3%.
constexpr int kBestPasses = 4;
// With no more pixels to search, a second pass takes next to no time. It gains a drawing nothing.
constexpr double kCheapPixels = 150'000;

constexpr int kMostMarkings = 4;
// Entries that are left spare for blots are lost to the rest of the picture, and each try at their
// number is a whole search. At most one in kMostSpareShare is.
constexpr int kFirstSpare = 8, kSpareGrowth = 4, kMostSpareShare = 8;

}  // namespace

Trials::Trials(const Image& image, const Survey& survey, Kind kind, const Request& request,
               Format format, const Mark& mark, Job& job)
    : image_(image),
      survey_(survey),
      kind_(kind),
      request_(request),
      format_(format),
      mark_(mark),
      job_(job),
      palettes_(survey, request),
      fixed_(pack(request.keep)) {
  append(fixed_, protected_colors(survey));
}

Pulls Trials::search(PaletteTrial& trial, const SearchPlan& plan, Effort effort) {
  std::uint8_t* const indices = trial.picture.indices.data();
  if (format_ == Format::png) {
    return choose_indices(image_, plan, effort == Effort::best ? kBestSearch : kNormalSearch, job_,
                          indices);
  }
  Strings strings = choose_strings(image_, plan, nullptr, job_, indices);
  trial.strings = std::move(strings.lengths);
  return strings.pulls;
}

// Returns whether any pixel has changed. A GIF's strings are cut where they are mended, which costs
// under 1%.
bool Trials::mend_blots(PaletteTrial& trial, double limit) {
  Indexed& picture = trial.picture;
  const Image shown(picture.palette, picture.indices.data(), image_.width(), image_.height());
  bool changed = false;
  const Canvas canvas = {image_,
                         shown,
                         picture.palette,
                         request_.colors,
                         [](std::int64_t) { return true; },
                         [&](std::int64_t pixel, int entry) {
                           picture.indices[pixel] = static_cast<std::uint8_t>(entry);
                           changed = true;
                         }};
  trial.worst_blot = mend(canvas, limit, job_);
  return changed;
}

// Giving up entries after the search would shift the mean of every area that it dithered with them.
// So if mending runs out of entries, the palette is designed again with more to spare.
PaletteTrial Trials::at(const TrialSettings& settings) {
  const double levels = kShareLevelsPerDoubling * portable_log2(kSharePixels / detailed_pixels());
  const int suitable =
      palettes_.size_for(kPaletteShare * portable_exp2(settings.palette_level + levels), job_);
  const int most_spare =
      request_.colors - std::max(request_.colors - request_.colors / kMostSpareShare,
                                 fewest_colors(survey_, request_));
  for (;;) {
    const int colors = std::min(suitable, request_.colors - spare_);
    PaletteTrial trial = with_palette(palettes_.of_size(colors, job_), settings);
    if (trial.worst_blot <= settings.blots.hard || request_.colors - colors >= most_spare) {
      put_in_order(trial.picture, pack(request_.keep));
      return trial;
    }
    spare_ = std::min(std::max(kSpareGrowth * (request_.colors - colors), kFirstSpare), most_spare);
  }
}

PaletteTrial Trials::with_palette(const Colors& designed, const TrialSettings& settings) {
  PaletteTrial trial;
  Colors& palette = trial.picture.palette;
  palette = designed;
  trial.picture.indices.resize(static_cast<std::size_t>(image_.size()));
  Colors fixed = fixed_;
  erase_where(fixed, [&](Rgba color) { return !contains(palette, color); });
  const SearchPlan plan = {palette, fixed, portable_exp2(settings.level),
                           is_photo(kind_) ? kPhotoMasking : kArtworkMasking,
                           is_photo(kind_) ? 1 : kArtworkDiffusion};

  const int passes = settings.effort == Effort::best                        ? kBestPasses
                     : is_photo(kind_) && detailed_pixels() <= kCheapPixels ? 2
                                                                            : 1;
  for (int pass = 0; pass < passes; ++pass)
    palette = refitted(palette, fixed, search(trial, plan, settings.effort));

  // The mark moves entries, which can make a blot, and mending undoes the mark.
  for (int round = 0; round < kMostMarkings; ++round) {
    trial.is_marked = mark(trial.picture);
    if (!mend_blots(trial, settings.blots.soft)) return trial;
  }
  trial.is_marked = mark(trial.picture);
  return trial;
}

PaletteTrial Trials::plain() {
  PaletteTrial trial;
  const Colors& palette = palettes_.of_size(request_.colors, job_);
  trial.picture = {palette, Bytes(static_cast<std::size_t>(image_.size()))};
  map_image({image_, palette,
             WorkingSpace(request_.space, !std::all_of(palette.begin(), palette.end(), is_opaque)),
             Options{}, job_, trial.picture.indices.data(), /*fitted=*/true},
            Dither::floyd_steinberg);
  return trial;
}

bool Trials::mark(Indexed& picture) const {
  Colors& palette = picture.palette;
  const auto counts = count_indices(picture.indices.data(), image_.size(), count_of(palette));
  std::vector<int> entries;
  for (int i = 0; i < count_of(palette); ++i) {
    if (counts[i] > 0 && !contains(fixed_, palette[i])) entries.push_back(i);
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [&](int a, int b) { return counts[a] < counts[b]; });
  std::vector<Mover> movers;
  movers.reserve(entries.size());
  for (const int entry : entries) movers.push_back({palette[entry], counts[entry]});
  const std::optional<Colors> moved =
      marking_colors(sum_of(palette, counts), /*is_grey=*/false, movers, palette, mark_);
  for (int i = 0; moved && i < count_of(*moved); ++i) palette[entries[i]] = (*moved)[i];
  return moved.has_value();
}

}  // namespace fewhue
