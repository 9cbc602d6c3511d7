// The work of GifEncoder, at any Trade.
#pragma once

#include <fewhue/fewhue.hpp>

#include <functional>
#include <optional>

#include "animation/frame_palettes.hpp"
#include "animation/screen.hpp"
#include "formats/gif_format.hpp"

namespace fewhue {

// A frame is painted only when the next is known. That tells which pixels will stay for a while;
// and GIF can make a pixel clear again only by wiping the rectangle of the frame before.
class GifStream {
 public:
  GifStream(AnimationOptions options, const Pass& pass);

  Bytes add(const ImageView& frame, double milliseconds);
  Bytes finish();

 private:
  void read(const ImageView& frame, Job& job);
  Bytes advance(int centiseconds, Job& job);
  Bytes encode_held(const Rgba* next, Job& job);
  std::optional<GifFrame> paint_all_256();
  GifFrame paint(const Colors& restored, const Rect& to_wipe, const Rgba* next, Job& job);

  const AnimationOptions options_;
  const Pass pass_;
  FramePalettes palettes_;
  Screen screen_;
  const Colors shared_;  // empty if each frame has its own palette
  Colors global_;        // the table in the file's header, once that is written
  Colors incoming_;      // the frame last read; the screen holds the one before
  std::int64_t width_ = 0, height_ = 0, frames_ = 0;
  Rect wiped_;  // by the frame last written
  bool first_has_clear_ = false, finished_ = false;
  bool skipped_ = false;                // whether `incoming_` was too short to show
  int held_centiseconds_ = 0;           // of the screen's frame
  double milliseconds_ = 0;             // of all frames read
  std::int64_t centiseconds_used_ = 0;  // by all frames taken
};

}  // namespace fewhue
