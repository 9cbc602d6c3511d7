#include "palette/design.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "base/util.hpp"
#include "palette/entries.hpp"

namespace fewhue {
namespace {

// Steps of k-means that make up for what a constraint on the entries cost.
constexpr int kGridRefits = 6;
constexpr int kAlphaRefits = 1;

// From this many colours on, one entry for a few faint pixels costs the others little.
constexpr int kEntryToSpareFrom = 16;

// A mark gets its entry only if at least two others are then left for the picture.
constexpr int kLeastRoomForMark = 3;

// PNG can omit the alpha of the opaque entries at the end.
void order_by_alpha(Colors& palette, std::size_t kept) {
  const auto rank = [](Rgba color) { return color == kClear ? 0 : is_opaque(color) ? 2 : 1; };
  std::stable_sort(palette.begin() + static_cast<std::ptrdiff_t>(kept), palette.end(),
                   [&](Rgba a, Rgba b) { return rank(a) < rank(b); });
}

// The caller's start, cut or filled to `room` entries; empty if there is none.
Colors fitted_start(const Request& request, const WorkingSpace& space, const EntryEditor& editor,
                    int room) {
  Colors start = request.start;
  erase_where(start, [](Rgba color) { return color == kClear; });
  if (start.empty()) return start;
  for (Rgba& color : start) color |= space.translucent() ? 0 : kOpaqueBits;
  editor.tidy(start);
  start.resize(std::min(count_of(start), room));
  // Without polish, an entry that wins nothing would stay stranded.
  if (!request.method.policy.polish) editor.drop_unused(start);
  editor.top_up(start, room, {}, request.seed);
  return start;
}

int row_length(const Survey& survey, const Colors& sample) {
  const bool whole_image = survey.width > 0 && count_of(sample) == survey.visible_pixels;
  return whole_image ? static_cast<int>(survey.width)
                     : static_cast<int>(std::ceil(std::sqrt(count_of(sample))));
}

// Wins back what the grid or the opaque entries cost, and fills the palette to `room`.
void polish(Colors& entries, const Survey& survey, const Request& request,
            const EntryEditor& editor, int room) {
  const Colors& witnesses = survey.distinct.colors();
  const bool made_opaque = survey.alpha.translucent && survey.alpha.opaque;
  const int refits = request.grid.is_coarse() ? kGridRefits : made_opaque ? kAlphaRefits : 0;
  for (int step = 0; step < refits; ++step) {
    editor.top_up(entries, room, witnesses, request.seed + step);
    editor.refit(entries);
  }
  editor.top_up(entries, room, witnesses, request.seed);
}

// Runs the method for `room` entries besides `fixed`.
DesignedPalette run_method(const Survey& survey, const Request& request, const Colors& sample,
                           Colors fixed, int room, Job& job) {
  assert(!sample.empty() && room >= 1 && room + count_of(fixed) <= kMaxColors);
  const WorkingSpace space(request.space, survey.alpha.translucent);
  if (!space.translucent()) erase_where(fixed, [](Rgba color) { return !is_opaque(color); });
  const EntryEditor editor(sample, space, fixed, request.grid);

  // 1. The method proposes centres.
  const Colors start = fitted_start(request, space, editor, room);
  const Proposal proposal =
      request.method.design({sample, row_length(survey, sample), space, room, start,
                             request.settings, request.seed, job, fixed, &survey, request.history});

  // Looking for entries that win no pixel can cost as much as a mapping, which may find the same.
  const bool mapping_finds_unused = request.maps_plainly && survey.width > 0 && start.empty() &&
                                    space.is_rgb() && !space.translucent() && request.keep.empty();
  const auto entries_of = [&](std::vector<Vec4> centres) {
    assert(!centres.empty() && count_of(centres) <= room);
    // 2. They become entries: opaque where opaque pixels need it, on the grid, and distinct.
    if (space.translucent() && survey.alpha.opaque) editor.make_opaque(centres);
    Colors entries;
    for (const Vec4& centre : centres) entries.push_back(space.color_at(centre));
    editor.tidy(entries);

    // 3. They are polished, or else only rid of those that win no pixel.
    if (request.method.policy.polish) {
      polish(entries, survey, request, editor, room);
    } else if (!mapping_finds_unused) {
      editor.drop_unused(entries);
      // Learning may have stranded entries of the start, which are replaced as they were before it.
      if (count_of(entries) < count_of(start)) {
        editor.top_up(entries, room, {}, request.seed);
        editor.drop_unused(entries);
      }
    }
    return entries;
  };
  DesignedPalette designed = {entries_of(proposal.centres), false, proposal.iterations,
                              proposal.converged};
  for (const auto& stage : proposal.stages) designed.stages.push_back(entries_of(stage));
  // What a method does after its last iteration counts toward that.
  if (!designed.stages.empty()) designed.stages.back() = designed.palette;
  return designed;
}

// The pixels that `served` does not already show exactly; never empty.
Colors sample_besides(Colors served, const Survey& survey) {
  erase_where(served, [](Rgba color) { return color == kClear; });
  Colors sample = survey.sample(served);
  // What is left may be too rare for the sample to have met it.
  if (sample.empty()) sample = survey.distinct.colors();
  erase_where(sample, [](Rgba color) { return color == kClear; });
  if (sample.empty()) sample = {kOpaqueBits};  // another thread is rewriting the image
  return sample;
}

DesignedPalette design_in_any_order(const Survey& survey, const Request& request, int colors,
                                    Job& job) {
  Colors palette = pack(request.keep);
  if (!survey.distinct.overflowed()) {
    Colors own = survey.distinct.colors();
    std::sort(own.begin(), own.end());
    const WorkingSpace space(request.space, false);
    EntryEditor(own, space, palette, request.grid).tidy(own);
    if (count_of(palette) + count_of(own) <= colors) {
      append(palette, own);
      const bool needs_dither = !request.grid.keeps_apart(survey.distinct.colors());
      return {palette, !request.grid.is_coarse(), 0, true, {}, needs_dither};
    }
  }
  if (colors > 1 && !request.keep_may_fill && colors < fewest_colors(survey, request)) {
    reject(
        "keep leaves no room for the clear and opaque entries that this image needs: raise colors "
        "to " +
        std::to_string(fewest_colors(survey, request)) + " or keep fewer");
  }
  if (survey.alpha.clear && colors > std::max(count_of(palette), 1) && !contains(palette, kClear))
    palette.push_back(kClear);

  const Colors flats =
      count_of(palette) < colors
          ? flats_to_pin(survey.flats, survey.visible_pixels, colors - count_of(palette))
          : Colors{};
  for (const Rgba flat : flats) {
    if (!contains(palette, request.grid.snap(flat))) palette.push_back(request.grid.snap(flat));
  }
  for (const Rgba mark : survey.marks) {
    const bool has_room = colors - count_of(palette) >= kLeastRoomForMark;
    if (has_room && !contains(palette, mark)) palette.push_back(mark);
  }
  const int room = colors - count_of(palette);
  if (room == 0) return {palette, false, 0, true};

  const bool sees_all = survey.width > 0 && palette.empty();
  const Colors drawn = sees_all ? Colors{} : sample_besides(palette, survey);
  const Colors& sample = sees_all ? survey.whole_image() : drawn;
  DesignedPalette designed = run_method(survey, request, sample, palette, room, job);
  const auto complete = [&](Colors& entries) {
    erase_where(entries, [&](Rgba color) { return contains(palette, color); });
    entries.insert(entries.begin(), palette.begin(), palette.end());
  };
  complete(designed.palette);
  for (Colors& stage : designed.stages) complete(stage);
  return designed;
}

}  // namespace

DesignedPalette design(const Survey& survey, const Request& request, int colors, Job& job) {
  assert(colors >= 1 && colors <= kMaxColors && count_of(request.keep) <= colors);
  if (survey.importance.given() && !request.method.policy.importance) {
    reject("method '" + request.method.info.name +
           "' takes no importance map: use importance-som, or give weights");
  }
  DesignedPalette designed = design_in_any_order(survey, request, colors, job);
  // With an opaque palette, remap() cuts faint pixels to clear, for which it must add an entry.
  const bool can_spare =
      colors > fewest_colors(survey, request) && (request.for_remap || colors >= kEntryToSpareFrom);
  if (survey.faint && can_spare &&
      std::all_of(designed.palette.begin(), designed.palette.end(), is_opaque)) {
    Request with_faint = request;
    with_faint.keep.push_back(unpack(request.grid.snap(*survey.faint)));
    designed = design_in_any_order(survey, with_faint, colors, job);
  }
  if (designed.palette.empty()) designed.palette = {kClear};
  order_by_alpha(designed.palette, request.keep.size());
  for (Colors& stage : designed.stages) order_by_alpha(stage, request.keep.size());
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
  assert(request.keep.size() <= palette.size());
  Palette result = unpack(palette);
  std::copy(request.keep.begin(), request.keep.end(), result.begin());
  return result;
}

}  // namespace fewhue
