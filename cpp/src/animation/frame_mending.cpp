#include "animation/frame_mending.hpp"

#include "compress/mend.hpp"
#include "compress/search_plan.hpp"

namespace fewhue {

bool mend_frame(const Screen& screen, const Painting& painting, const Pass& pass,
                double palette_error, Job& job) {
  const std::int64_t width = painting.rect.width(), height = painting.rect.height(),
                     stride = screen.whole().width();
  Colors preview(static_cast<std::size_t>(width * height));
  for (std::int64_t y = 0; y < height; ++y) {
    paint_row(painting.palette, painting.indices + y * width,
              painting.can_stay ? screen.shown_at(painting.rect) + y * stride : nullptr, width,
              &preview[y * width]);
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
