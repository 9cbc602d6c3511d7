#include "image/ssimulacra2_score.hpp"

#include <algorithm>
#include <cmath>

#include "base/portable_math.hpp"

namespace fewhue {
namespace {

// The published weights: a line for each scale of X, then of Y, then of B. A line weighs the means
// of dissimilarity, added edges and lost edges, and then their 4-norms.
constexpr double kWeights[3 * kMostScales][6] = {
    {0, 0.00073766067, 0, 0, 0.00077934817, 0},
    {0, 0.00043711557, 0, 1.1041726, 0.00066284834, 0.00015231633},
    {0, 0.0016406437, 0, 1.8422456, 11.441173, 0},
    {0.00079891094, 0.00017681644, 0, 1.8787595, 10.94907, 0},
    {0.0007289347, 0.96779371, 0, 0.00014003424, 0.9981767, 0.00031949756},
    {0.00045509921, 0, 0, 0.0013648766, 0, 0},
    {0, 0, 0, 7.4668903, 0, 17.445834},
    {0.00062356016, 0, 0, 6.6836781, 0.00037724408, 1.0278899},
    {225.20515, 0, 0, 19.213238, 0.0011401525, 0.0012377556},
    {176.39318, 0, 0, 24.43301, 0.28520803, 0.00044854369},
    {0, 0, 0, 34.779063, 44.835625, 0},
    {0, 0, 0, 0, 0, 0},
    {0, 0.00086805566, 0, 0, 0, 0},
    {0, 0.00053131919, 0, 0.00016533814, 0, 0},
    {0, 0, 0, 0.00041791718, 0.0017290828, 0},
    {0.0020827006, 0, 0, 8.8269828, 23.192433, 0},
    {95.10805, 0.9863978, 0.98343828, 0.0012286405, 171.26673, 0.98078589},
    {0, 0, 0, 0.00051300646, 0, 0.00010854058},
};

// Leaving out the planes with no greater weight more than halves the work, and moves a score by
// under 0.01. The next weight above it is 0.29.
constexpr double kNegligibleWeight = 0.003;

// With fewer scales, the reference program still takes the lines one after another.
const double* weights_of(int channel, int scale, int scales) {
  return kWeights[channel * scales + scale];
}

}  // namespace

void ScaleErrors::add(const ScaleErrors& more) {
  for (int channel = 0; channel < 3; ++channel) {
    for (int map = 0; map < kErrorMaps; ++map) {
      for (const int power : {0, 1}) sums[channel][map][power] += more.sums[channel][map][power];
    }
  }
}

int count_scales(std::int64_t width, std::int64_t height) {
  constexpr int kLeastSideToHalve = 8;
  int scales = 1;
  while (scales < kMostScales &&
         at_scale(std::min(width, height), scales - 1) >= kLeastSideToHalve) {
    ++scales;
  }
  return scales;
}

ChannelSet channels_that_count(int scale, int scales) {
  ChannelSet channels{};
  for (int channel = 0; channel < 3; ++channel) {
    const double* weights = weights_of(channel, scale, scales);
    channels[channel] = *std::max_element(weights, weights + 6) > kNegligibleWeight;
  }
  return channels;
}

double score_of(const PictureErrors& errors, std::int64_t width, std::int64_t height,
                ErrorMap dissimilarity, double share) {
  const int scales = count_scales(width, height);
  const ErrorMap maps[3] = {dissimilarity, kAddedEdges, kLostEdges};
  double error = 0;
  for (int scale = 0; scale < scales; ++scale) {
    const double pixels =
        share * static_cast<double>(at_scale(width, scale) * at_scale(height, scale));
    for (int channel = 0; channel < 3; ++channel) {
      const double* weights = weights_of(channel, scale, scales);
      for (int i = 0; i < 3; ++i) {
        const double* sums = errors[scale].sums[channel][maps[i]];
        error += weights[i] * sums[0] / pixels;
        error += weights[3 + i] * std::sqrt(std::sqrt(sums[1] / pixels));
      }
    }
  }
  error *= 0.9562382616834844;
  error *= 2.326765642916932 + error * (-0.020884521182843837 + error * 6.248496625763138e-5);
  return 100 - 10 * times_fractional_power(1, error, 0.6276336467831387);
}

}  // namespace fewhue
