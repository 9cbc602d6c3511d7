// The work of GifEncoder, at any Trade.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>

#include "animation/frame_palettes.hpp"
#include "animation/pass.hpp"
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
  // What the frames before and after ask of one.
  struct Surroundings {
    const Colors& restored;  // the colours that wiped pixels need back
    Rect to_wipe;
    const Rgba* next;  // null after the last
  };

  void read(const ImageView& frame, Job& job);
  void write(Bytes& out, const GifFrame& frame) const;
  Bytes advance(int centiseconds, Job& job);
  Bytes encode_held(const Rgba* next, Job& job);
  std::optional<GifFrame> paint_all_256();
  std::optional<GifFrame> try_to_paint(const Surroundings& around, const Trade& trade,
                                       bool is_last_try, Job& job);

  const AnimationOptions options_;
  const Pass pass_;
  FramePalettes palettes_;
  Screen screen_;
  const Colors shared_;  // empty if each frame has its own palette
  Colors global_;        // the table in the file's header, once that is written
  Colors incoming_;      // the frame last read; the screen holds the one before
  std::int64_t width_ = 0, height_ = 0, frames_ = 0;
  std::optional<GifFrame> unwritten_;  // while later frames may add to its time
  bool changes_ = false;               // whether the frame last painted does anything
  Rect wiped_;                         // by the frame last written
  bool first_has_clear_ = false, finished_ = false;
  bool skipped_ = false;                // whether `incoming_` was too short to show
  int held_centiseconds_ = 0;           // of the screen's frame
  double milliseconds_ = 0;             // of all frames read
  std::int64_t centiseconds_used_ = 0;  // by all frames taken
};

}  // namespace fewhue
