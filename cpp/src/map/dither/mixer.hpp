// Writes a colour as a mixture of up to four entries, for the ordered dithers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/hash.hpp"
#include "map/dither/damping.hpp"
#include "map/dither/light.hpp"
#include "map/nearest.hpp"

namespace fewhue {

struct Mixture {
  static constexpr int kOthers = 3;

  Rgba color = 1;           // no pixel has this: it is clear, with hidden colour
  std::uint16_t error = 0;  // of the main entry alone
  std::uint8_t main = 0;
  // The other entries take ranks from the dark end if they are darker than the main one, and else
  // from the light end, so that patterns join up across a gradient.
  std::array<std::uint8_t, kOthers> other{};
  std::array<std::int16_t, kOthers> ranks{};  // negative from the light end
};

// Belongs to one thread.
class Mixer {
 public:
  // Inks are mixed exactly; with a finer palette, one or two neighbours of the nearest entry do.
  Mixer(const Mapping& mapping, const GreyGuard& guard, const DampingPlanner& planner);

  const Mixture& mixture(Rgba color) {
    Mixture& slot = cache_[home_slot(color, 16) & (cache_.size() - 1)];
    if (slot.color != color) slot = mix(color);
    return slot;
  }

 private:
  using Value = std::array<float, 4>;  // premultiplied, so that mixtures are linear
  struct Part {
    int entry = 0;
    float share = 0;
  };
  using Parts = std::array<Part, Mixture::kOthers>;

  bool stays_grey(Rgba color) const { return keeps_greys_ && chroma(color) <= kGreyChroma; }
  Value value_of(Rgba color) const;
  Rgba color_of(const Value& value) const;
  int entry_beyond(const Value& mixed, const Value& missing, float close);
  Parts mix_neighbours(const Value& wanted, int nearest);
  Parts mix_inks(Rgba color, int& main) const;
  Mixture mix(Rgba color);

  const Colors& palette_;
  const GreyGuard& guard_;
  const bool inks_, keeps_greys_;
  Mapper mapper_;
  const float furthest_;  // that a neighbour may be
  const LightTables* light_;
  std::vector<Value> entries_;
  std::vector<float> close_;  // the squared distance within which an entry's neighbours lie
  std::vector<Mixture> cache_;
};

}  // namespace fewhue
