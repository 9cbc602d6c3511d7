// M. Gervautz and W. Purgathofer, "A simple method for color quantization: octree quantization",
// New Trends in Computer Graphics, 1988. Nothing was tuned.
//
// The deepest nodes are merged first, so a level that still has too many nodes is merged whole
// before the next is touched. The nodes of a level are the bins of a histogram, and only the level
// at which merging stops needs to be built as a tree.
#include <algorithm>
#include <map>

#include "base/util.hpp"
#include "methods/method.hpp"
#include "methods/shared/histogram.hpp"

namespace fewhue {
namespace {

struct Node {
  Tally tally;
  std::vector<Tally> children;
};

// By the lowest colour of each node.
using Level = std::map<Pixel, Node>;

Level parents_of(const Bins& leaves, int depth) {
  Level parents;
  for (const Bin& leaf : leaves) {
    Pixel corner = leaf.corner;
    for (std::uint8_t& value : corner) value &= static_cast<std::uint8_t>(0xFF00 >> (depth - 1));
    Node& parent = parents[corner];
    parent.tally.add(leaf.tally);
    parent.children.push_back(leaf.tally);
  }
  return parents;
}

// Merges the children of the emptiest parents until `surplus` leaves are gone. Of the last parent
// only the emptiest children are merged, or a small palette would collapse to the root.
std::vector<Vec4> prune(const Level& parents, int surplus) {
  std::vector<Node> nodes;
  for (const auto& parent : parents) nodes.push_back(parent.second);
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const Node& a, const Node& b) { return a.tally.count < b.tally.count; });
  std::vector<Vec4> means;
  for (Node& node : nodes) {
    std::vector<Tally>& leaves = node.children;
    std::stable_sort(leaves.begin(), leaves.end(),
                     [](const Tally& a, const Tally& b) { return a.count > b.count; });
    for (; surplus > 0 && leaves.size() > 1; --surplus) {
      leaves[leaves.size() - 2].add(leaves.back());
      leaves.pop_back();
    }
    for (const Tally& leaf : leaves) means.push_back(leaf.mean());
  }
  return means;
}

Proposal design(const Problem& problem) {
  // Four levels nearly always have more nodes than a palette has entries.
  int depth = 4;
  Bins leaves = histogram(problem, depth);
  while (count_of(leaves) <= problem.colors && depth < 8) {
    leaves = histogram(problem, ++depth);
  }

  Level parents = parents_of(leaves, depth);
  while (count_of(parents) > problem.colors) {
    leaves.clear();
    for (const auto& [corner, node] : parents) leaves.push_back({corner, node.tally, 0});
    parents = parents_of(leaves, --depth);
  }
  return {prune(parents, count_of(leaves) - problem.colors)};
}

}  // namespace

Method octree_method() {
  return {{"octree",
           "Merges the deepest, least populated nodes of an eight-level tree",
           "Gervautz and Purgathofer, 1988",
           false,
           {}},
          design};
}

}  // namespace fewhue
