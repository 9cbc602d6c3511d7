// The public encoders that are given one frame at a time.
#include <fewhue/fewhue.hpp>

#include "animation/apng_stream.hpp"
#include "animation/frame_mapper.hpp"
#include "animation/gif_stream.hpp"
#include "palette/request.hpp"

namespace fewhue {

struct GifEncoder::State {
  explicit State(const AnimationOptions& options) : stream(options, {}) {}
  GifStream stream;
};

GifEncoder::GifEncoder(const AnimationOptions& options)
    : state_(std::make_unique<State>(options)) {}
GifEncoder::GifEncoder(GifEncoder&&) noexcept = default;
GifEncoder& GifEncoder::operator=(GifEncoder&&) noexcept = default;
GifEncoder::~GifEncoder() = default;

std::vector<std::uint8_t> GifEncoder::add(const ImageView& frame, double milliseconds) {
  return state_->stream.add(frame, milliseconds);
}
std::vector<std::uint8_t> GifEncoder::finish() { return state_->stream.finish(); }

// Mapping frames designs no palette, but its caller's design options are checked all the same.
struct ApngEncoder::State {
  explicit State(const AnimationOptions& options)
      : stream(options, animation_request(options).space, {}) {}
  ApngStream stream;
};

ApngEncoder::ApngEncoder(const AnimationOptions& options)
    : state_(std::make_unique<State>(options)) {}
ApngEncoder::ApngEncoder(ApngEncoder&&) noexcept = default;
ApngEncoder& ApngEncoder::operator=(ApngEncoder&&) noexcept = default;
ApngEncoder::~ApngEncoder() = default;

void ApngEncoder::add(const ImageView& frame, double milliseconds) {
  state_->stream.add(frame, milliseconds);
}
std::vector<std::uint8_t> ApngEncoder::finish(const std::vector<PngChunk>& chunks) {
  return state_->stream.finish(chunks);
}

struct FrameMapper::State {
  explicit State(const AnimationOptions& options)
      : stream(options, animation_request(options).space, {}) {}
  PatchStream stream;
};

FrameMapper::FrameMapper(const AnimationOptions& options)
    : state_(std::make_unique<State>(options)) {}
FrameMapper::FrameMapper(FrameMapper&&) noexcept = default;
FrameMapper& FrameMapper::operator=(FrameMapper&&) noexcept = default;
FrameMapper::~FrameMapper() = default;

Patch FrameMapper::add(const ImageView& frame) { return state_->stream.add(frame); }
Palette FrameMapper::palette() const { return state_->stream.palette(); }

}  // namespace fewhue
