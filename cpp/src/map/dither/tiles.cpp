// Threshold tiles: Bayer's (1973), and blue noise by filling the largest void, after Ulichney's
// void-and-cluster method (1993).
#include <algorithm>
#include <vector>

#include "base/random.hpp"
#include "map/dither/tiles.hpp"

namespace fewhue {
namespace {

ThresholdTile make_bayer() {
  ThresholdTile tile{};
  for (int at = 0; at < kTileRanks; ++at) {
    const int x = at % kTileSide, y = at / kTileSide;
    int rank = 0;
    for (int bit = 0; 1 << bit < kTileSide; ++bit) {
      rank = rank << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    }
    tile[at] = rank;
  }
  return tile;
}

ThresholdTile make_blue_noise() {
  constexpr int kReach = 10, kTaken = 1 << 30;
  // A Gaussian of sigma 1.6, as powers of exp(-1 / (2 sigma^2)).
  std::array<int, 2 * kReach * kReach + 1> bell{};
  double height = 1 << 24;
  for (int& value : bell) {
    value = static_cast<int>(height);
    height *= 0.8226;
  }
  // A little noise decides between equal voids, which would otherwise fill in a lattice.
  Random random(0);
  std::vector<int> crowding(kTileRanks);
  for (int& value : crowding) value = random.below(1 << 12);

  const auto least_in = [](const int* row) {
    int least = kTaken;
    for (int x = 0; x < kTileSide; ++x) least = std::min(least, row[x]);
    return least;
  };
  std::array<int, kTileSide> row_least{};
  for (int y = 0; y < kTileSide; ++y) row_least[y] = least_in(&crowding[y * kTileSide]);

  ThresholdTile tile{};
  for (int rank = 0; rank < kTileRanks; ++rank) {
    const auto emptiest = std::min_element(row_least.begin(), row_least.end());
    const auto first = crowding.begin() + (emptiest - row_least.begin()) * kTileSide;
    const auto at =
        static_cast<int>(std::find(first, crowding.end(), *emptiest) - crowding.begin());
    tile[at] = rank;
    crowding[at] += kTaken;
    for (int dy = -kReach; dy <= kReach; ++dy) {
      const int row = (at / kTileSide + dy + kTileSide) % kTileSide * kTileSide;
      for (int dx = -kReach; dx <= kReach; ++dx) {
        crowding[row + (at + dx + kTileSide) % kTileSide] += bell[dx * dx + dy * dy];
      }
      row_least[row / kTileSide] = least_in(&crowding[row]);
    }
  }
  return tile;
}

}  // namespace

const ThresholdTile& bayer_tile() {
  static const ThresholdTile tile = make_bayer();
  return tile;
}

const ThresholdTile& blue_noise_tile() {
  static const ThresholdTile tile = make_blue_noise();
  return tile;
}

}  // namespace fewhue
