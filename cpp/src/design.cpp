#include "design.hpp"

#include <algorithm>
#include <cmath>

#include "entries.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

// Steps of k-means that make up for what a constraint on the entries cost.
constexpr int kGridRefits = 6;
constexpr int kAlphaRefits = 1;

void append(Colors& to, const Colors& more) { to.insert(to.end(), more.begin(), more.end()); }

// PNG can omit the alpha of the opaque entries at the end.
void order_by_alpha(Colors& palette, std::size_t kept) {
  const auto rank = [](Rgba color) { return color == kClear ? 0 : is_opaque(color) ? 2 : 1; };
  std::stable_sort(palette.begin() + static_cast<std::ptrdiff_t>(kept), palette.end(),
                   [&](Rgba a, Rgba b) { return rank(a) < rank(b); });
}

// Runs the method for `room` entries besides `fixed`.
Designed run_method(const Survey& survey, const Request& request, const Colors& sample,
                    Colors fixed, int room, Job& job) {
  const WorkingSpace space(request.space, survey.alpha.translucent);
  if (!space.translucent()) erase_where(fixed, [](Rgba color) { return !is_opaque(color); });
  const EntryEditor editor(sample, space, fixed, request.grid);
  const Colors& witnesses = survey.distinct.colors();

  Colors start = request.start;
  erase_where(start, [](Rgba color) { return color == kClear; });
  if (!start.empty()) {
    for (Rgba& color : start) color |= space.translucent() ? 0 : kOpaqueBits;
    editor.tidy(start);
    start.resize(std::min(count_of(start), room));
    // A published method would leave an entry that wins nothing stranded.
    if (request.is_published()) editor.drop_unused(start);
    editor.top_up(start, room, {}, request.seed);
  }

  const int width = survey.width > 0 && count_of(sample) == survey.visible_pixels
                        ? static_cast<int>(survey.width)
                        : static_cast<int>(std::ceil(std::sqrt(count_of(sample))));
  Design result = request.method.design(
      {sample, width, space, room, start, request.settings, request.seed, job, fixed, survey});
  if (space.translucent() && survey.alpha.opaque) editor.make_opaque(result.centres);

  Colors entries;
  for (const Vec4& centre : result.centres) entries.push_back(space.color_at(centre));
  editor.tidy(entries);
  const bool refine = !request.is_published() || request.grid.is_coarse();
  const int refits = request.grid.is_coarse()                               ? kGridRefits
                     : refine && space.translucent() && survey.alpha.opaque ? kAlphaRefits
                                                                            : 0;
  for (int step = 0; step < refits; ++step) {
    editor.top_up(entries, room, witnesses, request.seed + step);
    editor.refit(entries);
  }
  if (request.is_published()) editor.drop_unused(entries);
  // Learning may have stranded entries of the start, which are replaced as they were before it.
  if (!refine && count_of(entries) < count_of(start)) {
    editor.top_up(entries, room, {}, request.seed);
    editor.drop_unused(entries);
  }
  if (refine) editor.top_up(entries, room, witnesses, request.seed);
  return {entries, false, result.iterations, result.converged};
}

Designed design_in_any_order(const Survey& survey, const Request& request, int colors, Job& job) {
  Colors palette = pack(request.keep);
  if (!survey.distinct.overflowed()) {
    Colors own = survey.distinct.colors();
    std::sort(own.begin(), own.end());
    const WorkingSpace space(request.space, false);
    EntryEditor(own, space, palette, request.grid).tidy(own);
    if (count_of(palette) + count_of(own) <= colors) {
      append(palette, own);
      return {palette, !request.grid.is_coarse(), 0, true};
    }
  }
  if (colors > 1 && colors < fewest_colors(survey, request)) {
    reject(
        "keep leaves no room for the clear and opaque entries that this image needs: raise colors "
        "to " +
        std::to_string(fewest_colors(survey, request)) + " or keep fewer");
  }
  if (survey.alpha.clear && colors > 1 && !contains(palette, kClear)) palette.push_back(kClear);

  const Colors flats =
      count_of(palette) < colors
          ? flats_to_pin(survey.flats, survey.visible_pixels, colors - count_of(palette))
          : Colors{};
  for (const Rgba flat : flats) {
    if (!contains(palette, request.grid.snap(flat))) palette.push_back(request.grid.snap(flat));
  }
  const int room = colors - count_of(palette);
  if (room == 0) return {palette, false, 0, true};

  Colors served = palette;
  erase_where(served, [](Rgba color) { return color == kClear; });
  Colors sample = survey.sample(served);
  // What is left may be too rare for the sample to have met it.
  if (sample.empty()) sample = survey.distinct.colors();
  erase_where(sample, [](Rgba color) { return color == kClear; });
  if (sample.empty()) sample = {kOpaqueBits};  // another thread is rewriting the image

  Designed designed = run_method(survey, request, sample, palette, room, job);
  erase_where(designed.palette, [&](Rgba color) { return contains(palette, color); });
  designed.palette.insert(designed.palette.begin(), palette.begin(), palette.end());
  return designed;
}

}  // namespace

Designed design(const Survey& survey, const Request& request, int colors, Job& job) {
  Designed designed = design_in_any_order(survey, request, colors, job);
  if (designed.palette.empty()) designed.palette = {kClear};
  order_by_alpha(designed.palette, request.keep.size());
  return designed;
}

int fewest_colors(const Survey& survey, const Request& request) {
  const Colors keep = pack(request.keep);
  const bool needs_clear = survey.alpha.clear && !contains(keep, kClear);
  const bool keeps_visible = any_of(keep, [](Rgba color) { return color != kClear; });
  const bool needs_visible =
      survey.alpha.opaque ? !any_of(keep, is_opaque) : survey.alpha.translucent && !keeps_visible;
  return std::max(count_of(keep) + (needs_clear ? 1 : 0) + (needs_visible ? 1 : 0), 1);
}

Palette public_palette(const Colors& palette, const Request& request) {
  Palette result = unpack(palette);
  std::copy(request.keep.begin(), request.keep.end(), result.begin());
  return result;
}

}  // namespace fewhue
