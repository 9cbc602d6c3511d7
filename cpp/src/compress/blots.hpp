// The second half of the check of a result: its worst spots, which a score averages away.
//
// The eye forgives noise, but not a patch of the wrong colour. So each square of 4x4 pixels, at
// every offset, is compared by its mean colour, as the CIE76 difference over a dark and a light
// page. A blot is a square that differs by more than a limit. Beyond its edges a picture is
// mirrored, so that a thin strip or a border counts in full.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

constexpr int kBlotSide = 4, kBlotPixels = kBlotSide * kBlotSide;
// How far a square reaches beyond the picture.
constexpr int kBlotOverhang = kBlotSide / 2;

struct Blot {
  std::int64_t x, y;  // of the square's first pixel
  float difference;

  // The number of its `i`th pixel in an image.
  std::int64_t pixel(int i, const Image& image) const {
    return mirrored(y + i / kBlotSide, image.height()) * image.width() +
           mirrored(x + i % kBlotSide, image.width());
  }
};

struct BlotLimits {
  double soft;  // a worse blot is mended where that is cheap
  double hard;  // a worse one is worth another search
};
// For a picture in which blots of this difference are to be expected.
BlotLimits blot_limits(double usual);
// The usual worst blot of a plain dithered palette image whose palette leaves this squared error.
double usual_blot(double palette_error, double pixels);
// For one that is meant to reach this score, as far as its palette allows.
BlotLimits blot_limits_at(double score, double usual = 0);

// The worst blot of each part of kBlotSide x kBlotSide, in raster order of the parts.
std::vector<Blot> find_blots(const Image& original, const Image& shown, double limit, Job& job);

// The same among the squares that overlap those of `earlier`. Some may come twice.
std::vector<Blot> find_blots_near(const std::vector<Blot>& earlier, const Image& original,
                                  const Image& shown, double limit, Job& job);

// Mending ends by itself in fewer, unless another thread rewrites the original.
constexpr int kMostMendingRounds = 32;

// A colour in CIELAB, over the dark page and over the light one.
using Appearance = std::array<float, 6>;
Appearance appearance_of(Rgba color);
float squared_difference(const Appearance& a, const Appearance& b);

using Square = std::array<Rgba, kBlotPixels>;
float difference_of(const Square& original, const Square& shown);

}  // namespace fewhue
