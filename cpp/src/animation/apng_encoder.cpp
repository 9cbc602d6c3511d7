#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "base/util.hpp"
#include "formats/png.hpp"

namespace fewhue {
namespace {

constexpr double kShortestMs = 11;  // Browsers show a shorter frame for 100 ms.
constexpr double kZeroPlaysAsMs = 100, kLongestMs = 65535000;
constexpr int kMostRepeats = 65535;

}  // namespace

struct ApngEncoder::State {
  explicit State(AnimationOptions given) : options(std::move(given)), mapper(options) {}

  void write(const ImageView& frame, double milliseconds) {
    const Patch patch = mapper.add(frame);
    Options running;
    running.threads = options.threads;
    // Mapping has reported the frame as done, so compressing only asks whether to go on.
    if (options.progress) running.progress = [this](double) { return options.progress(1); };
    Job job(running);
    const Bytes more = writer.add(patch, milliseconds, job);
    body.insert(body.end(), more.begin(), more.end());
    width = frame.width;
    height = frame.height;
    ++frames;
    skipped.clear();
  }

  // The frame may turn out to be the last, and its memory is the caller's.
  void skip(const ImageView& frame) {
    Job job(options);
    const Image image(frame, job);
    skipped.resize(image.size());
    RunOf<Rgba> run;
    RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
      image.read(start, count, run.data());
      for (int i = 0; i < count; ++i) skipped[start + i] = unpack(run[i]);
    });
  }

  AnimationOptions options;
  FrameMapper mapper;
  ApngWriter writer{Effort::normal};
  Bytes body;
  std::vector<Color> skipped;
  std::int64_t frames = 0, width = 0, height = 0;
  double owed_ms = 0;  // the time of skipped frames; negative if the first frame was lengthened
  bool finished = false;
};

ApngEncoder::ApngEncoder(const AnimationOptions& options)
    : state_(std::make_unique<State>(options)) {
  if (options.loop && (*options.loop < 0 || *options.loop > kMostRepeats))
    reject("loop must be from 0 to 65535, not " + std::to_string(*options.loop));
}
ApngEncoder::ApngEncoder(ApngEncoder&&) noexcept = default;
ApngEncoder& ApngEncoder::operator=(ApngEncoder&&) noexcept = default;
ApngEncoder::~ApngEncoder() = default;

void ApngEncoder::add(const ImageView& frame, double milliseconds) {
  State& state = *state_;
  if (state.finished) reject("the animation is finished");
  if (!(milliseconds >= 0 && milliseconds <= kLongestMs))
    reject("duration must be from 0 to 65535000 ms, not " + std::to_string(milliseconds));
  const double due = state.owed_ms + (milliseconds == 0 ? kZeroPlaysAsMs : milliseconds);
  const bool fits = frame.width == state.width && frame.height == state.height;
  if (due < kShortestMs && state.frames > 0 && fits) {  // The mapper refuses another size.
    state.skip(frame);
    state.owed_ms = due;
  } else {
    state.write(frame, std::clamp(due, kShortestMs, kLongestMs));
    state.owed_ms = std::min(due - kShortestMs, 0.0);
  }
}

std::vector<std::uint8_t> ApngEncoder::finish(const std::vector<PngChunk>& chunks) {
  State& state = *state_;
  if (state.finished) reject("the animation is finished");
  if (!state.skipped.empty())
    state.write({state.skipped.data(), state.width, state.height, Channels::rgba}, kShortestMs);
  const Bytes head =
      state.writer.head(state.mapper.palette(), state.frames, state.options.loop, chunks);
  const Bytes end = ApngWriter::end();
  state.finished = true;
  Bytes file = std::move(state.body);
  file.insert(file.begin(), head.begin(), head.end());
  file.insert(file.end(), end.begin(), end.end());
  return file;
}

}  // namespace fewhue
