// Compresses bytes into a zlib stream (RFC 1950).
//
// The bytes are cut into segments by their number alone, so threads do not change the result. A
// segment may copy from the 32 kB before it, and passes through the files of deflate/:
//
//   matches  finds what each position could copy
//   path     picks the cheapest tokens at given prices
//   parse    learns the prices from the data
//   split    groups the tokens into blocks
//   blocks   gives each block its codes, from huffman, and writes its bits
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <functional>
#include <vector>

#include "base/job.hpp"
#include "formats/bytes.hpp"

namespace fewhue {

// Bytes that are made when they are needed, so that they never all exist at once.
struct ByteSource {
  std::int64_t size = 0;
  std::int64_t stride = 0;   // of the rows; 0 if there are none
  bool differences = false;  // whether the rows are filtered, which calls for a wider search
  // Any thread may call it.
  std::function<void(std::int64_t start, int count, std::uint8_t* out)> read;
  // Optional, if whoever chose the bytes knows what they copy: the distance from each to its
  // source, or 0. These are only hints, and are checked.
  std::function<void(std::int64_t start, int count, std::uint16_t* out)> copy_distances = nullptr;
};

// The stream in consecutive parts, of about a megabyte at most.
std::vector<Bytes> zlib_parts(const ByteSource& source, Effort effort, Job& job);

// For the data of iCCP and zTXt chunks.
Bytes zlib_compress(const Bytes& data, Effort effort, Job& job);

}  // namespace fewhue
