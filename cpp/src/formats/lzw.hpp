#pragma once

#include <cstdint>
#include <vector>

namespace fewhue {

// GIF's LZW code stream for symbols of `bits` bits; there must be one. Runs of `common` are fast.
std::vector<std::uint8_t> lzw_compress(const std::vector<std::uint8_t>& symbols, int bits,
                                       std::uint8_t common);

}  // namespace fewhue
