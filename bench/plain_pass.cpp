// The least that mapping could cost: read every pixel and write one byte for it.
#include <cstddef>
#include <cstdint>

extern "C" void plain_pass(const std::uint8_t* __restrict rgb, std::size_t pixels,
                           std::uint8_t* __restrict out) {
  for (std::size_t i = 0; i < pixels; ++i) out[i] = rgb[3 * i] ^ rgb[3 * i + 1] ^ rgb[3 * i + 2];
}
