#include "methods/shared/division.hpp"

#include <algorithm>

#include "base/util.hpp"

namespace fewhue {

Cluster::Cluster(Bin* from, Bin* to) : first(from), last(to) {
  std::int64_t squares = 0;
  for (const Bin& bin : *this) {
    tally.add(bin.tally);
    squares += bin.squares;
  }
  error = static_cast<double>(squares) - tally.explained();
}

Design divide(const Problem& problem, int bits, double (*urgency)(const Cluster&),
              Bin* (*split)(const Cluster&)) {
  Bins bins = histogram(problem, bits);
  std::vector<Cluster> clusters = {Cluster(bins.data(), bins.data() + bins.size())};
  const auto priority = [&](const Cluster& c) { return c.last - c.first > 1 ? urgency(c) : -1; };
  std::vector<double> priorities = {priority(clusters[0])};

  while (count_of(clusters) < std::min(problem.colors, count_of(bins))) {
    problem.job.checkpoint(count_of(clusters), problem.colors);
    const auto next = std::max_element(priorities.begin(), priorities.end()) - priorities.begin();
    const Cluster whole = clusters[next];
    Bin* const middle = split(whole);
    clusters[next] = Cluster(whole.first, middle);
    priorities[next] = priority(clusters[next]);
    priorities.push_back(priority(clusters.emplace_back(middle, whole.last)));
  }

  Design design;
  for (const Cluster& cluster : clusters) design.centres.push_back(cluster.tally.mean());
  return design;
}

std::array<Tally, kSlices> slices_of(const Cluster& box, int axis) {
  std::array<Tally, kSlices> slices{};
  for (const Bin& bin : box) slices[slice_of(bin, axis)].add(bin.tally);
  return slices;
}

Bin* cut_after(const Cluster& box, int axis, int slice) {
  return std::partition(box.first, box.last,
                        [&](const Bin& bin) { return slice_of(bin, axis) <= slice; });
}

}  // namespace fewhue
