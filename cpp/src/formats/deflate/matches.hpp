// Finds, for every position, a few earlier places whose bytes it could copy.
//
// The parse wants the nearest match of each length, since far ones cost more bits. A *probe* is a
// hash table that remembers where each string of `key` bytes was last seen, so one look gives the
// nearest match of at least that length. Each probe owns a slot of the result. It runs over a
// strip of positions in a loop without branches, and measures 8 bytes at most. On a photograph
// that is nearly all the work, and it mispredicts nothing, unlike a walk along a chain or a tree.
//
// In a picture the cheapest distances are often those to the rows above, as they share a short
// code. A probe that learns each position `rows_up` rows late finds them behind nearer matches.
//
// Where the last probe matches all 8 bytes, a slower search takes over. It tries the byte before,
// the row above, and a chain of the places that begin alike, and gives the longest match the last
// slot, here and at the earlier positions that it also covers. So a glyph is found by its ink, and
// then takes the blank before it along.
//
// Deep inside a long match nothing is searched, and inside a long run nothing is remembered. That
// makes flat and periodic data the quickest of all.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <vector>

#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

// The bytes to compress. Those before `start` may only be copied from.
struct Segment {
  // Searches read this far past `end`. What lies there must not vary from run to run.
  static constexpr int kPadding = 288;

  const std::uint8_t* data;
  int start, end;
  int stride;                            // the distance to the row above; 0 if there are no rows
  bool differences;                      // whether the rows are filtered
  const std::uint16_t* hints = nullptr;  // optional, for each byte: a distance to try, or 0
};

// The differences of a gradient repeat in short patterns nearly everywhere, so only long keys can
// tell where they repeat for long. These halve some such files, and do nothing for indices.
constexpr std::array<int, 3> kLongKeys = {32, 96, 256};
using LongKeyDistances = std::array<int, kLongKeys.size()>;

struct Probe {
  int key;        // 3 to 8 bytes
  int hash_bits;  // one more halves the matches lost to collisions, and doubles the cache taken
  int lengths;    // how many the parse tries, from the full one down
  int rows_up = 0;
};

struct QuickSearch {
  // Another probe, such as one of the row above, would add a fifth to the time and save 0.2%.
  static constexpr Probe kProbes[] = {{3, 16, 1}, {4, 16, 2}, {6, 14, 2}, {8, 14, 2}};
  // A longer key leaves the chain fewer places to visit, and hides the shorter matches.
  static constexpr int kChainKey = 16;
  // More visits take time on drawings and text, and seldom find a match worth its distance.
  static constexpr int kChainDepth = 2;
  // The last slots, which ever longer matches may take from the probes.
  static constexpr int kLongSlots = 2;
  // A match with more than this left is followed without a search. Twice as much would save 0.2%
  // of a drawing, in a tenth more time.
  static constexpr int kLongMatch = 24;
};

struct ThoroughSearch {
  static constexpr Probe kProbes[] = {{3, 18, 2}, {3, 14, 3, 1}, {3, 14, 3, 2}, {4, 18, 3},
                                      {5, 17, 3}, {6, 17, 4},    {7, 17, 5},    {8, 17, 6}};
  static constexpr int kChainKey = 12, kChainDepth = 16, kLongSlots = 4, kLongMatch = kMaxLength;
};

// A slot for each probe; length 0 is an empty one.
template <class Search>
using Matches = std::array<Token, std::size(Search::kProbes)>;

// Inside a long match, only the first slot and the last can be filled: the run, and the match.
template <std::size_t kSlots>
bool is_inside_long_match(const std::array<Token, kSlots>& matches) {
  return matches[1].distance == 0;
}

template <class Search>
class MatchFinder {
 public:
  explicit MatchFinder(const Segment& segment);

  // Fills `out` for the next `count` positions, beginning at the segment's start.
  void find(int count, Matches<Search>* out);

 private:
  static constexpr int kSlots = static_cast<int>(std::size(Search::kProbes));

  template <int kSlot>
  void run_probes(int from, int to);
  template <int kSlot>
  void remember(int from, int to);
  void take_hints();
  void follow_long_match(int from, int to);
  void search_further(int at);
  void extend_backwards(int at);
  static void add_longest(Matches<Search>& matches, Token match);
  int lag_of(const Probe& probe) const;
  int link(int at);
  LongKeyDistances enter_long_keys(int at);
  Matches<Search>& matches_at(int position) { return out_[position - first_]; }

  const Segment segment_;
  // Positions are kept modulo 65536. A stale one is harmless: every match is measured.
  std::vector<std::uint16_t> tables_, chain_, long_tables_;
  Matches<Search>* out_ = nullptr;
  int first_ = 0, next_ = 0;
  int reach_ = 0, reach_distance_ = 1;  // the match that ends last, of all found so far
  int quiet_end_ = 0;                   // where following that match ends, and searching goes on
  int run_end_ = 0;
};

}  // namespace fewhue::deflate
