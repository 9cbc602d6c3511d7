#pragma once

#include <fewhue/fewhue.hpp>

#include "animation/screen.hpp"

namespace fewhue {

// The work of FrameMapper, at any Trade.
class PatchStream {
 public:
  PatchStream(AnimationOptions options, Space space, Pass pass);

  Patch add(const ImageView& frame);
  const Palette& palette() const { return options_.palette; }

 private:
  AnimationOptions options_;
  const Pass pass_;
  Screen screen_;
};

}  // namespace fewhue
