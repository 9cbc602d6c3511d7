// How the ordered dithers mix inks: a colour is written as a mixture of up to four entries.
// Mixtures are solved for the nodes of a grid and for each grey, each when it is first needed.
#pragma once

#include <cstdint>
#include <vector>

#include "map/dither/gamut.hpp"
#include "map/dither/hull.hpp"
#include "map/mapping.hpp"
#include "map/nearest.hpp"

namespace fewhue {

// Belongs to one thread. The palette must have an opaque entry.
class InkMixer {
 public:
  // With a `gamut`, each node is moved into it first.
  InkMixer(const Mapping& mapping, const GreyGuard& guard, bool keeps_greys, Mapper& mapper,
           Gamut* gamut);

  // Sets the indices of the pixels that have nodes. See OrderedKernels::choose_nodes.
  void mix(const std::int32_t* nodes, const OrderedRun& run);

 private:
  Rgba fitted(Rgba color);
  Blend blend_for(Rgba color, bool greys_only);
  Mixture solve(int node);

  const Colors& palette_;
  const GreyGuard& guard_;
  Mapper& mapper_;
  Gamut* gamut_;
  const bool linear_light_, keeps_greys_;
  std::vector<Vector3> values_, axes_;  // of the entries: as they mix, and as lightness and chroma
  std::vector<double> close_;           // the squared distance within which neighbours lie
  std::vector<Vector3> around_;         // the entries in reach, as seen from the colour in hand
  std::vector<Mixture> mixtures_;
};

}  // namespace fewhue
