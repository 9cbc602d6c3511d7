#include "formats/deflate/meter.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>
#include <utility>

#include "base/util.hpp"
#include "formats/deflate/huffman.hpp"
#include "formats/deflate/words.hpp"

namespace fewhue::deflate {
namespace {

// Shorter matches seldom pay in differences. With 4, the filters that are chosen cost 0.1% more.
constexpr int kKey = 5;
// A gradient's differences repeat in short patterns everywhere, and only a long key tells where
// they repeat for long. Without it they seem five times their size.
constexpr int kLongKey = 32;
// More bits take cache, and choose no better.
constexpr int kMostHashBits = 13;
// Of a match only the last so many positions are remembered. More take time and choose no better.
constexpr int kRememberedTail = 8;
// Of a skipped piece one position in so many is. A long match is found at most that much later.
constexpr int kSkippedStep = 8;
// Prices rest on about this many tokens. More would follow changes later.
constexpr std::uint32_t kMeteredTokens = 2048;
// Counted beside them, so that the first few do not seem free.
constexpr std::uint32_t kUnseenTokens = 64;
constexpr std::uint32_t kUnseenMatches = 8;
// The last window is moved to the front when this is full. Less would move it more often.
constexpr int kCapacity = 4 * kWindow;

int capacity_for(std::int64_t size) {
  return static_cast<int>(std::min<std::int64_t>(size, kCapacity));
}

// In the fractions of a bit that logarithms have. No word is shorter than a bit.
int price_of(std::uint32_t count, int log_of_total) {
  return std::max(log_of_total - fixed_log2(count), 1 << kLogFractionBits);
}

}  // namespace

Meter::Meter(std::int64_t size, std::int64_t stride)
    : stride_(stride <= kWindow ? static_cast<int>(stride) : 1),
      hash_bits_(std::min(static_cast<int>(highest_bit(capacity_for(size) | 2)), kMostHashBits)),
      data_(capacity_for(size) + kWord),
      literals_(std::min(capacity_for(size), kWindow)),
      table_(std::size_t{1} << hash_bits_),
      long_table_(table_.size()) {}

std::uint8_t* Meter::append(int count) {
  assert(end_ - start_ + count <= count_of(literals_));
  if (end_ + count > kCapacity) {
    const int drop = start_ - kWindow;
    std::copy(data_.begin() + drop, data_.begin() + end_, data_.begin());
    dropped_ += drop;
    start_ -= drop, end_ -= drop, last_.end = std::max(last_.end - drop, 0);
  }
  end_ += count;
  return &data_[end_ - count];
}

void Meter::remember(int from, int to, int step) {
  for (int at = from, end = std::min(to, end_ - kKey + 1); at < end; at += step)
    table_[hash_of(load_word(&data_[at]), kKey, hash_bits_)] =
        static_cast<std::uint16_t>(dropped_ + at);
}

void Meter::skip() {
  remember(start_, end_, kSkippedStep);
  start_ = end_;
}

// Returns the distance at which a match last began with the same.
int Meter::enter_long_key(int at) {
  if (at + kLongKey > end_) return 1;
  std::uint64_t folded = 0;
  for (int i = 0; i < kLongKey; i += kWord) folded = fold(folded, load_word(&data_[at + i]));
  std::uint16_t& entry = long_table_[hash_of(folded ^ folded >> 32, kWord, hash_bits_)];
  return distance_to(std::exchange(entry, static_cast<std::uint16_t>(dropped_ + at)),
                     dropped_ + at);
}

// The table has only the nearest match, and other distances often give a longer one.
Meter::Match Meter::longest_at(int at, int distance) {
  const std::uint8_t* const data = data_.data();
  Match best = {match_end(data, at, distance, end_), distance};
  for (const int other : {stride_, last_.distance, 1, enter_long_key(at)}) {
    const int last = best.end - 1;
    if (other == best.distance || other > at || data[last] != data[last - other]) continue;
    const int end = match_end(data, at, other, end_);
    if (end > best.end || (end == best.end && other < best.distance)) best = {end, other};
  }
  return best;
}

Cost Meter::measure() {
  // In locals, since a store of a byte might change any member.
  const std::uint8_t* const data = data_.data();
  std::uint8_t* const literals = literals_.data();
  std::uint16_t* const table = table_.data();
  const int end = end_, hash_bits = hash_bits_;
  const unsigned dropped = dropped_;
  forget();
  Cost cost;
  int count = 0, at = start_;
  if (at == 0) literals[count++] = data[at++];
  while (at + kKey <= end) {
    const std::uint64_t word = load_word(data + at);
    std::uint16_t& entry = table[hash_of(word, kKey, hash_bits)];
    const int distance = distance_to(entry, dropped + at);
    entry = static_cast<std::uint16_t>(dropped + at);
    if ((word ^ load_word(data + at - distance)) << (64 - 8 * kKey) != 0) {
      literals[count++] = data[at++];
      continue;
    }
    const Match match = longest_at(at, distance);
    cost.match_bits += price_of_match(at, match);
    remember(std::max(at + 1, match.end - kRememberedTail), match.end, 1);
    last_ = match;
    at = match.end;
  }
  while (at < end) literals[count++] = data[at++];
  cost.match_bits >>= kLogFractionBits;
  cost.literal_bits = price_of_literals(count) >> kLogFractionBits;
  start_ = end;
  return cost;
}

void Meter::forget() {
  while (tokens_ > kMeteredTokens) {
    for (std::uint32_t& count : counts_) count /= 2;
    tokens_ = std::accumulate(counts_.begin(), counts_.begin() + kFirstDistance, 0U);
    matches_ = std::accumulate(counts_.begin() + kFirstDistance, counts_.end(), 0U);
  }
}

int Meter::price_of_token(int length, int distance) {
  const int head = kLengthSymbols[length], tail = distance_symbol(distance);
  return price_of(++counts_[head], fixed_log2(++tokens_ + kUnseenTokens)) +
         price_of(++counts_[tail], fixed_log2(++matches_ + kUnseenMatches)) +
         ((kRanges[head].extra_bits + kRanges[tail].extra_bits) << kLogFractionBits);
}

std::int64_t Meter::price_of_match(int at, const Match& match) {
  int left = match.end - at;
  if (at == last_.end && match.distance == last_.distance) {  // The end of a piece had cut it.
    return std::int64_t{price_of_token(kMaxLength, match.distance)} * left / kMaxLength;
  }
  std::int64_t sum = 0;
  for (; left >= kMinLength; left -= kMaxLength)
    sum += price_of_token(std::min(left, kMaxLength), match.distance);
  return sum;
}

std::int64_t Meter::price_of_literals(int count) {
  tokens_ += count;
  const int whole = fixed_log2(tokens_ + kUnseenTokens);
  const auto price = [&](int byte) { return price_of(counts_[byte], whole); };
  std::int64_t sum = 0;
  // A logarithm for each literal or for each value, whichever are fewer.
  if (count < kEndOfBlock) {
    for (int i = 0; i < count; ++i) ++counts_[literals_[i]];
    for (int i = 0; i < count; ++i) sum += price(literals_[i]);
  } else {
    std::array<std::uint32_t, 256> own{};
    for (int i = 0; i < count; ++i) ++own[literals_[i]];
    for (int byte = 0; byte < count_of(own); ++byte) {
      counts_[byte] += own[byte];
      sum += std::int64_t{own[byte]} * price(byte);
    }
  }
  return sum;
}

}  // namespace fewhue::deflate
