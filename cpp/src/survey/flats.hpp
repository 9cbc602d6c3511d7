// Large areas of one exact colour, as in screenshots and charts.
#pragma once

#include <vector>

#include "survey/spots.hpp"

namespace fewhue {

struct Flat {
  Rgba color;
  double pixels;
};
using Flats = std::vector<Flat>;  // largest first

// Flat areas that cover this much of a picture are its background.
constexpr double kBackgroundShare = 0.3;

// Estimated from some of the spots. Clear areas count as one.
Flats find_flats(const Image& image, const Spots& spots);

void merge_flats(Flats& into, const Flats& more);

// Whether they cover more of the picture than a photo's burnt-out sky would.
bool is_drawing(const Flats& flats, double total_pixels);

// Those that deserve an exact entry each, in a palette with `room` free entries.
Colors flats_to_pin(const Flats& flats, double total_pixels, int room);

}  // namespace fewhue
