#include "methods/shared/lloyd.hpp"

#include <array>
#include <cstdint>

#include "methods/shared/network.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {

Proposal lloyd(const Problem& problem, const ColorTiles& colors, std::vector<Vec4> centres) {
  constexpr int kUnassigned = kMaxColors;
  const auto find_changes = more_kernels().learner.find_changes;
  std::vector<std::int32_t> labels(colors.size() + kNeuronGroup, kUnassigned);
  std::vector<Tally> tallies(kUnassigned + 1);
  std::array<std::int32_t, kTileColors + kNeuronGroup> changes{};

  Training training(problem);
  while (training.goes_on(centres)) {
    const Network network(problem.space, centres);
    for (const Tile& tile : colors.tiles()) {
      training.tick();
      const int changed =
          find_changes(tile, colors[0].data(), labels.data(), network.neurons(), changes.data());
      for (int i = 0; i < changed; ++i) {
        const int color = changes[i] >> 8, centre = changes[i] & 255;
        tallies[labels[color]].add(colors[color], -colors.count(color));
        tallies[centre].add(colors[color], colors.count(color));
        labels[color] = centre;
      }
    }
    for (int i = 0; i < count_of(centres); ++i) {
      if (tallies[i].count > 0) centres[i] = tallies[i].mean();
    }
  }
  return training.result();
}

}  // namespace fewhue
