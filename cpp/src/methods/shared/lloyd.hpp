#pragma once

#include <vector>

#include "methods/method.hpp"
#include "methods/shared/color_tiles.hpp"

namespace fewhue {

// Lloyd's iteration from `centres`, with exactly the result of comparing every pixel with every
// centre. A tile of colours is compared only with the few centres that can be nearest somewhere in
// its box. An empty cluster stays where it is.
Proposal lloyd(const Problem& problem, const ColorTiles& colors, std::vector<Vec4> centres);

}  // namespace fewhue
