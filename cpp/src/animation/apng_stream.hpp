// The work of ApngEncoder, at any Trade.
#pragma once

#include <fewhue/fewhue.hpp>

#include <vector>

#include "animation/frame_mapper.hpp"
#include "formats/png.hpp"

namespace fewhue {

class ApngStream {
 public:
  ApngStream(const AnimationOptions& options, Space space, const Pass& pass);

  void add(const ImageView& frame, double milliseconds);
  Bytes finish(const std::vector<PngChunk>& chunks);

 private:
  void write(const ImageView& frame, double milliseconds);
  void skip(const ImageView& frame);

  const AnimationOptions options_;
  PatchStream mapper_;
  ApngWriter writer_{Effort::normal};
  Bytes body_;
  std::vector<Color> skipped_;
  std::int64_t frames_ = 0, width_ = 0, height_ = 0;
  double owed_ms_ = 0;  // the time of skipped frames; negative if the first frame was lengthened
  bool finished_ = false;
};

}  // namespace fewhue
