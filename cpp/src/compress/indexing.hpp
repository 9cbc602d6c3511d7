// A picture as a palette of its own colours, in one pass.
#pragma once

#include <optional>

#include "base/color.hpp"
#include "formats/bytes.hpp"
#include "image/image.hpp"

namespace fewhue {

struct Indexed {
  Colors palette;
  Bytes indices;
};

// Nothing if the picture has more than 256 colours, which mostly shows within its first rows.
std::optional<Indexed> indexed_exactly(const Image& image, Job& job);

// Puts `first` first, drops the other entries that no pixel uses, and sorts the rest. Translucent
// entries come before opaque ones, whose alpha a PNG can then omit.
void put_in_order(Indexed& picture, const Colors& first);

}  // namespace fewhue
