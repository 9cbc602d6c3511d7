// Where the iterative methods put their centres at first.
#pragma once

#include <vector>

#include "methods/method.hpp"
#include "methods/shared/color_tiles.hpp"

namespace fewhue {

// The caller's palette; empty for a cold start.
std::vector<Vec4> given_start(const Problem& problem);

// Whether there is a given start that needs only fine adjustment, so that a map can skip the phase
// in which it orders itself. After a scene cut there is not.
bool start_is_close(const Problem& problem);

// Each of these gives way to the caller's palette.

// Neuron i lies (i + shift) / colors of the way from black to white.
std::vector<Vec4> grey_diagonal(const Problem& problem, float shift);
// Uniform over the opaque colours, or over all if the image is translucent.
std::vector<Vec4> random_colors(const Problem& problem);
// Distinct ones; fewer than asked for only if the sample has no more.
std::vector<Vec4> random_pixels(const Problem& problem);

enum class Spread {
  farthest,  // the commonest colour, then always the one farthest from those chosen
  drawn,     // at random, in proportion to count times squared distance from those chosen
};
std::vector<Vec4> spread_colors(const Problem& problem, const ColorTiles& colors, Spread spread);

}  // namespace fewhue
