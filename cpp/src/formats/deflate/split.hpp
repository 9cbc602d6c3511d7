// Decides where one block ends and the next begins.
#pragma once

#include <vector>

#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

struct Block {
  int tokens;
  Histogram histogram;
};

// Consecutive blocks that cover the tokens; at least one.
std::vector<Block> split_into_blocks(const std::vector<Token>& tokens, bool thorough);

}  // namespace fewhue::deflate
