#pragma once

#include <fewhue/fewhue.hpp>

#include <utility>

#include "animation/screen.hpp"
#include "map/mapping.hpp"

namespace fewhue {

struct FrameMapper::State {
  State(AnimationOptions given, Space space) : options(std::move(given)), screen(options, space) {
    check_palette_size(options.palette);
  }

  AnimationOptions options;
  Screen screen;
};

}  // namespace fewhue
