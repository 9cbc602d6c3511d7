// The work of ApngEncoder, at any Trade.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>
#include <vector>

#include "animation/frame_mapper.hpp"
#include "animation/true_color_frames.hpp"
#include "formats/png.hpp"

namespace fewhue {

class ApngStream {
 public:
  ApngStream(const AnimationOptions& options, Space space, const Pass& pass,
             PngColorType type = PngColorType::indexed);

  void add(const ImageView& frame, double milliseconds);
  Bytes finish(const std::vector<PngChunk>& chunks);

  // Of the frames written so far.
  std::int64_t size() const { return size_of(body_); }

 private:
  ApngFrame coded(const ImageView& frame);
  void flush();
  void write(const ImageView& frame, double milliseconds);
  void skip(const ImageView& frame);

  const AnimationOptions options_;
  const bool merges_frames_;
  std::optional<PatchStream> mapper_;  // one of these two makes the frames
  std::optional<TrueColorFrames> true_color_;
  ApngWriter writer_;
  std::optional<ApngFrame> unwritten_;  // while later frames may add to its time
  double unwritten_ms_ = 0;
  Bytes body_;
  std::vector<Color> skipped_;
  std::int64_t frames_ = 0, width_ = 0, height_ = 0;
  double owed_ms_ = 0;  // the time of skipped frames; negative if the first frame was lengthened
  bool finished_ = false;
};

}  // namespace fewhue
