// A frame is written only when the next is known: GIF can make a pixel clear again only by wiping
// the rectangle of the frame before.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "animation/gif_format.hpp"
#include "animation/screen.hpp"
#include "design.hpp"
#include "remap.hpp"
#include "util.hpp"

namespace fewhue {
namespace {

constexpr int kLargestField = 65535;
constexpr int kShortestDelay = 2;  // centiseconds; players replace less by 10

// One palette after another, each going on from the last.
class FramePalettes {
 public:
  explicit FramePalettes(const Options& options)
      : request_(options),
        own_keep_(request_.keep),
        visible_(std::min(options.colors, kMaxColors - 1)) {
    if (any_of(own_keep_, [](Color c) { return c.a != 255; }))
      reject("keep must be opaque for a GIF");
    if (count_of(own_keep_) > visible_) reject("keep can have at most 255 colours for a GIF");
    request_.colors = visible_ + 1;
  }

  int visible() const { return visible_; }
  Space space() const { return request_.space; }

  // `restored` are colours that wiped pixels need back. Frames with clear pixels leave some
  // entries free, so that there is room for new colours beside the restored ones.
  Designed next(const ImageView& stale, const Colors& restored, bool has_clear, Job& job) {
    Survey survey(request_.sampling(), request_.seed);
    survey.add(Image(stale, job), job);
    survey.alpha.clear = true;  // for the pixels that are left alone
    survey.distinct.add(kClear);

    const int settled = visible_ - (visible_ + 7) / 8;
    int colors = visible_ + 1;
    request_.keep = own_keep_;
    if (count_of(survey.distinct.colors()) + count_of(own_keep_) > colors) {
      for (const Rgba color : restored) {
        if (count_of(request_.keep) < settled && !contains(request_.keep, unpack(color))) {
          request_.keep.push_back(unpack(color));
        }
      }
      if (has_clear && restored.empty())
        colors = std::max(settled + 1, fewest_colors(survey, request_));
    }
    Designed designed = design(survey, request_, colors, job);
    if (request_.method.info.warm_start) request_.start = designed.palette;
    return designed;
  }

 private:
  Request request_;
  Palette own_keep_;
  int visible_;
};

}  // namespace

struct GifEncoder::State {
  explicit State(AnimationOptions given)
      : options(std::move(given)), palettes(options), screen(options, palettes.space()) {
    if (options.loop && (*options.loop < 0 || *options.loop > kLargestField)) {
      reject("loop must be from 0 to 65535, not " + std::to_string(*options.loop));
    }
    if (options.palette.empty()) return;
    check_palette_size(options.palette);
    if (any_of(options.palette, [](Color c) { return c.a != 0 && c.a != 255; })) {
      reject("palette has a translucent entry, which a GIF cannot hold");
    }
    shared = pack(options.palette);
    if (!contains(shared, kClear) && count_of(shared) < kMaxColors) shared.push_back(kClear);
  }

  // Inline, or a shared library would export them with the class.
  inline Bytes encode(int centiseconds, Job& job);
  inline GifFrame paint(const Colors& restored, Job& job);
  inline void write(Bytes& out, GifFrame& frame);

  AnimationOptions options;
  FramePalettes palettes;
  Screen screen;
  Colors shared, global;
  std::optional<GifFrame> pending;
  bool has_clear = false, first_has_clear = false, skipped = false, finished = false;
  double milliseconds = 0;
  std::int64_t centiseconds_used = 0;
};

GifFrame GifEncoder::State::paint(const Colors& restored, Job& job) {
  Designed designed = {shared.empty() ? Colors{kClear} : shared};
  job.begin_stage(0.6);
  if (shared.empty() && screen.has_stale())
    designed = palettes.next(screen.stale_view(), restored, has_clear, job);
  job.begin_stage(1);
  GifFrame frame;
  frame.palette = designed.palette;
  frame.rect = screen.paint(frame.palette, designed.lossless ? Dither::none : options.dither, job);
  if (!pending) frame.rect = screen.whole();
  if (frame.rect.empty()) frame.rect = {0, 0, 1, 1};
  const auto clear = std::find(frame.palette.begin(), frame.palette.end(), kClear);
  if (clear == frame.palette.end()) {
    frame.indices = screen.picture(frame.rect, frame.palette);
  } else {
    frame.transparent = static_cast<std::uint8_t>(clear - frame.palette.begin());
    frame.indices = screen.changes(frame.rect, *frame.transparent);
  }
  return frame;
}

void GifEncoder::State::write(Bytes& out, GifFrame& frame) {
  if (shared.empty()) frame.drop_unused_entries();
  if (global.empty()) {
    write_gif_header(out, screen.whole(), frame, options.loop);
    global = frame.palette;
  }
  write_gif_frame(out, frame, global);
}

Bytes GifEncoder::State::encode(int centiseconds, Job& job) {
  screen.find_stale(shared.empty() ? palettes.visible() : count_of(shared), job);
  if (!pending) first_has_clear = has_clear;
  Colors restored;
  if (const Rect gone = has_clear && pending ? screen.vanishing() : Rect{}; !gone.empty()) {
    pending->grow_to_include(gone);
    pending->wipe_after = true;
    restored = screen.wipe(pending->rect);
  }
  // Compressing one frame takes about as long as painting the next.
  Bytes out;
  GifFrame frame;
  std::atomic<bool> written{!pending};
  const bool large = pending && pending->indices.size() > 50'000;
  job.run(large ? std::min(job.thread_limit(), 2) : 1, [&](int worker) {
    if (worker == 0) frame = paint(restored, job);
    if (!written.exchange(true)) write(out, *pending);
  });
  frame.centiseconds = centiseconds;
  pending = std::move(frame);
  centiseconds_used += centiseconds;
  return out;
}

GifEncoder::GifEncoder(const AnimationOptions& options)
    : state_(std::make_unique<State>(options)) {}
GifEncoder::GifEncoder(GifEncoder&&) noexcept = default;
GifEncoder& GifEncoder::operator=(GifEncoder&&) noexcept = default;
GifEncoder::~GifEncoder() = default;

std::vector<std::uint8_t> GifEncoder::add(const ImageView& frame, double milliseconds) {
  State& s = *state_;
  if (s.finished) reject("the GIF is finished, and takes no more frames");
  if (!(milliseconds >= 0 && milliseconds <= 655'000)) {
    reject("duration must be from 0 to 655000 ms in a GIF, not " + std::to_string(milliseconds));
  }
  if (frame.width > kLargestField || frame.height > kLargestField) {
    reject("a GIF is at most 65535 pixels a side, not " + std::to_string(frame.width) + "x" +
           std::to_string(frame.height));
  }
  Job job(s.options);
  job.begin_stage(0.3);
  Image image(frame, job);
  image.cut_alpha(128);
  const bool has_clear = image.alpha_kinds(job).clear;
  if (has_clear && !s.shared.empty() && !contains(s.shared, kClear)) {
    reject("a frame has clear pixels, but palette has no clear entry and no room for one");
  }
  s.screen.read(image, has_clear, job);
  s.has_clear = has_clear;

  s.milliseconds += milliseconds;
  const auto due = static_cast<int>(std::llround(s.milliseconds / 10) - s.centiseconds_used);
  const bool as_asked = milliseconds == 10 * std::floor(milliseconds / 10);
  s.skipped = due < kShortestDelay && !as_asked;
  return s.skipped ? Bytes{} : s.encode(due, job);
}

std::vector<std::uint8_t> GifEncoder::finish() {
  State& s = *state_;
  if (s.finished) reject("the GIF is finished already");
  if (s.screen.frames_read() == 0) reject("there are no frames");
  s.finished = true;
  Job job(s.options);
  Bytes out = s.skipped ? s.encode(kShortestDelay, job) : Bytes{};  // the last picture must show
  // Not every player starts the next loop on a clear screen.
  if (s.first_has_clear && s.options.loop) {
    s.pending->grow_to_include(s.screen.whole());
    s.pending->wipe_after = true;
  }
  s.write(out, *s.pending);
  out.push_back(kGifTrailer);
  return out;
}

}  // namespace fewhue
