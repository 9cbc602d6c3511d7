// Where to sample an image. All three draws are stratified, so they cover it evenly.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "image/image.hpp"

namespace fewhue {

struct Spots {
  std::vector<std::int64_t> at;  // pixel numbers, ascending
  double pixels_each = 1;        // how many pixels one spot stands for
};

// `count` ascending numbers under `total`, one from each of as many equal strata; or all of them.
Spots stratified_spots(std::int64_t total, int count, Random& random);

// Each gives at most `count`.
Spots uniform_spots(const Image& image, int count, Random& random);
// Among the pixels that have none of four colours.
Spots foreground_spots(const Image& image, const std::array<Rgba, 4>& background, int count,
                       Random& random, Job& job);
// Among the visible pixels, in proportion to their weights.
Spots weighted_spots(const Image& image, int count, Random& random, Job& job);

// The colours at the spots and, if asked for, the roughness around each.
struct Probes {
  Colors colors;
  std::vector<std::int32_t> roughness;
};
Probes probe(const Image& image, const std::vector<std::int64_t>& at, bool with_roughness);

// The colours of those spots whose surroundings have the same colour.
Colors flat_colors_at(const Image& image, const std::vector<std::int64_t>& at);

}  // namespace fewhue
