#include "animation/lzw.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace fewhue {
namespace {

constexpr unsigned kCodeBits = 12, kCodes = 1U << kCodeBits;
// A quarter full at most, so that nearly every search ends at its first slot.
constexpr unsigned kSlots = 4 * kCodes;

class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* out) : out_(out) {}

  void put(unsigned code, unsigned width) {
    bits_ |= code << count_;
    count_ += width;
    for (unsigned byte = 0; byte < 4; ++byte)
      out_[byte] = static_cast<std::uint8_t>(bits_ >> (8 * byte));
    out_ += count_ / 8;
    bits_ >>= count_ & ~7U;
    count_ &= 7U;
  }
  std::uint8_t* end() const { return out_ + (count_ > 0 ? 1 : 0); }

 private:
  std::uint8_t* out_;
  std::uint32_t bits_ = 0, count_ = 0;
};

std::size_t run_length(const std::uint8_t* from, std::size_t most, std::uint8_t symbol) {
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + 8 <= most; length += 8) {
    std::memcpy(&word, from + length, sizeof word);
    if (word != symbol * 0x0101010101010101U) break;
  }
  while (length < most && from[length] == symbol) ++length;
  return length;
}

}  // namespace

std::vector<std::uint8_t> lzw_compress(const std::vector<std::uint8_t>& symbols, int bits,
                                       std::uint8_t common) {
  const unsigned clear = 1U << bits, first_width = bits + 1;
  std::vector<std::uint8_t> out(symbols.size() / 2 * 3 + symbols.size() / 1024 + 16);
  BitWriter writer(out.data());
  std::vector<std::uint32_t> table(kSlots);  // (prefix << 8 | symbol) << 12 | code
  std::uint32_t* const slots = table.data();
  std::array<std::uint16_t, kCodes> runs{};  // the code of each length of `common`
  runs[1] = common;
  unsigned next = clear + 2, width = first_width, longest_run = 1;

  writer.put(clear, width);
  const std::uint8_t *at = symbols.data(), *const end = at + symbols.size();
  while (at != end) {
    unsigned code = *at;
    // Only long runs repay the search for their end.
    const bool jump = end - at > 8 && run_length(at, 8, common) == 8;
    const std::size_t skipped =
        jump ? run_length(at, std::min<std::size_t>(longest_run, end - at), common) : 1;
    if (jump) code = runs[skipped];
    unsigned key = 0, slot = 0;
    for (at += skipped; at != end; ++at) {
      key = code << 8 | *at;
      slot = (code ^ (*at * 0x9E3779B1U >> 18)) % kSlots;
      while (slots[slot] != 0 && slots[slot] >> kCodeBits != key) slot = (slot + 4099) % kSlots;
      if (slots[slot] == 0) break;
      code = slots[slot] % kCodes;
    }
    writer.put(code, width);
    if (next == kCodes) {
      writer.put(clear, width);
      std::fill(table.begin(), table.end(), 0);
      next = clear + 2, width = first_width, longest_run = 1;
      continue;
    }
    if (at != end) {
      slots[slot] = key << kCodeBits | next;
      if (key == (static_cast<unsigned>(runs[longest_run]) << 8 | common))
        runs[++longest_run] = static_cast<std::uint16_t>(next);
    }
    if (next++ == 1U << width) ++width;
  }
  writer.put(clear + 1, width);
  out.resize(writer.end() - out.data());
  return out;
}

}  // namespace fewhue
