// Mapping frames designs no palette, but its caller's design options are checked all the same.
#include <fewhue/fewhue.hpp>

#include "animation/frame_mapper.hpp"
#include "palette/request.hpp"

namespace fewhue {

FrameMapper::FrameMapper(const AnimationOptions& options)
    : state_(std::make_unique<State>(options, Request(checked_for_animation(options)).space)) {}

}  // namespace fewhue
