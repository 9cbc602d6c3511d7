// What a player shows, and the rule for which pixels a new frame repaints.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "animation/backgrounds.hpp"
#include "animation/frame_scores.hpp"
#include "animation/trade.hpp"
#include "base/rect.hpp"
#include "image/image.hpp"
#include "image/space.hpp"

namespace fewhue {

// What each pixel of a rectangle may become, in packed rows. See SearchPlan and Underlay.
struct Orders {
  std::vector<std::int16_t> entries, stay_costs;
};

// For each frame call read(), find_stale(), perhaps wipe(), orders() and show(). Only read() visits
// the whole frame; the others keep to the bounds of what it found changed.
class Screen {
 public:
  Screen(const AnimationOptions& options, Space space, const Trade& trade);

  const Trade& trade() const { return trade_; }
  // For the search of this frame, with so many levels off lambda.
  Trade trade_for_search(double levels) const { return trade_.for_frame(is_drawing(), levels); }

  // Frames have one size. Without `allow_clear`, the caller has found
  // that no pixel is clear.
  void read(const Image& frame, bool allow_clear, Job& job);
  bool has_clear() const { return clear_pixels_ > 0; }

  // Finds the pixels that may need repainting. A frame that `exact_colors` colours can show exactly
  // gets no slack by default, and a flat background never gets any.
  void find_stale(int exact_colors, Job& job);
  // The background colours that stale pixels have, the largest background first.
  const Colors& stale_backgrounds() const { return stale_backgrounds_; }
  // The stale pixels within their bounds, with all others clear; there must be some.
  Image stale_image() const { return image_of(stale_, stale_bounds_); }
  Image source_image(const Rect& rect) const { return image_of(source_, rect); }
  Showing showing() const {
    return {source_at(whole()), shown_at(whole()), whole(), changed_, !has_clear() && !translucent_,
            is_drawing()};
  }
  // Rows are as wide as the screen.
  const Rgba* source_at(const Rect& rect) const { return &source_[offset_of(rect)]; }
  const Rgba* shown_at(const Rect& rect) const { return &shown_[offset_of(rect)]; }
  // Whether this frame's entries are the search's to choose.
  bool is_searched() const { return trade_.searches && !was_exact_; }
  const Rect& stale_bounds() const { return stale_bounds_; }
  bool has_stale() const { return !stale_bounds_.empty(); }

  // Clears the visible pixels that are clear in this frame, and returns their bounds.
  Rect erase_vanishing();
  // Clears a rectangle, as GIF's disposal does. Pixels in it that had no reason to change become
  // stale in the colour that they had, and those colours are returned, most frequent first.
  Colors wipe(const Rect& rect);

  // `rect` holds the stale pixels. Unless the frame is searched, they are mapped with `dither`.
  // Without `can_stay` there is no transparent index, and the palette holds all that is shown.
  Orders orders(const Rect& rect, const Colors& palette, Dither dither, bool can_stay, Job& job);
  // Paints the indices of `rect`; with `can_stay`, not the clear ones. Returns the bounds of what
  // has changed.
  Rect show(const Rect& rect, const Colors& palette, const std::uint8_t* indices, bool can_stay);
  // The same, unless the scores then find the frame wanting.
  std::optional<Rect> show_if_good(const Rect& rect, const Colors& palette,
                                   const std::uint8_t* indices, bool can_stay, FrameScores* scores,
                                   bool is_last_try, Job& job);

  // The colours of `rect`, if the frame has no slack, they are exactly 256 and opaque, and the
  // stale pixels need every one of them. Else none.
  Colors full_palette(const Rect& rect) const;
  // In place of show(): shows the frame itself in `rect`.
  void paint_exactly(const Rect& rect);

  // The index of each pixel of `rect` in `palette`, which must hold all that is shown.
  std::vector<std::uint8_t> picture(const Rect& rect, const Colors& palette) const;

  Rect whole() const { return {0, 0, width_, height_}; }
  std::int64_t frames_read() const { return frames_read_; }

 private:
  template <class Visit>
  void for_each_run(const Rect& rect, Visit visit) const;
  bool is_drawing() const { return flat_areas_.is_drawing(width_ * height_); }
  std::int64_t offset_of(const Rect& rect) const { return kPad + rect.top * width_ + rect.left; }
  Image image_of(const Colors& pixels, const Rect& rect) const;
  void order_mapped(const Rect& rect, const Colors& palette, Dither dither, bool can_stay,
                    Orders& orders, Job& job);
  bool can_be_exact(int colors) const;
  void forget_stale();
  void find_slack(std::int64_t at, std::int64_t y, int count, std::int32_t* out) const;

  const AnimationOptions& options_;
  const Space space_;
  const Trade trade_;
  std::int64_t width_ = 0, height_ = 0, frames_read_ = 0;
  std::int64_t clear_pixels_ = 0;
  bool translucent_ = false;  // whether any pixel so far was
  bool was_exact_ = true;     // whether the frame before could be shown exactly
  bool has_restored_ = false;
  int slack_ = 0;  // in the working space
  Rect unseen_;    // what has changed since find_stale() last ran
  Rect changed_;   // what had changed when it did
  Rect stale_bounds_;
  Backgrounds flat_areas_;
  Colors backgrounds_, stale_backgrounds_;

  // One for each pixel, with padding at both ends.
  Colors source_;  // the frame
  Colors judged_;  // the source as it was when the pixel was last stale
  Colors shown_;
  Colors stale_;                        // the colour wanted, or clear to leave the pixel alone
  std::vector<std::uint8_t> restored_;  // whether it is stale only because it was wiped
};

// The colours of some indices. If pixels lie `under` them, those show through the clear ones.
void paint_row(const Colors& palette, const std::uint8_t* indices, const Rgba* under,
               std::int64_t count, Rgba* out);

void check_frame_size(const ImageView& frame, std::int64_t frames_before, const Rect& first);

}  // namespace fewhue
