#include "compress/string_tree.hpp"

#include <algorithm>

#include "base/util.hpp"
#include "formats/lzw.hpp"

namespace fewhue {
namespace {

// A string under way is a key: cost << kNodeBits | node. Costs count from the best string so far.
constexpr int kNodeBits = 12, kTreeNodes = 1 << kNodeBits;
constexpr int key_of(int cost) { return cost * kTreeNodes; }
constexpr int node_of(int key) { return key & (kTreeNodes - 1); }

// A string is given up when it is this far behind the best. More is slower, and gains little.
constexpr int kMargin = 10 * kBit;
// What covering a pixel without a choice of entries is worth.
constexpr int kSettledRate = kBit / 10;

}  // namespace

TreePalette::TreePalette(const Points& fine, int transparent_index)
    : size(fine.size()),
      transparent(transparent_index),
      neighbour_count(std::min(size - (transparent >= 0 ? 1 : 0), kNeighbours)) {
  for (int i = 0; i < size; ++i) points[i] = tree_point(fine.xy[i], fine.zw[i]);
  std::array<std::int32_t, kMaxColors> keys{};
  for (int i = 0; i < size && neighbour_count > 0; ++i) {
    for (int k = 0; k < size; ++k) keys[k] = error_cost(points[i], points[k], 1 << 22) << 8 | k;
    keys[i] = i - kMaxColors;
    if (transparent >= 0) keys[transparent] = INT32_MAX;
    std::partial_sort(keys.begin(), keys.begin() + neighbour_count, keys.begin() + size);
    for (int k = 0; k < neighbour_count; ++k) neighbours[i][k] = static_cast<std::uint8_t>(keys[k]);
  }
}

StringTree::StringTree(const TreePalette& palette)
    : palette_(palette),
      nodes_(kTreeNodes),
      parents_(kTreeNodes),
      lengths_(kTreeNodes, 1),
      open_(kTreeNodes + 1),
      longer_(kTreeNodes + 1),
      queue_(kTreeNodes + 1),
      symbols_(1 << lzw_symbol_bits(palette.size)),
      end_(kTreeNodes - 1) {  // two codes are no strings, and node 0 is none
  clear();
}

void StringTree::clear() {
  for (int s = 0; s < symbols_; ++s) nodes_[s + 1] = {0, 0, 0, static_cast<std::uint16_t>(s)};
  next_ = symbols_ + 1;
  previous_ = 0;
}

int StringTree::code_bits() const {
  int bits = 3;
  while (next_ >> bits != 0) ++bits;
  return bits;
}

// Makes node `next_`, unless the string is known.
bool StringTree::add(int parent, int symbol) {
  Node& above = nodes_[parent];
  const bool stays = symbol == palette_.transparent;
  std::uint16_t& head = stays ? above.stay_child : above.child;
  for (int node = head; node != 0; node = nodes_[node].sibling) {
    if (nodes_[node].symbol == symbol) return false;
  }
  nodes_[next_] = {0, head, 0, static_cast<std::uint16_t>(symbol)};
  parents_[next_] = static_cast<std::uint16_t>(parent);
  lengths_[next_] = static_cast<std::uint16_t>(lengths_[parent] + 1);
  head = static_cast<std::uint16_t>(next_);
  return true;
}

void StringTree::take_back(int parent) {
  Node& above = nodes_[parent];
  (above.stay_child == next_ ? above.stay_child : above.child) = nodes_[next_].sibling;
}

// Breadth first, a pixel at a time. The lists grow without branches, which no CPU could predict.
int StringTree::search(Wishes& wishes, std::int64_t first, int rate) {
  const Node* const nodes = nodes_.data();
  const TreePoint* const points = palette_.points.data();
  std::int32_t *open = open_.data(), *longer = longer_.data(), *const queue = queue_.data();
  const Wish* wish = nullptr;
  int ready = wishes.from(first, wish), open_count = 0, best = 0, cost = 0;
  const int bound = key_of(kMargin);

  for (std::int64_t at = first; ready > 0;) {
    const Wish w = *wish;
    const int worth = w.is_free ? rate : kSettledRate;
    int queued = 0, count = 0, least = INT32_MAX;
    const auto offer = [&](int key, bool exists) {
      longer[count] = key;
      count += (exists & (key < bound)) ? 1 : 0;
      least = std::min(least, exists ? key : INT32_MAX);
    };
    const auto entry_key = [&](int symbol) {
      return key_of(std::min(error_cost(w.target, points[symbol], w.weight) - w.least, kForbidden));
    };

    if (at == first) {
      if (w.stay < kForbidden) offer(key_of(w.stay) + palette_.transparent + 1, true);
      if (w.entry >= 0) offer(w.entry + 1, true);
      for (int k = 1; w.is_free && k < palette_.neighbour_count; ++k) {
        const int symbol = palette_.neighbours[w.entry][k];
        offer(entry_key(symbol) + symbol + 1, true);
      }
    } else {
      const int stay = key_of(w.stay);
      for (int i = 0; i < open_count; ++i) {
        const Node node = nodes[node_of(open[i])];
        const int so_far = open[i] - node_of(open[i]) - key_of(worth + cost);
        offer(so_far + stay + node.stay_child, node.stay_child != 0);
        queue[queued] = so_far + node.child;
        queued += node.child != 0 ? 1 : 0;
      }
      const auto each_child = [&](auto visit) {
        for (int i = 0; i < queued; ++i) {
          const int key = queue[i];
          const Node node = nodes[node_of(key)];
          queue[queued] = key - node_of(key) + node.sibling;
          queued += node.sibling != 0 ? 1 : 0;
          visit(key, node.symbol);
        }
      };
      if (w.is_free) {
        each_child([&](int key, int symbol) { offer(key + entry_key(symbol), true); });
      } else if (w.entry >= 0) {
        each_child([&](int key, int symbol) { offer(key, symbol == w.entry); });
      }
    }
    if (count == 0) break;
    // `cost` is what the open keys must lose to count from the best string.
    const bool is_best = least < kTreeNodes || at == first;
    cost = is_best ? least >> kNodeBits : 0;
    best = is_best ? node_of(least) : best;
    std::swap(open, longer);
    open_count = count;
    ++at, ++wish;
    if (--ready == 0) ready = wishes.from(at, wish);
  }
  return best;
}

StringTree::Choice StringTree::choose(Wishes& wishes, std::int64_t first, int rate,
                                      std::uint8_t* symbols) {
  // The string before gains this one's first symbol. If that is its own first, it can serve at
  // once.
  const bool grows = previous_ != 0 && !is_full();
  const bool guessed = grows && add(previous_, previous_first_);
  Choice choice{};
  const int best = search(wishes, first, rate);
  assert(best != 0);
  choice.length = lengths_[best];
  for (int i = choice.length - 1, node = best; i >= 0; --i, node = parents_[node])
    symbols[i] = static_cast<std::uint8_t>(nodes_[node].symbol);

  if (grows && symbols[0] != previous_first_) {
    if (guessed) take_back(previous_);
    add(previous_, symbols[0]);
  }
  next_ += grows ? 1 : 0;
  previous_ = best;
  previous_first_ = symbols[0];

  const Wish* wish = nullptr;
  for (int done = 0; done < choice.length;) {
    const int count = std::min(wishes.from(first + done, wish), choice.length - done);
    for (int i = 0; i < count; ++i) choice.free_pixels += wish[i].is_free ? 1 : 0;
    done += count;
  }
  return choice;
}

}  // namespace fewhue
