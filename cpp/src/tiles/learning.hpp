// Designs tile palettes by competitive learning at two levels: the palettes compete for each tile,
// and the winner's entries for each of its pixels.
#pragma once

#include <vector>

#include "palette/request.hpp"
#include "tiles/tiling.hpp"

namespace fewhue {

// Each has the opaque colours of `shared`, and then at most `room` of its own. The image has no
// translucent pixel.
std::vector<Colors> learn_tile_palettes(const Image& image, const Parts& tiles, int palettes,
                                        const Colors& shared, int room, const Request& request,
                                        Job& job);

}  // namespace fewhue
