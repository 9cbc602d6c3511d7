// What a player shows, and the rule for which pixels a new frame repaints.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <vector>

#include "animation/backgrounds.hpp"
#include "base/rect.hpp"
#include "image/image.hpp"
#include "image/space.hpp"

namespace fewhue {

// For each frame call read(), find_stale(), perhaps wipe(), and paint(). Only read() visits the
// whole frame; the others keep to the bounds of what it found changed.
class Screen {
 public:
  Screen(const AnimationOptions& options, Space space);

  // Checks the frame's size against the first one's. Without `allow_clear`, the caller has found
  // that no pixel is clear.
  void read(const Image& frame, bool allow_clear, Job& job);
  bool has_clear() const { return clear_pixels_ > 0; }

  // Finds the pixels that may need repainting. A frame that `exact_colors` colours can show exactly
  // gets no slack by default, and a flat background never gets any.
  void find_stale(int exact_colors, Job& job);
  // The background colours that stale pixels have, the largest background first.
  const Colors& stale_backgrounds() const { return stale_backgrounds_; }
  // The stale pixels within their bounds, with all others clear; there must be some.
  ImageView stale_view() const { return view_of(stale_); }
  const Rect& stale_bounds() const { return stale_bounds_; }
  bool has_stale() const { return !stale_bounds_.empty(); }

  // The bounds of the visible pixels that are clear in this frame.
  Rect vanishing() const;
  // Clears those pixels, and returns their bounds.
  Rect erase_vanishing();
  // Clears a rectangle, as GIF's disposal does. Pixels in it that had no reason to change become
  // stale in the colour that they had, and those colours are returned, most frequent first.
  Colors wipe(const Rect& rect);

  // Maps the stale pixels and repaints those that gain by it. Returns their bounds.
  Rect paint(const Colors& palette, Dither dither, Job& job);

  // The colours of `rect`, if the frame has no slack, they are exactly 256 and opaque, and the
  // stale pixels need every one of them. Else none.
  Colors full_palette(const Rect& rect) const;
  // In place of paint(): shows the frame itself in `rect`.
  void paint_exactly(const Rect& rect);

  // After paint(): the index of each repainted pixel of `rect`, and `unchanged` for the others.
  std::vector<std::uint8_t> changes(const Rect& rect, std::uint8_t unchanged) const;
  // The index of each pixel of `rect` in `palette`, which must hold all that is shown.
  std::vector<std::uint8_t> picture(const Rect& rect, const Colors& palette) const;

  Rect whole() const { return {0, 0, width_, height_}; }
  std::int64_t frames_read() const { return frames_read_; }

 private:
  template <class Visit>
  void for_each_run(const Rect& rect, Visit visit) const;
  std::int64_t stale_offset(std::int64_t x, std::int64_t y) const {
    return (y - stale_bounds_.top) * stale_bounds_.width() + x - stale_bounds_.left;
  }
  ImageView view_of(const Colors& pixels) const;
  bool can_be_exact(int colors) const;
  void forget_stale();
  void find_slack(std::int64_t at, std::int64_t y, int count, std::int32_t* out) const;

  const AnimationOptions& options_;
  const Space space_;
  std::int64_t width_ = 0, height_ = 0, frames_read_ = 0;
  std::int64_t clear_pixels_ = 0;
  bool translucent_ = false;  // whether any pixel so far was
  bool was_exact_ = true;     // whether the frame before could be shown exactly
  int slack_ = 0;             // in the working space
  Rect unseen_;               // what has changed since find_stale() last ran
  Rect changed_;              // what had changed when it did
  Rect stale_bounds_;
  Backgrounds flat_areas_;
  Colors backgrounds_, stale_backgrounds_;

  // One for each pixel, with padding at both ends.
  Colors source_;  // the frame
  Colors judged_;  // the source as it was when the pixel was last stale
  Colors shown_;
  Colors stale_;  // the colour wanted, or clear to leave the pixel alone
  std::vector<std::uint8_t> repainted_;
  std::vector<std::uint8_t> indices_;  // within the stale bounds
};

}  // namespace fewhue
