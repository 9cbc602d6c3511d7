#include "methods/shared/histogram.hpp"

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

std::uint32_t word_of(const Pixel& pixel) {
  std::uint32_t word = 0;
  std::memcpy(&word, pixel.data(), sizeof word);
  return word;
}

// A hash table, as a dense one over four axes would be nearly empty and slow to clear.
class BinIndex {
 public:
  Bins bins;

  Bin& at(std::uint32_t corner) {
    const std::uint32_t slot = find(corner);
    return places_[slot] >= 0 ? bins[places_[slot]] : insert(corner, slot);
  }

 private:
  std::uint32_t find(std::uint32_t corner) const {
    return find_slot(corner, bits_, [&](auto at) {
      return places_[at] < 0 || word_of(bins[places_[at]].corner) == corner;
    });
  }

  Bin& insert(std::uint32_t corner, std::uint32_t slot) {
    places_[slot] = count_of(bins);
    std::memcpy(bins.emplace_back().corner.data(), &corner, sizeof corner);
    if (2 * bins.size() > places_.size()) {
      places_.assign(2 * places_.size(), -1);
      ++bits_;
      for (int i = 0; i < count_of(bins); ++i) places_[find(word_of(bins[i].corner))] = i;
    }
    return bins.back();
  }

  int bits_ = 16;
  std::vector<std::int32_t> places_ = std::vector<std::int32_t>(std::size_t{1} << bits_, -1);
};

}  // namespace

Bins histogram(const Problem& problem, int bits) {
  const std::uint32_t mask = (0xFF00U >> bits & 0xFFU) * 0x01010101U;
  BinIndex index;
  for_each_pixel(problem.sample, problem.space, problem.job, [&](const Pixel& p) {
    const int r = p[0], g = p[1], b = p[2], w = p[3];
    Bin& bin = index.at(word_of(p) & mask);
    bin.tally.add(Tally{{r, g, b, w}, 1});
    bin.squares += r * r + g * g + b * b + w * w;
  });
  return std::move(index.bins);
}

std::vector<Vec4> fullest_means(std::vector<Tally> tallies, int count) {
  std::stable_sort(tallies.begin(), tallies.end(),
                   [](const Tally& a, const Tally& b) { return a.count > b.count; });
  std::vector<Vec4> means;
  for (const Tally& tally : tallies) {
    if (tally.count > 0 && count_of(means) < count) means.push_back(tally.mean());
  }
  return means;
}

}  // namespace fewhue
