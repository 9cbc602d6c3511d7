#pragma once

#include <fewhue/fewhue.hpp>

#include "animation/pass.hpp"
#include "animation/screen.hpp"

namespace fewhue {

// The work of FrameMapper, at any Trade.
class PatchStream {
 public:
  PatchStream(AnimationOptions options, Space space, Pass pass);

  Patch add(const ImageView& frame);
  const Palette& palette() const { return options_.palette; }

  // Whether the last patch differs from what it replaces.
  bool changes() const { return changes_; }

 private:
  std::optional<Rect> try_to_paint(Colors& palette, double levels, bool is_last_try, Job& job);

  AnimationOptions options_;
  const Pass pass_;
  Screen screen_;
  bool changes_ = false;
};

}  // namespace fewhue
