// Turns the bytes of a segment into tokens.
#pragma once

#include <functional>
#include <vector>

#include "formats/deflate/matches.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

// Both call `checkpoint` every millisecond or so, with the fraction that is done.
using Checkpoint = std::function<void(double)>;
std::vector<Token> parse_quickly(const Segment& segment, const Checkpoint& checkpoint);
// Takes about 50 bytes of memory for each byte of the segment.
std::vector<Token> parse_thoroughly(const Segment& segment, const Checkpoint& checkpoint);

}  // namespace fewhue::deflate
