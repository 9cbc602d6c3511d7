#include "animation/frame_mapper.hpp"

#include "base/util.hpp"
#include "map/alpha.hpp"

namespace fewhue {

FrameMapper::FrameMapper(FrameMapper&&) noexcept = default;
FrameMapper& FrameMapper::operator=(FrameMapper&&) noexcept = default;
FrameMapper::~FrameMapper() = default;

Patch FrameMapper::add(const ImageView& frame) {
  auto& [options, screen] = *state_;
  Job job(options);
  job.begin_stage(0.3);
  Image image(frame, job);
  fit_frame_to_palette(image, options.palette, job);
  const Colors palette = pack(options.palette);
  screen.read(image, contains(palette, kClear), job);
  screen.find_stale(static_cast<int>(palette.size()), job);
  job.begin_stage(1);
  Rect rect = screen.has_clear() ? screen.erase_vanishing() : Rect{};
  rect.include(screen.paint(palette, options.dither, job));
  if (screen.frames_read() == 1) rect = screen.whole();
  if (rect.empty()) rect = {0, 0, 1, 1};
  return {rect.left, rect.top, rect.width(), rect.height(), screen.picture(rect, palette)};
}

Palette FrameMapper::palette() const { return state_->options.palette; }

}  // namespace fewhue
