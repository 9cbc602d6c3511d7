// Finds tile palettes that show a picture exactly, as they can if it was drawn for them.
//
// That is bin packing with overlaps, for which no quick way always succeeds. Each palette grows
// from one tile's colours by the tile that has most in common with it. Tiles that are left over
// come earlier in the next try.
#pragma once

#include <optional>
#include <vector>

#include "palette/request.hpp"
#include "tiles/tiling.hpp"

namespace fewhue {

// As learn_tile_palettes(). The picture's `colors` are first moved to the grid.
std::optional<std::vector<Colors>> pack_tile_palettes(const Image& image, const Parts& tiles,
                                                      const Colors& colors, int palettes,
                                                      const Colors& shared, int room,
                                                      const Request& request, Job& job);

}  // namespace fewhue
