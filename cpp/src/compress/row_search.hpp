// Chooses a PNG's indices for what they cost to store.
//
// Deflate writes a row as tokens: a literal, a run of one index, or a copy of indices from further
// back. Many entries are nearly as good for a pixel, and some of them cost almost nothing, because
// they let a run or a copy go on. So each row is one shortest-path (Viterbi) search for the tokens
// with the least sum of
//
//     weight x squared error / lambda + bits.
//
// The candidates for a pixel are the entries nearest to it as literals, a few open runs of one
// entry or of a pair, and copies from a few dozen places in the rows above. Each run or copy either
// goes on, or starts afresh from the best path so far. The compressor then finds these tokens
// again, or better ones. Copies from further away are left to compress/repeats.hpp.
//
// Error is diffused as by Floyd and Steinberg. What comes from the row above is known before the
// search; along the row, each path carries its own. Without that, horizontal lines would cost less
// than a checkerboard, and smooth areas would streak. Long runs that need no choice, such as flat
// backgrounds, are skipped in bulk.
#pragma once

#include <cstdint>

#include "compress/search_plan.hpp"

namespace fewhue {

struct SearchEffort {
  int copy_rows, copy_blocks;  // rows above, and blocks of 16 places in each
};
// The wider search takes five times as long, for files about 7% smaller.
constexpr SearchEffort kNormalSearch = {3, 1}, kBestSearch = {8, 3};

// Fills one index for each pixel.
Pulls choose_indices(const Image& image, const SearchPlan& plan, const SearchEffort& effort,
                     Job& job, std::uint8_t* indices);

}  // namespace fewhue
