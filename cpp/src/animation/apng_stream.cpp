#include "animation/apng_stream.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr double kShortestMs = 11;  // Browsers show a shorter frame for 100 ms.
constexpr double kZeroPlaysAsMs = 100, kLongestMs = 65535000;
constexpr int kMostRepeats = 65535;

}  // namespace

ApngFrame ApngStream::coded(const ImageView& frame) {
  if (true_color_) {
    Job job(options_);
    return true_color_->add(frame, job);
  }
  const Patch patch = mapper_->add(frame);
  Options running;
  running.threads = options_.threads;
  // Mapping has reported the frame as done, so compressing only asks whether to go on.
  if (options_.progress) running.progress = [this](double) { return options_.progress(1); };
  Job job(running);
  ApngFrame indexed = indexed_frame(patch, job);
  indexed.changes = mapper_->changes();
  return indexed;
}

void ApngStream::flush() {
  if (!unwritten_) return;
  append(body_, writer_.add(*unwritten_, unwritten_ms_));
  ++frames_;
}

void ApngStream::write(const ImageView& frame, double milliseconds) {
  ApngFrame next = coded(frame);
  if (merges_frames_ && !next.changes && unwritten_ms_ + milliseconds <= kLongestMs) {
    unwritten_ms_ += milliseconds;
  } else {
    flush();
    unwritten_ = std::move(next);
    unwritten_ms_ = milliseconds;
  }
  width_ = frame.width;
  height_ = frame.height;
  skipped_.clear();
}

// The frame may turn out to be the last, and its memory is the caller's.
void ApngStream::skip(const ImageView& frame) {
  Job job(options_);
  const Image image(frame, job);
  skipped_.resize(image.size());
  RunOf<Rgba> run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, run.data());
    for (int i = 0; i < count; ++i) skipped_[start + i] = unpack(run[i]);
  });
}

ApngStream::ApngStream(const AnimationOptions& options, Space space, const Pass& pass,
                       PngColorType type)
    : options_(options), merges_frames_(pass.merges_frames), writer_(type) {
  if (type == PngColorType::indexed) {
    mapper_.emplace(options, space, pass);
  } else {
    true_color_.emplace(options_, type, pass);
  }
  if (options_.loop && (*options_.loop < 0 || *options_.loop > kMostRepeats))
    reject("loop must be from 0 to 65535, not " + std::to_string(*options_.loop));
}

void ApngStream::add(const ImageView& frame, double milliseconds) {
  if (finished_) reject("the animation is finished");
  if (!(milliseconds >= 0 && milliseconds <= kLongestMs))
    reject("duration must be from 0 to 65535000 ms, not " + std::to_string(milliseconds));
  const double due = owed_ms_ + (milliseconds == 0 ? kZeroPlaysAsMs : milliseconds);
  const bool fits = frame.width == width_ && frame.height == height_;
  if (due < kShortestMs && fits) {  // The mapper refuses another size.
    skip(frame);
    owed_ms_ = due;
  } else {
    write(frame, std::clamp(due, kShortestMs, kLongestMs));
    owed_ms_ = std::min(due - kShortestMs, 0.0);
  }
}

Bytes ApngStream::finish(const std::vector<PngChunk>& chunks) {
  if (finished_) reject("the animation is finished");
  if (!skipped_.empty()) write({skipped_.data(), width_, height_, Channels::rgba}, kShortestMs);
  flush();
  unwritten_.reset();
  const Bytes head =
      writer_.head(mapper_ ? mapper_->palette() : Palette{}, frames_, options_.loop, chunks);
  const Bytes end = ApngWriter::end();
  finished_ = true;
  Bytes file = std::move(body_);
  file.insert(file.begin(), head.begin(), head.end());
  append(file, end);
  return file;
}

}  // namespace fewhue
