// Tells roughly what bytes would cost to compress, in a tenth of the time that it takes: matches
// are taken greedily, and symbols are priced by the recent ones.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/bytes.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

struct Cost {
  std::int64_t literal_bits = 0, match_bits = 0;

  std::int64_t bits() const { return literal_bits + match_bits; }
  Cost& operator+=(const Cost& other) {
    literal_bits += other.literal_bits;
    match_bits += other.match_bits;
    return *this;
  }
};

class Meter {
 public:
  // For at most `size` bytes in all, in rows of `stride`.
  Meter(std::int64_t size, std::int64_t stride);

  // Where the caller is to put more bytes. Up to a window's worth make one piece.
  std::uint8_t* append(int count);
  // Both end the piece, which later ones can then copy. The second takes far less time.
  Cost measure();
  void skip();

 private:
  struct Match {
    int end, distance;
  };

  int enter_long_key(int at);
  Match longest_at(int at, int distance);
  void remember(int from, int to, int step);
  int price_of_token(int length, int distance);
  std::int64_t price_of_match(int at, const Match& match);
  std::int64_t price_of_literals(int count);
  void forget();

  const int stride_, hash_bits_;
  Bytes data_, literals_;
  int start_ = 0, end_ = 0;  // of the piece
  unsigned dropped_ = 0;     // bytes before the data
  Match last_ = {0, 1};
  std::vector<std::uint16_t> table_, long_table_;  // positions modulo 65536
  PerSymbol<std::uint32_t> counts_{};              // of recent tokens
  std::uint32_t tokens_ = 0, matches_ = 0;
};

}  // namespace fewhue::deflate
