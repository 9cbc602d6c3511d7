// A frame is written only when the next is known: GIF can make a pixel clear again only by wiping
// the rectangle of the frame before.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "animation/frame_palettes.hpp"
#include "animation/screen.hpp"
#include "base/util.hpp"
#include "formats/gif_format.hpp"
#include "map/alpha.hpp"
#include "map/mapping.hpp"

namespace fewhue {
namespace {

constexpr int kMostLoops = 65535;
constexpr int kShortestDelay = 2;             // centiseconds; players replace less by 10
constexpr double kUnstatedDuration = 100;     // what players make of a duration of 0
constexpr double kLongestDuration = 655'000;  // milliseconds; a delay has 16 bits
constexpr std::size_t kPixelsWorthAThread = 50'000;

// The caller's palette with its alpha cut, as the frames' is, and a clear entry if there is room.
Colors shared_palette(Palette palette) {
  if (palette.empty()) return {};
  check_palette_size(palette);
  for (Color& color : palette) color.a = color.a < kAlphaCut ? 0 : 255;
  ensure_clear_entry(palette);
  return pack(palette);
}

}  // namespace

struct GifEncoder::State {
  explicit State(AnimationOptions given)
      : options(std::move(given)),
        palettes(options),
        screen(options, palettes.space()),
        shared(shared_palette(options.palette)) {
    if (options.loop && (*options.loop < 0 || *options.loop > kMostLoops)) {
      reject("loop must be from 0 to 65535, not " + std::to_string(*options.loop));
    }
  }

  // Inline, or a shared library would export them with the class.
  inline Bytes encode(int centiseconds, Job& job);
  inline std::optional<GifFrame> paint_all_256();
  inline GifFrame paint(const Colors& restored, Job& job);
  inline void write(Bytes& out, GifFrame& frame);

  AnimationOptions options;
  FramePalettes palettes;
  Screen screen;
  const Colors shared;              // empty if each frame has its own palette
  Colors global;                    // the table in the file's header, once that is written
  std::optional<GifFrame> pending;  // painted, but not yet written
  bool first_has_clear = false, finished = false;
  bool skipped = false;                // whether the frame last read was too short to show
  double milliseconds = 0;             // of all frames read
  std::int64_t centiseconds_used = 0;  // by all frames painted
};

// A frame that needs every index for a colour has none for "unchanged", so it fills its rectangle.
std::optional<GifFrame> GifEncoder::State::paint_all_256() {
  if (!shared.empty() || !palettes.allows_full()) return std::nullopt;
  GifFrame frame;
  frame.rect = pending ? screen.stale_bounds() : screen.whole();
  frame.palette = screen.full_palette(frame.rect);
  if (frame.palette.empty()) return std::nullopt;
  // Sorted, so that frames can share a table; downward, as Pillow misreads a rising grey ramp.
  std::sort(frame.palette.begin(), frame.palette.end(), std::greater<>());
  screen.paint_exactly(frame.rect);
  frame.indices = screen.picture(frame.rect, frame.palette);
  return frame;
}

GifFrame GifEncoder::State::paint(const Colors& restored, Job& job) {
  if (std::optional<GifFrame> full = paint_all_256()) return std::move(*full);

  job.begin_stage(0.6);
  DesignedPalette designed = {shared.empty() ? Colors{kClear} : shared};
  if (shared.empty() && screen.has_stale()) designed = palettes.next(screen, restored, job);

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
  // 1. Find what the new frame must repaint.
  screen.find_stale(shared.empty() ? palettes.most_colors() : count_of(shared), job);
  if (!pending) first_has_clear = screen.has_clear();

  // 2. Pixels that turn clear are wiped with the frame before, and those around them painted again.
  Colors restored;
  const Rect gone = screen.has_clear() && pending ? screen.vanishing() : Rect{};
  if (!gone.empty()) {
    pending->wipe_with(gone);
    restored = screen.wipe(pending->rect);
  }

  // 3. Paint this frame while the one before is compressed, which takes about as long.
  Bytes out;
  GifFrame frame;
  std::atomic<bool> written{!pending};
  const bool large = pending && pending->indices.size() > kPixelsWorthAThread;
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
  if (!(milliseconds >= 0 && milliseconds <= kLongestDuration)) {
    reject("duration must be from 0 to 655000 ms in a GIF, not " + std::to_string(milliseconds));
  }
  check_gif_size(frame.width, frame.height);
  Job job(s.options);
  job.begin_stage(0.3);
  Image image(frame, job);
  Palette entries = s.shared.empty() ? Palette{unpack(kClear)} : unpack(s.shared);
  fit_frame_to_palette(image, entries, job);
  s.screen.read(image, contains(entries, unpack(kClear)), job);

  s.milliseconds += milliseconds == 0 ? kUnstatedDuration : milliseconds;
  const auto due = static_cast<int>(std::llround(s.milliseconds / 10) - s.centiseconds_used);
  s.skipped = due < kShortestDelay && s.pending;  // the first picture must show
  return s.skipped ? Bytes{} : s.encode(std::max(due, kShortestDelay), job);
}

std::vector<std::uint8_t> GifEncoder::finish() {
  State& s = *state_;
  if (s.finished) reject("the GIF is finished already");
  if (s.screen.frames_read() == 0) reject("there are no frames");
  s.finished = true;
  Job job(s.options);
  Bytes out = s.skipped ? s.encode(kShortestDelay, job) : Bytes{};  // the last picture must show
  // Not every player starts the next loop on a clear screen.
  if (s.first_has_clear && s.options.loop) s.pending->wipe_with(s.screen.whole());
  s.write(out, *s.pending);
  out.push_back(kGifTrailer);
  return out;
}

}  // namespace fewhue
