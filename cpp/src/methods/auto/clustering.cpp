#include "methods/auto/clustering.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/util.hpp"

namespace fewhue {

Point Clustering::Cluster::point() const {
  // Truncation rounds here, as the offset makes every coordinate positive.
  const auto rounded = [this](int c) { return static_cast<int>(centre[c] + 2048.5) - 2048; };
  return {rounded(0), rounded(1), rounded(2), rounded(3)};
}

void Clustering::Cluster::pin_at(const Point& point) {
  std::copy(point.begin(), point.end(), centre.begin());
  pinned = true;
}

double Clustering::Cluster::error() const {
  auto total = static_cast<double>(squares);
  for (int c = 0; c < 4; ++c)
    total += centre[c] * (static_cast<double>(count) * centre[c] - 2.0 * sum[c]);
  return total;
}

Clustering::Clustering(Points points, int most, const Points& fixed, int neighbours,
                       const WorkingSpace& space)
    : points_(std::move(points)),
      space_(space),
      groups_(split_into_groups(points_, most, space.translucent())),
      neighbours_(neighbours),
      group_means_(count_of(groups_)),
      ranked_(kNeighbours * group_means_.xy.size()),
      moves_(points_.xy.size()) {
  state.labels.resize(points_.xy.size());
  state.clusters.resize(groups_.size() + fixed.size());
  for (int g = 0; g < free_count(); ++g) {
    const Moments& m = groups_[g].moments;
    Cluster& cluster = state.clusters[g];
    cluster.count = m.count;
    for (int c = 0; c < 4; ++c) {
      cluster.sum[c] = static_cast<std::int32_t>(m.sum[c]);
      cluster.squares += m.product[c][c];
      cluster.centre[c] = static_cast<double>(m.sum[c]) / static_cast<double>(m.count);
    }
    group_means_.set(g, cluster.point());
    std::fill_n(&state.labels[groups_[g].first], m.count, g);
  }
  for (int i = 0; i < fixed.size(); ++i) state.clusters[free_count() + i].pin_at(fixed[i]);
}

double Clustering::error() const {
  double total = 0;
  for (const Cluster& cluster : state.clusters) total += cluster.error();
  return total;
}

std::vector<Entry> Clustering::entries() const {
  std::vector<Entry> entries(state.clusters.size());
  for (int i = 0; i < count_of(entries); ++i) entries[i] = entry_for(state.clusters[i].point(), i);
  return entries;
}

void Clustering::find_neighbours() {
  assert(neighbours_ > 0 && neighbours_ <= kNeighbours);
  const std::vector<Entry> all = entries();
  kernels().clustering.rank_entries(group_means_.span(), free_count(), all.data(), count_of(all),
                                    neighbours_, ranked_.data(), count_of(group_means_.xy));
}

void Clustering::assign() {
  const Kernels& k = kernels();
  const std::vector<Entry> all = entries();
  const int searched = std::min(neighbours_, count_of(all));
  std::array<Entry, kNeighbours> near{};
  int moved = 0;
  for (int g = 0; g < free_count(); ++g) {
    for (int r = 0; r < searched; ++r) near[r] = all[ranked_[r * group_means_.xy.size() + g] & 255];
    moved += k.clustering.find_moves(points_.span(), state.labels.data(), groups_[g].first,
                                     groups_[g].count(), near.data(), searched, &moves_[moved]);
  }
  Cluster* const clusters = state.clusters.data();
  for (int m = 0; m < moved; ++m) {
    const int i = moves_[m] >> 8, label = moves_[m] & 255;
    const Point p = points_[i];
    const int squares = squared_distance(p, Point{});
    Cluster &from = clusters[state.labels[i]], &to = clusters[label];
    state.labels[i] = label;
    for (int c = 0; c < 4; ++c) from.sum[c] -= p[c];
    from.count -= 1;
    from.squares -= squares;
    for (int c = 0; c < 4; ++c) to.sum[c] += p[c];
    to.count += 1;
    to.squares += squares;
  }
}

double Clustering::move(double rate) {
  double travelled = 0;
  for (Cluster& cluster : state.clusters) {
    if (cluster.pinned || cluster.count == 0) continue;
    const double each = 1 / static_cast<double>(cluster.count);
    double squares = 0;
    for (int c = 0; c < 4; ++c) {
      const double step = cluster.sum[c] * each - cluster.centre[c], extent = space_.extent(c);
      cluster.centre[c] = std::min(std::max(cluster.centre[c] + rate * step, -extent), extent);
      squares += step * step;
    }
    travelled += std::sqrt(squares);
  }
  return travelled / free_count();
}

// Ward's cost: n m / (n + m) times the squared distance between the centres.
std::vector<Clustering::Merge> Clustering::cheapest_merges() const {
  const std::vector<Cluster>& all = state.clusters;
  if (all.size() < 2) return {};
  Points centres(free_count());
  for (int i = 0; i < free_count(); ++i) centres.set(i, all[i].point());
  const int stride = count_of(centres.xy);
  std::vector<std::int32_t> ranked(ranked_.size());
  kernels().clustering.rank_entries(centres.span(), free_count(), entries().data(), count_of(all),
                                    2, ranked.data(), stride);

  std::vector<Merge> merges;
  for (int i = 0; i < free_count(); ++i) {
    if (all[i].pinned) continue;
    const int other = (ranked[i] & 255) == i ? ranked[stride + i] & 255 : ranked[i] & 255;
    const auto n = static_cast<double>(all[i].count), m = static_cast<double>(all[other].count);
    const double weight = all[other].pinned || n == 0 ? n : n * m / (n + m);
    merges.push_back({weight * squared_distance(centres[i], all[other].point()), i, other});
  }
  std::sort(merges.begin(), merges.end());
  return merges;
}

int Clustering::relocate(int most, double worth, double luck, Random& random) {
  std::vector<Cluster>& all = state.clusters;
  std::vector<std::pair<double, int>> worst;
  worst.reserve(all.size());
  for (int i = 0; i < count_of(all); ++i)
    worst.emplace_back(-all[i].error() * (1 + luck * random.uniform()), i);
  std::sort(worst.begin(), worst.end());

  std::array<bool, kMaxColors> touched{};
  std::array<int, kMaxColors> newcomer{};  // to each cluster that is split
  newcomer.fill(-1);
  int count = 0;
  auto target = worst.begin();
  std::vector<Merge> merges = cheapest_merges();
  for (Merge& merge : merges) merge.cost *= 1 + luck * random.uniform();
  std::sort(merges.begin(), merges.end());
  for (const Merge& merge : merges) {
    if (touched[merge.cluster] || touched[merge.neighbour]) continue;
    touched[merge.cluster] = touched[merge.neighbour] = true;
    while (target != worst.end() && touched[target->second] && !all[target->second].pinned)
      ++target;
    if (count == most || target == worst.end() || merge.cost >= -target->first * worth) break;
    touched[target->second] = true;
    newcomer[target->second] = merge.cluster;
    ++target;
    ++count;
  }
  if (count == 0) return 0;

  // Each newcomer starts halfway to a member that is drawn in favour of the far ones.
  std::array<int, kMaxColors> best{};
  const int stride = std::max(points_.size() / (32 * count_of(all)), 1);
  for (int i = random.below(stride); i < points_.size(); i += stride) {
    const int label = state.labels[i];
    if (newcomer[label] < 0) continue;
    const Point p = points_[i];
    const int score = squared_distance(p, all[label].point()) * (1 + random.below(16));
    if (score <= best[label]) continue;
    best[label] = score;
    for (int c = 0; c < 4; ++c) all[newcomer[label]].centre[c] = (all[label].centre[c] + p[c]) / 2;
  }
  return count;
}

// Boyer and Moore's majority vote, and a count to confirm it.
void Clustering::snap_to_majorities() {
  std::array<int, kMaxColors> candidate{}, lead{}, votes{};
  const auto same = [this](int i, int j) {
    return ((points_.xy[i] ^ points_.xy[j]) | (points_.zw[i] ^ points_.zw[j])) == 0;
  };
  for (int i = 0; i < points_.size(); ++i) {
    const int label = state.labels[i];
    candidate[label] = lead[label] == 0 ? i : candidate[label];
    lead[label] += same(i, candidate[label]) ? 1 : -1;
  }
  for (int i = 0; i < points_.size(); ++i)
    votes[state.labels[i]] += same(i, candidate[state.labels[i]]) ? 1 : 0;
  for (int i = 0; i < free_count(); ++i) {
    Cluster& cluster = state.clusters[i];
    if (cluster.pinned || votes[i] <= cluster.count / 2) continue;
    for (int c = 0; c < 4; ++c) cluster.centre[c] = points_[candidate[i]][c];
  }
}

}  // namespace fewhue
