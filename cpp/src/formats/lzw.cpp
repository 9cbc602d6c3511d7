#include "formats/lzw.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>

#include "base/hash.hpp"

namespace fewhue {
namespace {

constexpr unsigned kCodeBits = 12, kCodes = 1U << kCodeBits;
// A sixteenth full at most, so that nearly every search ends at its first slot. A larger table
// would take longer to set up than a small frame takes to compress.
constexpr unsigned kSlotBits = kCodeBits + 4, kSlots = 1U << kSlotBits;

class CodeWriter {
 public:
  explicit CodeWriter(std::uint8_t* out) : out_(out) {}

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

// The strings that have codes. Each is an earlier string, its prefix, and one more symbol.
class Dictionary {
 public:
  explicit Dictionary(std::uint8_t common) : common_(common) { runs_[1] = common; }

  // Returns the code of the longest known string from `at` to `stop`, and moves `at` past it.
  unsigned match(const std::uint8_t*& at, const std::uint8_t* stop, const std::uint8_t* end) {
    const std::uint8_t* next = at;
    unsigned code = *next;
    // Only long runs repay the search for their end.
    if (stop - next > kLongRun && run_length(next, kLongRun, common_) == kLongRun) {
      const std::size_t length =
          run_length(next, std::min<std::size_t>(longest_run_, stop - next), common_);
      code = runs_[length];
      next += length;
    } else {
      ++next;
    }
    const std::uint32_t* const slots = slots_.data();
    unsigned key = 0, slot = 0;
    for (; next != end; ++next) {
      key = code << 8 | *next;
      slot = (code ^ home_slot(*next, kSlotBits)) % kSlots;
      while (slots[slot] != 0 && slots[slot] >> kCodeBits != key)
        slot = (slot + kProbeStep) % kSlots;
      if (slots[slot] == 0 || next == stop) break;
      code = slots[slot] % kCodes;
    }
    missing_key_ = key;
    vacant_slot_ = slot;
    at = next;
    return code;
  }

  // Gives `code` to the string last matched, extended by the symbol that ended the match.
  void extend_match(unsigned code) {
    if (slots_[vacant_slot_] != 0) return;  // the match was cut short, and this string has a code
    filled_.push_back(vacant_slot_);
    slots_[vacant_slot_] = missing_key_ << kCodeBits | code;
    if (missing_key_ == (static_cast<unsigned>(runs_[longest_run_]) << 8 | common_))
      runs_[++longest_run_] = static_cast<std::uint16_t>(code);
  }

  void clear() {
    for (const unsigned slot : filled_) slots_[slot] = 0;
    filled_.clear();
    longest_run_ = 1;
  }

 private:
  static constexpr int kLongRun = 8;
  static constexpr unsigned kProbeStep = 4099;  // odd, so that it reaches every slot

  const std::uint8_t common_;
  // A hash table of (prefix << 8 | symbol) << 12 | code, with 0 for a vacant slot.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(kSlots);
  std::vector<unsigned> filled_;
  std::array<std::uint16_t, kCodes> runs_{};  // the code of each length of `common_`
  unsigned longest_run_ = 1, missing_key_ = 0, vacant_slot_ = 0;
};

}  // namespace

std::vector<std::uint8_t> lzw_compress(const std::vector<std::uint8_t>& symbols, int bits,
                                       std::uint8_t common, const StringLengths& lengths) {
  assert(bits >= 2 && bits <= 8);
  assert(std::all_of(symbols.begin(), symbols.end(), [&](int s) { return s >> bits == 0; }));
  const unsigned clear_code = 1U << bits, end_code = clear_code + 1, first_width = bits + 1;
  // At worst each symbol takes a code of 12 bits, and some clear codes come between.
  std::vector<std::uint8_t> out(symbols.size() / 2 * 3 + symbols.size() / 1024 +
                                2 * lengths.size() + 16);
  CodeWriter writer(out.data());
  Dictionary dictionary(common);
  unsigned next_code = end_code + 1, width = first_width;
  int strings = 0;

  writer.put(clear_code, width);
  const std::uint8_t *at = symbols.data(), *const end = at + symbols.size();
  const auto clear = [&] {
    writer.put(clear_code, width);
    dictionary.clear();
    next_code = end_code + 1;
    width = first_width;
    strings = 0;
  };
  // Returns whether the dictionary had room to grow.
  const auto put_string = [&](const std::uint8_t* stop) {
    if (strings == kMostStrings) clear();
    ++strings;
    writer.put(dictionary.match(at, stop, end), width);
    if (next_code == kCodes) return false;
    if (at != end) dictionary.extend_match(next_code);
    if (next_code++ == 1U << width) ++width;
    return true;
  };
  for (const std::uint16_t length : lengths) {
    assert(length <= end - at);
    if (length == kClearDictionary) clear();
    const std::uint8_t* const stop = at + length;
    while (at != stop) put_string(stop);
  }
  while (at != end) {
    if (!put_string(end)) clear();
  }
  writer.put(end_code, width);
  out.resize(writer.end() - out.data());
  return out;
}

}  // namespace fewhue
