// The space in which compress measures error, and how much each pixel's error counts. It is the XYB
// of SSIMULACRA2, which gives files about a tenth smaller than the working space at the same look.
// simd/search_kernels.hpp has its units.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "image/space.hpp"
#include "map/cell_lists.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

// Fine points: kFinePerLevel units make a level.
Points look_points(const Colors& colors);

// Texture hides error, so a pixel's weight falls as the variance around it rises. `lambda` is the
// squared error, in levels, that one bit is worth in a smooth area. The result is indexed by the
// steps of SearchKernels::find_weights, and has the weight in both halves of a word.
using WeightTable = std::array<std::int32_t, kVarianceSteps>;
WeightTable weights_for(double lambda, double masking_variance);
// An error counts (masking variance / (masking variance + variance))^(3/8). Less variance moves
// bytes from texture to smooth areas, where streaks show, but smears the edges of text and artwork.
constexpr double kPhotoMasking = 20;
constexpr double kArtworkMasking = 1200;
constexpr double kLeastLambda = 1.0 / 15;  // a weight must fit 15 bits

// The mean squared distance, in levels, from each colour of a sample to its nearest entry.
double look_error(const Colors& sample, const Colors& palette);

// The entries nearest to each entry, with itself first. It also fills up a list that is short.
// The `shunned` entry is in no other's list.
using Neighbours = std::array<std::uint8_t, kLiterals>;
std::vector<Neighbours> neighbours_of(const Points& fine, int shunned = -1);

// Finds the nearest entries of fine points. Belongs to one thread.
class NearestLook {
 public:
  explicit NearestLook(const Colors& palette);

  // For the mean of the `span` points that end at each one; `span` is 1 or kLeastRun. Only every
  // `step`th point is looked up, 1 or 2, and the others take the entry before. A point with the
  // rule kOpaqueEntry gets an opaque entry if there is one.
  void find(const Planes& points, int span, int step, int count, std::int32_t* entries);

 private:
  const bool translucent_;
  CellLists cells_;
  Points means_;
  std::vector<std::uint8_t> found_;
};

}  // namespace fewhue
