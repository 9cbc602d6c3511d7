// The constants were tuned on 16 photos of 256x224, for SSIMULACRA2 and squared error together.
#include "tiles/learning.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/random.hpp"
#include "base/util.hpp"
#include "methods/auto/split.hpp"
#include "survey/spots.hpp"
#include "tiles/blocks.hpp"

namespace fewhue {
namespace {

// A larger picture is learnt from so many of its blocks.
constexpr int kMostBlocks = 2048;
// For each effort. In the first half of these rounds each palette is designed afresh for its tiles,
// which frees the entries from their old places. Four times as many gain half a point.
constexpr std::array kRounds = {2, 10, 40};
// These follow, with the entries on the grid of `bits`.
constexpr int kGridRounds = 3;
// Tiles are first grouped by their mean colours, with so much less weight on lightness: a palette
// holds many shades of one hue well.
constexpr int kLightnessDivisor = 4;
// A vacancy goes to the best of so many pixels, as judged by one pixel in so many.
constexpr int kCandidates = 8, kJudgeStep = 5;

using Place = std::array<double, 4>;

Points centres_of(Points points, int most) {
  const std::vector<Group> groups = split_into_groups(points, most, false);
  Points centres(count_of(groups));
  for (int g = 0; g < centres.size(); ++g) {
    const Moments& m = groups[g].moments;
    const auto mean = [&](int c) { return static_cast<int>(m.sum[c] / m.count); };
    centres.set(g, {mean(0), mean(1), mean(2), 0});
  }
  return centres;
}

Blocks sample_of(const Image& image, const Parts& tiles, const WorkingSpace& space,
                 Random& random) {
  Blocks blocks(image, space);
  const std::vector<std::int64_t> chosen = stratified_spots(tiles.count(), kMostBlocks, random).at;
  for (const std::int64_t tile : chosen) {
    const Parts parts = blocks_of(tiles[tile]);
    for (const auto part :
         stratified_spots(parts.count(), kMostBlocks / count_of(chosen), random).at)
      blocks.add(tile, parts[part]);
  }
  blocks.finish();
  return blocks;
}

class TileLearner {
 public:
  TileLearner(const Image& image, const Parts& tiles, int palettes, const Colors& shared, int room,
              const Request& request, Job& job)
      : space_(request.space, false),
        grid_(request.grid),
        job_(job),
        random_(request.seed),
        blocks_(sample_of(image, tiles, space_, random_)),
        shared_(shared),
        room_(room),
        palettes_(palettes, shared) {
    const std::vector<Blocks::Block>& all = blocks_.all();
    for (int i = 0; i < count_of(all); ++i) {
      if (all[i].count == 0) continue;
      if (tiles_.empty() || all[tiles_.back().first].tile != all[i].tile) tiles_.push_back({i});
      tiles_.back().end = i + 1;
    }
  }

  std::vector<Colors> learn(int rounds) {
    if (tiles_.empty()) return palettes_;
    group_by_means();
    for (int round = 0; round < rounds + kGridRounds; ++round) {
      job_.checkpoint(round, rounds + kGridRounds);
      on_grid_ = round >= rounds;
      if (round > 0) choose_palettes();
      for (int p = 0; p < count_of(palettes_); ++p) {
        const bool was_idle = employ(p);
        if (was_idle || 2 * round < rounds) start_afresh(p);
        improve(p);
        top_up(p);
      }
    }
    return palettes_;
  }

 private:
  struct Tile {
    int first, end = 0;  // blocks
    int palette = 0;
    float cost = 0;
  };

  Rgba color_at(const Place& place) const {
    return snapped(space_.color_at(space_.position(place)));
  }

  // The nearest of the grid's colours around one, which rounding each channel often misses.
  Rgba snapped(Rgba color) const {
    if (!on_grid_ || !grid_.is_coarse()) return color;
    const int reach = 255 / (2 * grid_.fewest_steps());
    Colors corners;
    for (int corner = 0; corner < 8; ++corner) {
      const auto level = [&](int c) {
        return std::clamp(channel(color, c) + ((corner >> c & 1) != 0 ? reach : -reach), 0, 255);
      };
      corners.push_back(grid_.snap(pack(level(0), level(1), level(2), 255)));
    }
    return corners[nearest_keys(space_.points({color}), entries_for(space_.points(corners)))[0] &
                   255];
  }

  void group_by_means() {
    Points means(count_of(tiles_));
    for (int t = 0; t < means.size(); ++t) {
      std::array<std::int64_t, 3> sums{};
      int count = 0;
      for_each_pixel(tiles_[t], [&](int i, float) {
        for (int c = 0; c < 3; ++c) sums[c] += blocks_.points()[i][c];
        ++count;
      });
      const auto mean = [&](int c) { return static_cast<int>(sums[c] / count); };
      means.set(t, {mean(0) / kLightnessDivisor, mean(1), mean(2), 0});
    }
    const std::vector<std::int32_t> keys =
        nearest_keys(means, entries_for(centres_of(means, count_of(palettes_))));
    for (int t = 0; t < means.size(); ++t) tiles_[t].palette = keys[t] & 255;
  }

  template <class Visit>
  void for_each_pixel(const Tile& tile, Visit visit) const {
    for (int b = tile.first; b < tile.end; ++b) {
      const Blocks::Block& block = blocks_.all()[b];
      for (int i = block.first; i < block.first + block.count; ++i) visit(i, block.weight);
    }
  }

  template <class Visit>
  void for_each_pixel_of(int p, Visit visit) const {
    for (const Tile& tile : tiles_) {
      if (tile.palette == p) for_each_pixel(tile, visit);
    }
  }

  // If a palette has no tile, it takes the one that is shown worst. Returns whether it had none.
  bool employ(int p) {
    if (any_of(tiles_, [p](const Tile& tile) { return tile.palette == p; })) return false;
    Tile& worst = *std::max_element(tiles_.begin(), tiles_.end(),
                                    [](const Tile& a, const Tile& b) { return a.cost < b.cost; });
    worst.palette = p, worst.cost = -1;
    return true;
  }

  void start_afresh(int p) {
    Colors own;
    for_each_pixel_of(p, [&](int i, float) { own.push_back(blocks_.colors()[i]); });
    const Points centres = centres_of(space_.points(own), room_);
    palettes_[p] = shared_;
    for (int i = 0; i < centres.size(); ++i) {
      const Point point = centres[i];
      palettes_[p].push_back(color_at({1.0 * point[0], 1.0 * point[1], 1.0 * point[2], 0}));
    }
  }

  void choose_palettes() {
    for (int p = 0; p < count_of(palettes_); ++p) {
      const Blocks::Entries entries(space_.points(palettes_[p]));
      blocks_.search(entries, 0, count_of(blocks_.all()));
      for (Tile& tile : tiles_) {
        float cost = 0;
        for (int b = tile.first; b < tile.end; ++b)
          cost += blocks_.all()[b].weight * blocks_.cost(blocks_.all()[b], entries);
        if (p == 0 || cost < tile.cost) tile.cost = cost, tile.palette = p;
      }
    }
  }

  // Moves each entry to the mean of its pixels. Those that have none, or meet another, are dropped.
  void improve(int p) {
    const Blocks::Entries entries(space_.points(palettes_[p]));
    for (const Tile& tile : tiles_) {
      if (tile.palette == p) blocks_.search(entries, tile.first, tile.end);
    }
    std::vector<Place> sums(palettes_[p].size());  // The last coordinate is the weight.
    for_each_pixel_of(p, [&](int i, double weight) {
      const Point point = blocks_.points()[i];
      Place& sum = sums[blocks_.entry_of(i)];
      for (int c = 0; c < 4; ++c) sum[c] += weight * (c < 3 ? point[c] : 1);
    });
    Colors moved = shared_;
    for (std::size_t i = shared_.size(); i < sums.size(); ++i) {
      const auto [x, y, z, weight] = sums[i];
      if (weight == 0) continue;
      const Rgba color = color_at({x / weight, y / weight, z / weight, 0});
      if (!contains(moved, color)) moved.push_back(color);
    }
    palettes_[p] = moved.empty() ? Colors{kOpaqueBits} : moved;
  }

  // Fills each vacancy with the best of a few pixels that are shown badly.
  void top_up(int p) {
    Colors& palette = palettes_[p];
    if (count_of(palette) == count_of(shared_) + room_) return;
    Colors own;
    std::vector<float> weights;
    int seen = 0;
    for_each_pixel_of(p, [&](int i, float weight) {
      if (seen++ % kJudgeStep == 0) own.push_back(blocks_.colors()[i]), weights.push_back(weight);
    });
    const Points points = space_.points(own);
    std::vector<std::int32_t> keys = nearest_keys(points, entries_for(space_.points(palette)));
    while (count_of(palette) < count_of(shared_) + room_) {
      std::vector<double> below(own.size());
      double total = 0;
      for (int i = 0; i < points.size(); ++i)
        below[i] = total +=
            weights[i] * static_cast<float>((keys[i] >> 8) + squared_distance(points[i], {}));
      Rgba best = kClear;
      std::vector<std::int32_t> best_keys;
      float most = 0;
      for (int tries = 0; tries < kCandidates && total > 0; ++tries) {
        const auto drawn = std::lower_bound(below.begin(), below.end(), random_.uniform() * total);
        const Rgba color = snapped(own[drawn - below.begin()]);
        if (contains(palette, color)) continue;
        std::vector<std::int32_t> others =
            nearest_keys(points, entries_for(space_.points({color})));
        float gain = 0;
        for (int i = 0; i < points.size(); ++i) {
          others[i] = std::min(others[i], keys[i]);
          gain += weights[i] * static_cast<float>((keys[i] >> 8) - (others[i] >> 8));
        }
        if (gain > most) most = gain, best = color, best_keys = std::move(others);
      }
      if (best == kClear) return;
      palette.push_back(best);
      keys = std::move(best_keys);
    }
  }

  const WorkingSpace space_;
  const Grid& grid_;
  Job& job_;
  Random random_;
  Blocks blocks_;
  const Colors& shared_;
  const int room_;
  std::vector<Colors> palettes_;
  std::vector<Tile> tiles_;  // those of the sample that have an opaque pixel
  bool on_grid_ = false;
};

}  // namespace

std::vector<Colors> learn_tile_palettes(const Image& image, const Parts& tiles, int palettes,
                                        const Colors& shared, int room, const Request& request,
                                        Job& job) {
  return TileLearner(image, tiles, palettes, shared, room, request, job)
      .learn(kRounds.at(request.settings.integer("effort")));
}

}  // namespace fewhue
