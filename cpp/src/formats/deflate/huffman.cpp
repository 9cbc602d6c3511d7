#include "formats/deflate/huffman.hpp"

#include <algorithm>
#include <cassert>

#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {
namespace {

constexpr int kLargestAlphabet = kFirstDistance;

// Leaves, rarest first, and then the inner nodes in the order of their making.
template <class T>
using PerNode = std::array<T, 2 * kLargestAlphabet>;

// Huffman's method. Inner nodes are made in order of weight, so two queues replace the heap.
void find_depths(PerNode<std::uint32_t>& weights, int leaves, PerNode<int>& depths) {
  PerNode<int>& parents = depths;
  const int root = 2 * leaves - 2;
  for (int leaf = 0, inner = leaves, made = leaves; made <= root; ++made) {
    weights[made] = 0;
    for (int child = 0; child < 2; ++child) {
      const bool take_leaf = leaf < leaves && (inner == made || weights[leaf] <= weights[inner]);
      const int node = take_leaf ? leaf++ : inner++;
      weights[made] += weights[node];
      parents[node] = made;
    }
  }
  depths[root] = 0;
  for (int node = root - 1; node >= 0; --node) depths[node] = depths[parents[node]] + 1;
}

}  // namespace

void huffman_lengths(const std::uint32_t* counts, int symbols, int longest, std::uint8_t* lengths) {
  assert(symbols > 0 && symbols <= 1 << longest);
  assert(symbols >= 2 && symbols <= kLargestAlphabet && symbols <= 1 << longest);
  std::array<std::uint64_t, kLargestAlphabet> order{};  // count << 16 | symbol
  int leaves = 0;
  for (int symbol = 0; symbol < symbols; ++symbol) {
    order[leaves] = std::uint64_t{counts[symbol]} << 16 | symbol;
    leaves += counts[symbol] != 0 ? 1 : 0;
  }
  for (int symbol = 0; leaves < 2; ++symbol) {
    if (counts[symbol] == 0) order[leaves++] = symbol;
  }
  std::sort(order.begin(), order.begin() + leaves);

  // A tree that is too deep is built again with its rarest symbols counted as less rare.
  PerNode<std::uint32_t> weights{};
  PerNode<int> depths{};
  for (std::uint32_t least = 1; least == 1 || depths[0] > longest; least += (least + 1) / 2) {
    for (int i = 0; i < leaves; ++i) {
      weights[i] = std::max(static_cast<std::uint32_t>(order[i] >> 16), least);
    }
    find_depths(weights, leaves, depths);
  }
  std::fill_n(lengths, symbols, std::uint8_t{0});
  for (int i = 0; i < leaves; ++i)
    lengths[order[i] & 0xFFFF] = static_cast<std::uint8_t>(depths[i]);
}

void huffman_words(const std::uint8_t* lengths, int symbols, std::uint16_t* words) {
  std::array<unsigned, kLongestCode + 1> with_length{}, next{};
  for (int symbol = 0; symbol < symbols; ++symbol) ++with_length[lengths[symbol]];
  for (int length = 2; length <= kLongestCode; ++length) {
    next[length] = (next[length - 1] + with_length[length - 1]) * 2;
  }
  for (int symbol = 0; symbol < symbols; ++symbol) {
    unsigned word = next[lengths[symbol]]++;
    word = (word & 0x5555) << 1 | (word >> 1 & 0x5555);
    word = (word & 0x3333) << 2 | (word >> 2 & 0x3333);
    word = (word & 0x0F0F) << 4 | (word >> 4 & 0x0F0F);
    word = (word & 0x00FF) << 8 | word >> 8;
    words[symbol] = static_cast<std::uint16_t>(word >> (16 - lengths[symbol]));
  }
}

std::int64_t entropy_bits(const std::uint32_t* counts, int symbols) {
  std::uint32_t total = 0, most = 0;
  std::int64_t sum = 0;
  for (int symbol = 0; symbol < symbols; ++symbol) {
    total += counts[symbol];
    most = std::max(most, counts[symbol]);
    sum += std::int64_t{counts[symbol]} * fixed_log2(counts[symbol]);
  }
  if (most <= total / 2) return (std::int64_t{total} * fixed_log2(total) - sum) >> kLogFractionBits;
  // No word is shorter than a bit: one bit tells the commonest symbol from the rest.
  sum -= std::int64_t{most} * fixed_log2(most);
  return total +
         ((std::int64_t{total - most} * fixed_log2(total - most) - sum) >> kLogFractionBits);
}

}  // namespace fewhue::deflate
