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

// A string is given up when it is this far behind the best. A bit more takes 4% longer, for
// frames 0.3% smaller.
constexpr int kMargin = 7 * kBit;
// What covering a pixel without a choice of entries is worth.
constexpr int kSettledRate = kBit / 10;

}  // namespace

TreePalette::TreePalette(const Points& fine, int transparent_index)
    : size(fine.size()),
      transparent(transparent_index),
      neighbour_count(std::min(size - (transparent >= 0 ? 1 : 0), kLiterals)),
      neighbours(neighbours_of(fine, transparent)) {
  for (int i = 0; i < size; ++i) points[i] = tree_point(fine.xy[i], fine.zw[i]);
}

StringTree::StringTree(const TreePalette& palette, const TreePoint& along)
    : palette_(palette),
      nodes_(kTreeNodes),
      parents_(kTreeNodes),
      lengths_(kTreeNodes, 1),
      open_(kTreeNodes + 1),
      longer_(kTreeNodes + 1),
      queue_(kTreeNodes + 1),
      errors_(kTreeNodes),
      wanted_(kTreeNodes + 1),
      along_(along),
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
  TreePoint *const errors = errors_.data(), *const queue_wanted = wanted_.data();
  const TreePoint along = along_;
  const Wish* wish = nullptr;
  int ready = wishes.from(first, wish), open_count = 0, best = 0, cost = 0;
  const int bound = key_of(kMargin);

  for (std::int64_t at = first; ready > 0;) {
    Wish w = *wish;
    const int worth = w.is_free ? rate : kSettledRate;
    int queued = 0, count = 0, least = INT32_MAX;
    const auto offer = [&](int key, bool exists) {
      longer[count] = key;
      count += (exists & (key < bound)) ? 1 : 0;
      least = std::min(least, exists ? key : INT32_MAX);
    };
    // The key of a string whose last pixel is free, and shows a point.
    const auto showing = [&](int key, const TreePoint& wanted, const TreePoint& shown) {
      const TreePoint error = difference(wanted, shown);
      errors[node_of(key)] = error;
      // Bounds that are not constants compile without branches.
      const float bounded =
          std::min(std::max(squared(error) * w.weight, w.least - kForbidden), w.least + kForbidden);
      return key + key_of(static_cast<int>(bounded - w.least));
    };
    // A pixel without a choice of entries passes no error on.
    const auto settled = [&](int key) {
      errors[node_of(key)] = {};
      return key;
    };
    const auto each_child = [&](auto visit) {
      for (int i = 0; i < queued; ++i) {
        const int key = queue[i];
        const Node node = nodes[node_of(key)];
        queue[queued] = key - node_of(key) + node.sibling;
        visit(i, key, node.symbol);
        queued += node.sibling != 0 ? 1 : 0;
      }
    };
    const int stay = key_of(w.stay);
    const bool may_stay = w.stay < kForbidden;

    if (at == first && w.is_free) {
      const TreePoint wanted = with_carry(w.target, error_, along);
      w.least = squared(difference(wanted, points[w.entry])) * w.weight;
      if (may_stay) offer(showing(stay + palette_.transparent + 1, wanted, w.under), true);
      for (int k = 0; k < palette_.neighbour_count; ++k) {
        const int symbol = palette_.neighbours[w.entry][k];
        offer(showing(symbol + 1, wanted, points[symbol]), true);
      }
    } else if (at == first) {
      if (may_stay) offer(settled(stay + palette_.transparent + 1), true);
      if (w.entry >= 0) offer(settled(w.entry + 1), true);
    } else if (w.is_free) {
      for (int i = 0; i < open_count; ++i) {
        const Node node = nodes[node_of(open[i])];
        const int so_far = open[i] - node_of(open[i]) - key_of(worth + cost);
        const TreePoint wanted = with_carry(w.target, errors[node_of(open[i])], along);
        if (may_stay)
          offer(showing(so_far + stay + node.stay_child, wanted, w.under), node.stay_child != 0);
        queue[queued] = so_far + node.child;
        queue_wanted[queued] = wanted;
        queued += node.child != 0 ? 1 : 0;
      }
      each_child([&](int i, int key, int symbol) {
        const TreePoint wanted = queue_wanted[queued] = queue_wanted[i];
        offer(showing(key, wanted, points[symbol]), true);
      });
    } else {
      for (int i = 0; i < open_count; ++i) {
        const Node node = nodes[node_of(open[i])];
        const int so_far = open[i] - node_of(open[i]) - key_of(worth + cost);
        offer(settled(so_far + stay + node.stay_child), node.stay_child != 0);
        queue[queued] = so_far + node.child;
        queued += node.child != 0 ? 1 : 0;
      }
      if (w.entry >= 0)
        each_child([&](int, int key, int symbol) { offer(settled(key), symbol == w.entry); });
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
  error_ = errors_[best];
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
