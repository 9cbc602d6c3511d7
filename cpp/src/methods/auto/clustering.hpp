// Batch learning on a sample that is grouped by colour. Each group searches only the centres near
// it, and only the points that change cluster update the sums.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "base/util.hpp"
#include "image/space.hpp"
#include "methods/auto/split.hpp"

namespace fewhue {

class Clustering {
 public:
  struct Cluster {
    std::array<double, 4> centre{};
    std::array<std::int32_t, 4> sum{};
    std::int64_t count = 0, squares = 0;
    bool pinned = false;  // its centre never moves

    Point point() const;
    void pin_at(const Point& point);
    double error() const;  // around the centre
  };

  // All that learning changes, so that a step can be taken back.
  struct State {
    std::vector<Cluster> clusters;
    std::vector<std::int32_t> labels;
  };

  // At most `most` free clusters, at the means of as many groups, and then the `fixed` ones.
  // Each group searches `neighbours` centres.
  Clustering(Points points, int most, const Points& fixed, int neighbours,
             const WorkingSpace& space);

  std::vector<Cluster>& clusters() { return state.clusters; }
  int free_count() const { return count_of(groups_); }
  double error() const;
  std::vector<Entry> entries() const;

  // Call after a centre has jumped, and now and then as they drift.
  void find_neighbours();
  void assign();
  // Moves each centre `rate` times the way to its mean. Returns the mean distance to the means.
  double move(double rate);

  // The free clusters, with the error that merging each into its neighbour would add, least first.
  struct Merge {
    double cost;
    int cluster, neighbour;

    bool operator<(const Merge& other) const {
      return cost != other.cost ? cost < other.cost : cluster < other.cluster;
    }
  };
  std::vector<Merge> cheapest_merges() const;

  // Moves up to `most` centres into the worst clusters, while a merge costs less than `worth` times
  // the error of the cluster to be split. Each cost and error is first scaled by up to `luck`, so
  // that tries differ. Returns how many moved.
  int relocate(int most, double worth, double luck, Random& random);

  // A centre whose cluster is mostly one colour goes to that colour exactly.
  void snap_to_majorities();

  State state;

 private:
  Points points_;
  const WorkingSpace& space_;
  std::vector<Group> groups_;
  int neighbours_;
  Points group_means_;
  std::vector<std::int32_t> ranked_, moves_;
};

}  // namespace fewhue
