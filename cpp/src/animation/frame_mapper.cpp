#include "animation/frame_mapper.hpp"

#include <utility>

#include "animation/frame_mending.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/row_search.hpp"
#include "map/alpha.hpp"
#include "map/mapping.hpp"

namespace fewhue {

PatchStream::PatchStream(AnimationOptions options, Space space, Pass pass)
    : options_(std::move(options)),
      pass_(std::move(pass)),
      screen_(options_, space,
              Trade(options_, space, pass_.tuning, pass_.palette_error.has_value())) {
  check_palette_size(options_.palette);
}

Patch PatchStream::add(const ImageView& frame) {
  Job job(options_);
  job.begin_stage(0.3);
  Image image(frame, job);
  check_frame_size(frame, screen_.frames_read(), screen_.whole());
  fit_frame_to_palette(image, options_.palette, job);
  Colors palette = pack(options_.palette);
  screen_.read(image, contains(palette, kClear), job);
  screen_.find_stale(count_of(palette), job);
  job.begin_stage(1);
  Rect rect = screen_.has_clear() ? screen_.erase_vanishing() : Rect{};
  if (screen_.has_stale()) {
    paint_until_good([&](double levels, bool is_last) {
      const std::optional<Rect> painted = try_to_paint(palette, levels, is_last, job);
      rect.include(painted.value_or(Rect{}));
      return painted.has_value();
    });
  }
  while (options_.palette.size() < palette.size())
    options_.palette.push_back(unpack(palette[options_.palette.size()]));
  if (pass_.scores != nullptr) pass_.scores->add(screen_.showing(), job);
  if (screen_.frames_read() == 1) rect = screen_.whole();
  changes_ = !rect.empty();
  if (rect.empty()) rect = {0, 0, 1, 1};
  return {rect.left, rect.top, rect.width(), rect.height(), screen_.picture(rect, palette)};
}

// Returns the bounds of what has changed, or nothing if the frame's score is too low.
std::optional<Rect> PatchStream::try_to_paint(Colors& palette, double levels, bool is_last_try,
                                              Job& job) {
  const Rect stale = screen_.stale_bounds();
  const Orders orders = screen_.orders(stale, palette, options_.dither, false, job);
  std::vector<std::uint8_t> indices(orders.entries.begin(), orders.entries.end());
  if (screen_.is_searched()) {
    Colors fixed = pack(options_.keep);
    append(fixed, screen_.stale_backgrounds());
    const Trade trade = screen_.trade_for_search(levels);
    const SearchPlan plan = {
        palette,       fixed,           trade.lambda(pass_.palette_error.value_or(0)),
        trade.masking, trade.diffusion, orders.entries.data()};
    choose_indices(screen_.source_image(stale), plan, kNormalSearch, job, indices.data());
    // A given palette may be far from the picture, and then its dither is all that it has.
    const Painting painting = {
        stale, orders, palette, pass_.most_colors, indices.data(), /*can_stay=*/false};
    const bool is_clean =
        !pass_.palette_error || mend_frame(screen_, painting, pass_, *pass_.palette_error, job);
    if (!is_clean && pass_.scores != nullptr) pass_.scores->spoil();
  }
  return screen_.show_if_good(stale, palette, indices.data(), false, pass_.scores, is_last_try,
                              job);
}

}  // namespace fewhue
