#include "animation/gif_stream.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "animation/frame_mending.hpp"
#include "animation/stress.hpp"
#include "base/util.hpp"
#include "compress/look.hpp"
#include "compress/refit.hpp"
#include "compress/string_search.hpp"
#include "map/alpha.hpp"
#include "map/mapping.hpp"

namespace fewhue {
namespace {

constexpr int kMostLoops = 65535;
constexpr int kShortestDelay = 2;             // centiseconds; players replace less by 10
constexpr double kUnstatedDuration = 100;     // what players make of a duration of 0
constexpr double kLongestDuration = 655'000;  // milliseconds; a delay has 16 bits
// See SearchPlan. Frames gain from more diffusion than stills; Butteraugli limits it.
constexpr double kDiffusion = 1.05;

// The caller's palette with its alpha cut, as the frames' is, and a clear entry if there is room.
Colors shared_palette(Palette palette) {
  if (palette.empty()) return {};
  check_palette_size(palette);
  for (Color& color : palette) color.a = color.a < kAlphaCut ? 0 : 255;
  ensure_clear_entry(palette);
  return pack(palette);
}

// The bounds of the screen's visible pixels that are clear in the next frame.
Rect vanishing(const Screen& screen, const Rgba* next) {
  const Rect whole = screen.whole();
  const Rgba* now = screen.source_at(whole);
  Rect bounds;
  for (std::int64_t y = 0; y < whole.bottom; ++y, now += whole.right, next += whole.right) {
    if (std::count(next, next + whole.right, kClear) == 0) continue;
    bounds.include_marked(0, y, static_cast<int>(whole.right),
                          [&](int x) { return next[x] == kClear && now[x] != kClear; });
  }
  return bounds;
}

// The entries that some pixel has without a choice, and those that were fixed before.
Colors with_ordered_entries(Colors fixed, const GifFrame& frame, const Orders& orders) {
  std::array<bool, 2 * kMaxColors> ordered{};  // Free pixels go to the second half.
  for (std::size_t i = 0; i < frame.indices.size(); ++i)
    ordered[frame.indices[i] + (orders.entries[i] == kFreePixel ? kMaxColors : 0)] = true;
  for (int i = 0; i < count_of(frame.palette); ++i) {
    if (ordered[i]) fixed.push_back(frame.palette[i]);
  }
  return fixed;
}

}  // namespace

GifStream::GifStream(AnimationOptions options, const Pass& pass)
    : options_(std::move(options)),
      pass_(pass),
      palettes_(options_),
      screen_(options_, palettes_.space(),
              Trade(options_, palettes_.space(), pass.tuning, options_.palette.empty())),
      shared_(shared_palette(options_.palette)) {
  if (options_.loop && (*options_.loop < 0 || *options_.loop > kMostLoops))
    reject("loop must be from 0 to 65535, not " + std::to_string(*options_.loop));
}

// A frame that needs every index for a colour has none for "unchanged", so it fills its rectangle.
std::optional<GifFrame> GifStream::paint_all_256() {
  if (!shared_.empty() || !palettes_.allows_full()) return std::nullopt;
  GifFrame frame;
  frame.rect = global_.empty() ? screen_.whole() : screen_.stale_bounds();
  frame.palette = screen_.full_palette(frame.rect);
  if (frame.palette.empty()) return std::nullopt;
  // Sorted, so that frames can share a table; downward, as Pillow misreads a rising grey ramp.
  std::sort(frame.palette.begin(), frame.palette.end(), std::greater<>());
  screen_.paint_exactly(frame.rect);
  frame.indices = screen_.picture(frame.rect, frame.palette);
  return frame;
}

// Nothing if the frame's score is too low.
std::optional<GifFrame> GifStream::try_to_paint(const Surroundings& around, const Trade& trade,
                                                bool is_last_try, Job& job) {
  // 1. The palette, and what each pixel may become.
  job.begin_stage(0.6);
  DesignedPalette designed = {shared_.empty() ? Colors{kClear} : shared_};
  if (shared_.empty() && screen_.has_stale())
    designed = palettes_.next(screen_, around.restored, trade, job);
  GifFrame frame;
  frame.palette = designed.palette;
  frame.transparent = transparent_index(frame.palette);
  Rect needed = global_.empty() ? screen_.whole() : around.to_wipe;
  frame.rect = needed;
  frame.rect.include(screen_.stale_bounds());
  if (frame.rect.empty()) frame.rect = {0, 0, 1, 1};
  job.begin_stage(1);
  const Orders orders =
      screen_.orders(frame.rect, frame.palette, designed.lossless ? Dither::none : options_.dither,
                     frame.transparent.has_value(), job);

  // 2. The indices and their strings.
  Colors fixed = pack(options_.keep);
  for (const Rgba color : screen_.stale_backgrounds()) fixed.push_back(color);
  const double lambda = trade.lambda(palettes_.finest_error());
  const Bytes stress =
      screen_.is_searched() ? stress_of(screen_, frame.rect, around.next, lambda) : Bytes{};
  const SearchPlan plan = {
      frame.palette,         fixed,        lambda, trade.masking, kDiffusion * trade.diffusion,
      orders.entries.data(), stress.data()};
  const Underlay underlay = {screen_.shown_at(frame.rect), width_, orders.stay_costs.data()};
  frame.indices.resize(orders.entries.size());
  Strings strings =
      choose_strings(screen_.source_image(frame.rect), plan, &underlay, job, frame.indices.data());
  frame.strings = std::move(strings.lengths);
  if (screen_.is_searched()) {
    const bool may_move = shared_.empty() && palettes_.may_move();
    if (may_move) {
      frame.palette =
          refitted(frame.palette, with_ordered_entries(fixed, frame, orders), strings.pulls);
    }
    // A given palette may be far from the picture, and then its dither is all that it has.
    if (shared_.empty())
      mend_frame(screen_,
                 {frame.rect, orders, frame.palette, may_move ? palettes_.most_entries() : 0,
                  frame.indices.data(), /*can_stay=*/true},
                 pass_, palettes_.least_error(), job);
  }

  // 3. Less may have changed than was stale. Cropping loses the strings, so it must be much less.
  const std::optional<Rect> painted = screen_.show_if_good(
      frame.rect, frame.palette, frame.indices.data(), true, pass_.scores, is_last_try, job);
  if (!painted) return std::nullopt;
  needed.include(*painted);
  changes_ = !needed.empty();
  if (needed.empty()) {
    frame.crop({frame.rect.left, frame.rect.top, frame.rect.left + 1, frame.rect.top + 1});
  } else if (needed.width() * needed.height() < count_of(frame.strings)) {
    frame.crop(needed);
  }
  return frame;
}

// A table of its own costs a frame more bytes, but fewer bits for its first codes.
void GifStream::write(Bytes& out, const GifFrame& frame) const {
  if (pass_.common_colors.empty()) return write_gif_frame(out, frame, global_);
  Bytes own, common;
  write_gif_frame(own, frame, global_);
  if (const std::optional<GifFrame> other = frame.in_table(pass_.common_colors))
    write_gif_frame(common, *other, global_);
  append(out, !common.empty() && common.size() < own.size() ? common : own);
}

Bytes GifStream::encode_held(const Rgba* next, Job& job) {
  screen_.find_stale(shared_.empty() ? palettes_.most_colors() : count_of(shared_), job);
  if (global_.empty()) first_has_clear_ = screen_.has_clear();
  const Colors restored = screen_.wipe(wiped_);

  // Not every player starts the next loop on a clear screen.
  const Rect to_wipe = next != nullptr                     ? vanishing(screen_, next)
                       : first_has_clear_ && options_.loop ? screen_.whole()
                                                           : Rect{};
  changes_ = true;
  std::optional<GifFrame> painted = paint_all_256();
  if (!painted) {
    paint_until_good([&](double levels, bool is_last) {
      painted =
          try_to_paint({restored, to_wipe, next}, screen_.trade_for_search(levels), is_last, job);
      return painted.has_value();
    });
  }
  GifFrame& frame = *painted;
  if (pass_.scores != nullptr) pass_.scores->add(screen_.showing(), job);
  if (!to_wipe.empty()) frame.wipe_with(to_wipe);
  wiped_ = frame.wipe_after ? frame.rect : Rect{};
  frame.centiseconds = held_centiseconds_;

  Bytes out;
  if (shared_.empty()) frame.drop_unused_entries();
  if (global_.empty()) {
    const bool is_own = pass_.common_colors.empty();
    global_ = is_own ? frame.palette : pass_.common_colors;
    write_gif_header(out, screen_.whole(), global_,
                     is_own ? frame.transparent : transparent_index(global_), options_.loop);
  }
  if (!pass_.merges_frames) {
    write(out, frame);
  } else if (unwritten_ && !changes_ && !unwritten_->wipe_after &&
             unwritten_->centiseconds + frame.centiseconds <= kLongestDuration / 10) {
    unwritten_->centiseconds += frame.centiseconds;
  } else {
    if (unwritten_) write(out, *unwritten_);
    unwritten_ = std::move(frame);
  }
  return out;
}

void GifStream::read(const ImageView& frame, Job& job) {
  Image image(frame, job);
  check_frame_size(frame, frames_, {0, 0, width_, height_});
  Palette entries = shared_.empty() ? Palette{unpack(kClear)} : unpack(shared_);
  fit_frame_to_palette(image, entries, job);
  width_ = frame.width, height_ = frame.height;
  incoming_.resize(static_cast<std::size_t>(image.size()));
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, &incoming_[start]);
  });
  // Another thread has written since the frame was checked, and the palette has no clear entry.
  if (!contains(entries, unpack(kClear)))
    std::replace(incoming_.begin(), incoming_.end(), kClear, kOpaqueBits);
  ++frames_;
}

// Writes the screen's frame, if there is one, and gives the screen the incoming one.
Bytes GifStream::advance(int centiseconds, Job& job) {
  const Bytes out = screen_.frames_read() > 0 ? encode_held(incoming_.data(), job) : Bytes{};
  screen_.read(Image(incoming_.data(), width_, height_, width_), true, job);
  centiseconds_used_ += held_centiseconds_ = centiseconds;
  return out;
}

Bytes GifStream::add(const ImageView& frame, double milliseconds) {
  if (finished_) reject("the GIF is finished, and takes no more frames");
  if (!(milliseconds >= 0 && milliseconds <= kLongestDuration)) {
    reject("duration must be from 0 to 655000 ms in a GIF, not " + std::to_string(milliseconds));
  }
  check_gif_size(frame.width, frame.height);
  Job job(options_);
  job.begin_stage(0.3);
  read(frame, job);

  milliseconds_ += milliseconds == 0 ? kUnstatedDuration : milliseconds;
  const auto due = static_cast<int>(std::llround(milliseconds_ / 10) - centiseconds_used_);
  skipped_ = due < kShortestDelay && frames_ > 1;  // the first picture must show
  return skipped_ ? Bytes{} : advance(std::max(due, kShortestDelay), job);
}

Bytes GifStream::finish() {
  if (finished_) reject("the GIF is finished already");
  if (frames_ == 0) reject("there are no frames");
  finished_ = true;
  Job job(options_);
  Bytes out = skipped_ ? advance(kShortestDelay, job) : Bytes{};  // the last picture must show
  const Bytes last = encode_held(nullptr, job);
  append(out, last);
  if (unwritten_) write(out, *unwritten_);
  out.push_back(kGifTrailer);
  return out;
}

}  // namespace fewhue
