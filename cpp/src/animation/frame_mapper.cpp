#include "animation/frame_mapper.hpp"

#include <utility>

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
  const Colors palette = pack(options_.palette);
  screen_.read(image, contains(palette, kClear), job);
  screen_.find_stale(count_of(palette), job);
  job.begin_stage(1);
  Rect rect = screen_.has_clear() ? screen_.erase_vanishing() : Rect{};
  if (screen_.has_stale()) {
    const Rect stale = screen_.stale_bounds();
    const Orders orders = screen_.orders(stale, palette, options_.dither, false, job);
    std::vector<std::uint8_t> indices(orders.entries.begin(), orders.entries.end());
    if (screen_.is_searched()) {
      Colors fixed = pack(options_.keep);
      for (const Rgba color : screen_.stale_backgrounds()) fixed.push_back(color);
      const double diffusion = options_.dither == Dither::none ? 0 : 1;
      const SearchPlan plan = {
          palette,       fixed,     screen_.trade().lambda(pass_.palette_error.value_or(0)),
          kPhotoMasking, diffusion, orders.entries.data()};
      choose_indices(Image(screen_.source_view(stale), job), plan, kNormalSearch, job,
                     indices.data());
    }
    rect.include(screen_.show(stale, palette, indices.data()));
  }
  if (pass_.on_frame) pass_.on_frame(screen_, job);
  if (screen_.frames_read() == 1) rect = screen_.whole();
  if (rect.empty()) rect = {0, 0, 1, 1};
  return {rect.left, rect.top, rect.width(), rect.height(), screen_.picture(rect, palette)};
}

}  // namespace fewhue
