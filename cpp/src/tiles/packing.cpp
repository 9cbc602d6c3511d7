#include "tiles/packing.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <unordered_set>

#include "base/random.hpp"
#include "base/util.hpp"
#include "map/exact_table.hpp"

namespace fewhue {
namespace {

using Set = std::bitset<kMaxColors>;  // of places in a list of colours

// No drawing has so many tiles with different sets of colours.
constexpr std::size_t kMostSets = 100'000;
// The tries end after so many looks at a set, which take about a third of a second.
constexpr std::int64_t kMostLooks = 15'000'000;
constexpr int kMostTries = 2000;
// What a set's pull gains each time that it is left over, and how much it varies by chance.
constexpr double kImpatience = 1.1, kLuck = 0.5;

// Those of each tile, without repeats. Nothing if one has too many.
std::optional<std::vector<Set>> sets_of(const Image& image, const Parts& tiles,
                                        const Colors& colors, const std::vector<int>& places,
                                        int room, Job& job) {
  const ExactTable table(colors);
  std::unordered_set<Set> seen;
  std::vector<Set> sets;
  RunOf<Rgba> run;
  for (std::int64_t t = 0; t < tiles.count(); ++t) {
    const Rect tile = tiles[t];
    Set set;
    for (std::int64_t y = tile.top; y < tile.bottom; ++y) {
      if ((t + y) % 256 == 0) job.checkpoint(0.0);
      for (std::int64_t x = tile.left; x < tile.right; x += kRun) {
        const auto count = static_cast<int>(std::min<std::int64_t>(kRun, tile.right - x));
        image.read(y * image.width() + x, count, run.data());
        for (int i = 0; i < count; ++i) {
          // A colour is unknown only if another thread is writing to the image.
          const int place = places[std::max(table.find(run[i]), 0)];
          if (place >= 0) set[place] = true;
        }
      }
    }
    if (static_cast<int>(set.count()) > room || sets.size() == kMostSets) return std::nullopt;
    if (set.any() && seen.insert(set).second) sets.push_back(set);
  }
  return sets;
}

class Packer {
 public:
  Packer(std::vector<Set> sets, int room, std::uint64_t seed)
      : sets_(std::move(sets)), pulls_(sets_.size(), 1), room_(room), random_(seed) {
    for (const Set& set : sets_) sizes_.push_back(static_cast<int>(set.count()));
  }

  std::optional<std::vector<Set>> pack(int palettes, Job& job) {
    for (int tries = 0; tries < kMostTries && looks_ < kMostLooks; ++tries) {
      job.checkpoint(0.0);
      std::vector<int> left(sets_.size());
      std::iota(left.begin(), left.end(), 0);
      std::vector<Set> packed(palettes);
      for (Set& palette : packed) palette = grown(left);
      if (left.empty()) return packed;
      for (const int set : left) pulls_[set] *= kImpatience;
    }
    return std::nullopt;
  }

 private:
  // Takes the sets that it holds out of `left`.
  Set grown(std::vector<int>& left) {
    Set palette;
    for (std::vector<int> fitting = left; !fitting.empty();) {
      const int size = static_cast<int>(palette.count());
      int best = -1;
      double most = 0;
      looks_ += count_of(fitting);
      erase_where(fitting, [&](int set) {
        const auto common = static_cast<int>((sets_[set] & palette).count());
        const int more = sizes_[set] - common;
        if (more == 0 || size + more > room_) return true;
        const double likeness = size == 0 ? more : (common * common + 0.1) / more;
        const double pull = likeness * pulls_[set] * (1 + kLuck * random_.uniform());
        if (pull > most) most = pull, best = set;
        return false;
      });
      if (best >= 0) palette |= sets_[best];
    }
    erase_where(left, [&](int set) { return (sets_[set] & ~palette).none(); });
    return palette;
  }

  const std::vector<Set> sets_;
  std::vector<int> sizes_;
  std::vector<double> pulls_;
  const int room_;
  Random random_;
  std::int64_t looks_ = 0;
};

}  // namespace

std::optional<std::vector<Colors>> pack_tile_palettes(const Image& image, const Parts& tiles,
                                                      const Colors& colors, int palettes,
                                                      const Colors& shared, int room,
                                                      const Request& request, Job& job) {
  Colors needed;
  std::vector<int> places;  // of each colour among those, or -1
  for (const Rgba color : colors) {
    const Rgba entry = request.grid.snap(color);
    const bool is_free = entry == kClear || contains(shared, entry);
    if (!is_free && !contains(needed, entry)) needed.push_back(entry);
    const auto place = std::find(needed.begin(), needed.end(), entry) - needed.begin();
    places.push_back(is_free ? -1 : static_cast<int>(place));
  }
  if (count_of(needed) > palettes * room) return std::nullopt;
  std::optional<std::vector<Set>> sets = sets_of(image, tiles, colors, places, room, job);
  if (sets) sets = Packer(std::move(*sets), room, request.seed).pack(palettes, job);
  if (!sets) return std::nullopt;

  std::vector<Colors> packed(palettes, shared);
  for (int p = 0; p < palettes; ++p) {
    for (int i = 0; i < count_of(needed); ++i) {
      if ((*sets)[p][i]) packed[p].push_back(needed[i]);
    }
  }
  return packed;
}

}  // namespace fewhue
