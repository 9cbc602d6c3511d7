#include "animation/frame_mending.hpp"

#include "compress/mend.hpp"
#include "compress/search_plan.hpp"

namespace fewhue {

bool mend_frame(const Screen& screen, const Painting& painting, const Pass& pass,
                double palette_error, Job& job) {
  const std::int64_t width = painting.rect.width(), height = painting.rect.height(),
                     stride = screen.whole().width();
  Colors preview(static_cast<std::size_t>(width * height));
  const Rgba* const palette = painting.palette.data();
  for (std::int64_t y = 0; y < height; ++y) {
    const Rgba* under = screen.shown_at(painting.rect) + y * stride;
    const std::uint8_t* indices = painting.indices + y * width;
    Rgba* row = &preview[y * width];
    for (std::int64_t x = 0; x < width; ++x) row[x] = palette[indices[x]];
    if (!painting.can_stay) continue;
    for (std::int64_t x = 0; x < width; ++x) row[x] = row[x] == kClear ? under[x] : row[x];
  }
  const Image original(screen.source_at(painting.rect), width, height, stride),
      shown(preview.data(), width, height, width);
  // A frame is seen only briefly, so the hard limit will do.
  const double limit =
      blot_limits_at(pass.aim.value_or(frame_score_at(screen.trade().level)),
                     usual_blot(palette_error, static_cast<double>(preview.size())))
          .hard;
  const Canvas canvas = {
      original,
      shown,
      painting.palette,
      painting.most_colors,
      [&](std::int64_t pixel) { return painting.orders.entries[pixel] == kFreePixel; },
      [&](std::int64_t pixel, int entry) {
        painting.indices[pixel] = static_cast<std::uint8_t>(entry);
        preview[pixel] = painting.palette[entry];
      }};
  return mend(canvas, limit, job) == 0;
}

}  // namespace fewhue
