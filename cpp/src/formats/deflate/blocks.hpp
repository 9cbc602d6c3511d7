// Turns tokens into the bits of Deflate blocks.
#pragma once

#include <cstdint>

#include "formats/bytes.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue::deflate {

// The codes of a block, fixed or its own, whichever is smaller.
struct BlockCode {
  // `thorough` also tries codes that fit a little worse but have shorter descriptions.
  BlockCode(const Histogram& histogram, bool thorough);

  PerSymbol<std::uint8_t> lengths{};
  bool fixed = false;
  std::int64_t bits = 0;  // of the whole block
};

class BlockWriter {
 public:
  explicit BlockWriter(bool thorough) : thorough_(thorough) {}

  // Writes the tokens, or else `raw`, the bytes that they stand for, if that is smaller.
  void write(const Token* first, const Token* last, const Histogram& histogram,
             const std::uint8_t* raw, bool final);

  // Ends on a whole byte, so that the blocks of another writer can follow.
  Bytes finish();

 private:
  void write_stored(const std::uint8_t* raw, int size, bool final);

  bool thorough_, ended_ = false;
  Bytes out_;
  std::int64_t bits_ = 0;
};

}  // namespace fewhue::deflate
