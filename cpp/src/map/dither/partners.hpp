// How the ordered dithers mix a palette of close shades: an entry has a partner in each direction,
// and a pixel is mixed from its nearest entry and the partners that lie toward it.
#pragma once

#include "map/mapping.hpp"

namespace fewhue {

class Partners {
 public:
  // With `inks`, the tone matters more than specks, and a partner may be at any distance.
  Partners(const Mapping& mapping, bool inks);
  Partners(const Partners&) = delete;

  // The run's indices must be the nearest entries.
  void mix(const OrderedRun& run) const { dithering_kernels().ordered.mix_partners(table_, run); }

 private:
  PartnerTable table_{};
  Colors partners_;
};

}  // namespace fewhue
