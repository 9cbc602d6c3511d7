// Chooses a PNG's indices for what they cost to store.
//
// Deflate writes a row as tokens: a literal, a run of one index, or a copy of indices from further
// back. Many entries are nearly as good for a pixel, and some of them cost almost nothing, because
// they let a run or a copy go on. So each row is one shortest-path (Viterbi) search for the tokens
// with the least sum of
//
//     weight x squared error / lambda + bits.
//
// The candidates for a pixel are its nearest entry as a literal, two open runs, and copies from a
// few dozen places in the rows above. Each run or copy either goes on, or starts afresh from the
// best path so far. The compressor then finds these tokens again, or better ones.
//
// What a row leaves wrong is diffused, but only downward, so that a row's targets are known before
// its search. Pixels that must keep their entry, such as flat backgrounds, are skipped in bulk.
#pragma once

#include <cstdint>

#include "compress/search_plan.hpp"

namespace fewhue {

struct SearchEffort {
  int copy_rows, copy_blocks;  // rows above, and blocks of 16 places in each
  int run_step;                // a run's entry is looked up at every pixel, or every second one
};
// The wider search takes twice the time, for files about 5% smaller.
constexpr SearchEffort kNormalSearch = {3, 1, 2}, kBestSearch = {5, 3, 1};

// Fills one index for each pixel.
Pulls choose_indices(const Image& image, const SearchPlan& plan, const SearchEffort& effort,
                     Job& job, std::uint8_t* indices);

}  // namespace fewhue
