// The frames of an APNG without a palette. Each stores the rectangle in which the source changed.
#pragma once

#include <fewhue/fewhue.hpp>

#include "animation/backgrounds.hpp"
#include "animation/pass.hpp"
#include "formats/png.hpp"

namespace fewhue {

class TrueColorFrames {
 public:
  // Without a level in the pass, they are lossless. The options are borrowed.
  TrueColorFrames(const AnimationOptions& options, PngColorType type, const Pass& pass);

  ApngFrame add(const ImageView& frame, Job& job);

 private:
  Rect read(const Image& frame, Job& job);
  std::vector<Bytes> exact_rows(const Rect& rect, Job& job);
  std::vector<Bytes> lossy_rows(const Rect& rect, Job& job);
  Showing showing(const Rect& changed) const;
  PngLayout layout_of(const Rect& rect) const { return {rect.width(), rect.height(), type_, 8}; }

  const AnimationOptions& options_;
  const PngColorType type_;
  const Pass pass_;
  Rect whole_;
  std::int64_t frames_ = 0;
  Backgrounds backgrounds_;
  Colors source_, shown_;
  Bytes is_unchanged_;
};

}  // namespace fewhue
