// Which cluster each item belongs to, and the exact mean of each cluster.
#pragma once

#include <cstdint>
#include <vector>

#include "methods/shared/tally.hpp"
#include "simd/learner_kernels.hpp"

namespace fewhue {

class Memberships {
 public:
  static constexpr int kNone = -1;

  Memberships(int items, int clusters) : labels_(items + kRound, kNone), tallies_(clusters) {}

  int cluster_of(int item) const { return labels_[item]; }
  const std::int32_t* labels() const { return labels_.data(); }  // with a spare round
  const std::vector<Tally>& tallies() const { return tallies_; }

  // The item stands for `count` pixels of one colour.
  void move(int item, int cluster, Pixel color, int count) {
    if (labels_[item] == cluster) return;
    if (labels_[item] != kNone) tallies_[labels_[item]].add(color, -count);
    tallies_[cluster].add(color, count);
    labels_[item] = cluster;
  }

  // An empty cluster stays where it was.
  Vec4 mean(int cluster, const Vec4& was) const {
    return tallies_[cluster].count > 0 ? tallies_[cluster].mean() : was;
  }

 private:
  std::vector<std::int32_t> labels_;
  std::vector<Tally> tallies_;
};

}  // namespace fewhue
