#include "formats/deflate/matches.hpp"

#include <algorithm>

#include "base/util.hpp"
#include "formats/deflate/words.hpp"

namespace fewhue::deflate {
namespace {

// More bits would spare a few useless visits, and take more cache.
constexpr int kChainHashBits = 15, kLongHashBits = 15;
// A match is followed so far, and then the search looks for a nearer and cheaper one. That is
// seldom there in indices, and often in the differences of a gradient. Further takes less time.
constexpr int kHorizon = 4096, kHorizonOfDifferences = 640;
// Longer strips have less overhead, but run further into a long match before they notice it.
constexpr int kStrip = 32;
// How far to the right a probe of the rows above looks.
constexpr int kSideways = 8;
// Before the last so many bytes of a run, the keys of the probes and the chain are all the same.
constexpr int kRunTail = 2 * kWord;

// The tables lie one after another, with the heads of the chains last.
template <class Search>
constexpr int table_start(int slot) {
  int start = 0;
  while (slot-- > 0) start += 1 << Search::kProbes[slot].hash_bits;
  return start;
}

// The bytes that agree, or 0 if they are fewer than `kKey`. A short key counts 7 at most: if all 8
// agree, the last probe has the same match.
template <int kKey>
std::uint16_t agreement(std::uint64_t difference) {
  if constexpr (kKey == kWord) return difference == 0 ? kWord : 0;
  static constexpr auto kLengths = [] {
    std::array<std::uint8_t, 64> lengths{};
    for (int bit = 8 * kKey; bit < 64; ++bit) lengths[bit] = static_cast<std::uint8_t>(bit / 8);
    return lengths;
  }();
  return kLengths[lowest_bit(difference | std::uint64_t{1} << 63)];
}

Token match_until(int end, int at, int distance) {
  return make_token(std::min(end - at, kMaxLength), distance);
}

}  // namespace

template <class Search>
MatchFinder<Search>::MatchFinder(const Segment& segment)
    : segment_(segment),
      tables_(table_start<Search>(kSlots) + (1 << kChainHashBits)),
      chain_(kWindow),
      long_tables_(segment.differences ? kLongKeys.size() << kLongHashBits : 0),
      next_(segment.start) {
  remember<0>(0, segment.start);
}

template <class Search>
void MatchFinder<Search>::find(int count, Matches<Search>* out) {
  out_ = out;
  first_ = next_;
  next_ += count;
  int at = first_;
  if (at == 0 && count > 0) out[at++] = {};
  while (at < next_) {
    if (const int stop = std::min(quiet_end_, next_); stop > at) {
      follow_long_match(at, stop);
      at = stop;
      continue;
    }
    const int stop = std::min(at + kStrip, next_);
    run_probes<0>(at, stop);
    // Listing the hits first saves a mispredicted branch for each.
    std::array<int, kStrip> hits;
    int found = 0;
    for (; at < stop; ++at) {
      hits[found] = at;
      found += matches_at(at).back().length / kWord;
    }
    for (int i = 0; i < found; ++i) search_further(hits[i]);
  }
  if (segment_.hints != nullptr) take_hints();
  // The probes may have matched some padding.
  for (at = std::max(first_, segment_.end - kWord); at < next_; ++at) {
    for (Token& match : matches_at(at)) {
      match = make_token(std::min<int>(match.length, segment_.end - at), match.distance);
    }
  }
}

template <class Search>
void MatchFinder<Search>::take_hints() {
  const std::uint8_t* const data = segment_.data;
  for (int at = first_, end = 0, distance = 0; at < next_; ++at) {
    if (at >= end || segment_.hints[at] != distance) {
      distance = segment_.hints[at];
      if (distance == 0 || distance > std::min(at, kWindow)) {
        end = 0;
        continue;
      }
      end = match_end(data, at, distance, std::min(at + kHorizon, segment_.end));
    }
    const Token match = match_until(end, at, distance);
    if (match.length >= kWord && match.length > matches_at(at).back().length)
      add_longest(matches_at(at), match);
  }
}

template <class Search>
int MatchFinder<Search>::lag_of(const Probe& probe) const {
  return std::clamp(probe.rows_up * segment_.stride - kSideways, 1, kWindow);
}

template <class Search>
template <int kSlot>
void MatchFinder<Search>::run_probes(int from, int to) {
  constexpr Probe kProbe = Search::kProbes[kSlot];
  const std::uint8_t* const data = segment_.data;
  std::uint16_t* const table = &tables_[table_start<Search>(kSlot)];
  Matches<Search>* const out = &matches_at(from);
  const int lag = lag_of(kProbe);
  // As one loop, each step would wait on two loads in a row, and fewer steps would overlap.
  for (std::ptrdiff_t at = from; at < to; ++at) {
    if constexpr (kProbe.rows_up > 0) {
      const std::ptrdiff_t late = std::max<std::ptrdiff_t>(at - lag, 0);
      table[hash_of(load_word(data + late), kProbe.key, kProbe.hash_bits)] =
          static_cast<std::uint16_t>(late);
    }
    std::uint16_t& entry = table[hash_of(load_word(data + at), kProbe.key, kProbe.hash_bits)];
    out[at - from][kSlot].distance = distance_to(entry, static_cast<unsigned>(at));
    if constexpr (kProbe.rows_up == 0) entry = static_cast<std::uint16_t>(at);
  }
  for (std::ptrdiff_t at = from; at < to; ++at) {
    Token& match = out[at - from][kSlot];
    match.length =
        agreement<kProbe.key>(load_word(data + at) ^ load_word(data + at - match.distance));
  }
  if constexpr (kSlot + 1 < kSlots) run_probes<kSlot + 1>(from, to);
}

// Enters positions in the tables without searching.
template <class Search>
template <int kSlot>
void MatchFinder<Search>::remember(int from, int to) {
  if constexpr (kSlot == kSlots) {
    for (int at = from; at < to; ++at) link(at);
    for (int at = from; at < to && segment_.differences; ++at) enter_long_keys(at);
  } else {
    constexpr Probe kProbe = Search::kProbes[kSlot];
    const int lag = kProbe.rows_up > 0 ? lag_of(kProbe) : 0;
    std::uint16_t* const table = &tables_[table_start<Search>(kSlot)];
    for (int at = std::max(from - lag, 0); at < to - lag; ++at) {
      table[hash_of(load_word(segment_.data + at), kProbe.key, kProbe.hash_bits)] =
          static_cast<std::uint16_t>(at);
    }
    remember<kSlot + 1>(from, to);
  }
}

// Puts a position at the head of its chain, and returns the distance to the one before.
template <class Search>
int MatchFinder<Search>::link(int at) {
  const std::uint8_t* here = segment_.data + at;
  const std::uint64_t first = load_word(here) * kMixer;
  const std::uint64_t both = first ^ first >> 32 ^ load_word(here + Search::kChainKey - kWord);
  constexpr int kHeads = table_start<Search>(kSlots);
  std::uint16_t& head = tables_[kHeads + hash_of(both, kWord, kChainHashBits)];
  const std::uint16_t before = chain_[static_cast<unsigned>(at) % kWindow] = head;
  head = static_cast<std::uint16_t>(at);
  return static_cast<int>(distance_to(before, at));
}

// Returns the distance at which each was last seen.
template <class Search>
LongKeyDistances MatchFinder<Search>::enter_long_keys(int at) {
  LongKeyDistances distances{};
  std::uint64_t folded = 0;
  for (int i = 0, done = 0; i < count_of(kLongKeys); ++i) {
    for (; done < kLongKeys[i]; done += kWord) {
      folded = fold(folded, load_word(segment_.data + at + done));
    }
    std::uint16_t& entry =
        long_tables_[(i << kLongHashBits) + hash_of(folded ^ folded >> 32, kWord, kLongHashBits)];
    distances[i] = distance_to(entry, at);
    entry = static_cast<std::uint16_t>(at);
  }
  return distances;
}

template <class Search>
void MatchFinder<Search>::follow_long_match(int from, int to) {
  const int reach = reach_, distance = reach_distance_;
  int unremembered = from;
  for (int at = from; at < to;) {
    if (run_end_ <= at) run_end_ = match_end(segment_.data, at, 1, segment_.end);
    const int run_end = run_end_, stop = std::clamp(run_end, at + 1, to);
    if (run_end - kRunTail > at) {
      remember<0>(unremembered, at);
      unremembered = std::min(run_end - kRunTail, to);
    }
    if (const int flat = std::min(stop, run_end - kMaxLength) - at; flat > 0) {
      std::fill_n(&matches_at(at), flat, Matches<Search>{{{kMaxLength, 1}}});
      at += flat;
    }
    for (Matches<Search>* out = &matches_at(at); at < stop; ++at, ++out) {
      *out = {match_until(run_end, at, 1)};
      out->back() = match_until(reach, at, distance);
    }
  }
  remember<0>(unremembered, to);
}

template <class Search>
void MatchFinder<Search>::search_further(int at) {
  Matches<Search>& matches = matches_at(at);
  const std::uint8_t* const data = segment_.data;
  int distance = matches.back().distance;
  int candidate = link(at);
  const LongKeyDistances last_seen =
      segment_.differences ? enter_long_keys(at) : LongKeyDistances{};
  if (at < quiet_end_) {
    matches.back() = match_until(reach_, at, reach_distance_);
    return;
  }
  const int horizon = segment_.differences ? kHorizonOfDifferences : kHorizon;
  const int limit = std::min(at + horizon, segment_.end);
  int end = match_end(data, at + kWord, distance, limit);
  matches.back() = match_until(end, at, distance);

  const auto begins_alike = [&](int back) {
    const std::uint8_t *here = data + at, *more = here + Search::kChainKey - kWord;
    return ((load_word(here) ^ load_word(here - back)) |
            (load_word(more) ^ load_word(more - back))) == 0;
  };
  if (end - at < Search::kChainKey && !begins_alike(candidate)) return;

  // Once a match is as long as a token can be, a further one would only cost more.
  const auto consider = [&](int back) {
    if (end - at >= kMaxLength || data[end] != data[end - back]) return;
    const int other = match_end(data, at, back, limit);
    if (other <= end) return;
    add_longest(matches, match_until(other, at, back));
    end = other;
    distance = back;
  };
  consider(1);
  for (int visits = 0; visits < Search::kChainDepth && end - at < kMaxLength; ++visits) {
    consider(candidate);
    const int further = distance_to(chain_[static_cast<unsigned>(at - candidate) % kWindow], at);
    if (further <= candidate) break;
    candidate = further;
  }
  if (segment_.stride > 0 && segment_.stride <= std::min(at, kWindow)) consider(segment_.stride);
  if (segment_.differences) {
    for (const int back : last_seen) consider(back);
  }
  if (reach_ > end) consider(reach_distance_);
  if (end <= reach_) return;

  reach_ = end;
  reach_distance_ = distance;
  quiet_end_ = end - (end - at == horizon ? kMaxLength : Search::kLongMatch);
  extend_backwards(at);
}

// Offers the match that was just found to the positions before it.
template <class Search>
void MatchFinder<Search>::extend_backwards(int at) {
  const std::uint8_t* const data = segment_.data;
  const int earliest = std::max({first_, reach_distance_, at - kMaxLength});
  for (--at; at >= earliest && data[at] == data[at - reach_distance_]; --at) {
    add_longest(matches_at(at), match_until(reach_, at, reach_distance_));
  }
}

template <class Search>
void MatchFinder<Search>::add_longest(Matches<Search>& matches, Token match) {
  if (matches.back().length != 0) {
    if (is_inside_long_match(matches)) matches[1].distance = 1;  // it has more choices now
    for (int slot = kSlots - Search::kLongSlots; slot + 1 < kSlots; ++slot)
      matches[slot] = matches[slot + 1];
  }
  matches.back() = match;
}

template class MatchFinder<QuickSearch>;
template class MatchFinder<ThoroughSearch>;

}  // namespace fewhue::deflate
