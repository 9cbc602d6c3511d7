// The cheapest tokens for some bytes, given their matches and the price of each symbol.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/deflate/matches.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

// In eighths of a bit, without the extra bits. With those, a distance's price must fit a byte.
using Prices = PerSymbol<int>;
constexpr int kPriceFractionBits = 3, kOneBit = 1 << kPriceFractionBits;

template <class Search>
class PathFinder {
 public:
  // Appends tokens that cover `count` bytes. If `open_end`, the last one may cover more.
  void append_cheapest(const std::uint8_t* data, const Matches<Search>* matches, int count,
                       bool open_end, const Prices& prices, std::vector<Token>& tokens);

 private:
  std::vector<std::uint64_t> to_end_;
  std::vector<std::uint32_t> choices_;
  std::vector<std::uint8_t> distance_prices_ = std::vector<std::uint8_t>(kWindow + 1);
};

}  // namespace fewhue::deflate
