#include "formats/deflate/blocks.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "formats/deflate/huffman.hpp"

namespace fewhue::deflate {
namespace {

using Lengths = PerSymbol<std::uint8_t>;
using Counts = PerSymbol<std::uint32_t>;

enum BlockType { kStored, kFixed, kDynamic };
constexpr int kTypeBits = 3;  // with the flag of the final block
constexpr int kLargestStored = 65535;
constexpr int kStoredHeaderBits = kTypeBits + 7 + 32;  // at most

// Appends up to 56 bits at a time, to a buffer that it first makes large enough.
class BitWriter {
 public:
  BitWriter(Bytes& out, std::int64_t written, std::int64_t most_to_come) {
    out.resize(static_cast<std::size_t>((written + most_to_come) / 8) + 2 * sizeof pending_);
    next_ = out.data() + written / 8;
    pending_ = *next_;
    count_ = static_cast<unsigned>(written % 8);
  }

  void put(std::uint64_t value, unsigned bits) {
    pending_ |= value << count_;
    count_ += bits;
    store_word(next_, pending_);
    next_ += count_ / 8;
    pending_ >>= count_ & ~7U;
    count_ &= 7U;
  }
  void put_type(BlockType type, bool final) { put(type << 1 | (final ? 1 : 0), kTypeBits); }
  void pad_to_byte() { put(0, (8 - count_) % 8); }
  std::int64_t written(const Bytes& out) const { return (next_ - out.data()) * 8 + count_; }

 private:
  std::uint8_t* next_;
  std::uint64_t pending_;
  unsigned count_;
};

// How a block describes its codes: their lengths, with runs shortened, in a third code.
class Description {
 public:
  explicit Description(const Lengths& lengths) {
    while (lengths[first_alphabet_ - 1] == 0) --first_alphabet_;
    while (lengths[kFirstDistance + distances_ - 1] == 0) --distances_;
    std::copy_n(lengths.begin(), first_alphabet_, sequence_.begin());
    std::copy_n(&lengths[kFirstDistance], distances_, &sequence_[first_alphabet_]);
    // The first round takes every run. The second knows which ones pay.
    code_.fill(kLongestStep);
    for (int round = 0; round < 2; ++round) {
      choose_steps();
      std::array<std::uint32_t, kSteps> counts{};
      for (int i = 0; i < step_count_; ++i) ++counts[steps_[i].symbol];
      huffman_lengths(counts.data(), kSteps, kLongestStep, code_.data());
    }
    while (code_[kOrder[listed_ - 1]] == 0) --listed_;
  }

  int bits() const {
    int total = 5 + 5 + 4 + 3 * listed_;
    for (int i = 0; i < step_count_; ++i) total += price(steps_[i].symbol);
    return total;
  }

  void write(BitWriter& writer) const {
    writer.put(first_alphabet_ - kFirstLength, 5);
    writer.put(distances_ - 1, 5);
    writer.put(listed_ - 4, 4);
    for (int i = 0; i < listed_; ++i) writer.put(code_[kOrder[i]], 3);
    std::array<std::uint16_t, kSteps> words{};
    huffman_words(code_.data(), kSteps, words.data());
    for (int i = 0; i < step_count_; ++i) {
      const auto [symbol, extra] = steps_[i];
      writer.put(words[symbol] | extra << code_[symbol], price(symbol));
    }
  }

 private:
  enum { kRepeat = 16, kFewZeros, kManyZeros, kSteps };
  static constexpr std::uint8_t kLongestStep = 7;
  static constexpr std::array<int, kSteps> kOrder = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};
  struct Step {
    int symbol, extra;
  };

  int price(int symbol) const {
    const int extra_bits = symbol < kRepeat ? 0 : symbol == kManyZeros ? 7 : symbol - 14;
    return (code_[symbol] == 0 ? kLongestStep : code_[symbol]) + extra_bits;
  }

  void choose_steps() {
    step_count_ = 0;
    const int size = first_alphabet_ + distances_;
    for (int at = 0, end = 0; at < size;) {
      const int length = sequence_[at];
      while (end < size && (end <= at || sequence_[end] == length)) ++end;
      Step step = {length, 0};
      int covered = 1;
      const auto consider = [&](int symbol, int least, int most) {
        int run = std::min(end - at, most);
        if (const int rest = end - at - run; rest > 0 && rest < 3) run -= 3 - rest;
        if (run < least || price(symbol) * covered >= price(step.symbol) * run) return;
        step = {symbol, run - least};
        covered = run;
      };
      if (at > 0 && sequence_[at - 1] == length) consider(kRepeat, 3, 6);
      if (length == 0) consider(kFewZeros, 3, 10), consider(kManyZeros, 11, 138);
      steps_[step_count_++] = step;
      at += covered;
    }
  }

  int first_alphabet_ = kFirstDistance, distances_ = kDistanceSymbols, listed_ = kSteps;
  int step_count_ = 0;
  Lengths sequence_{};
  PerSymbol<Step> steps_{};
  std::array<std::uint8_t, kSteps> code_{};
};

constexpr Lengths kFixedLengths = [] {
  Lengths lengths{};
  for (int s = 0; s < kSymbols; ++s) {
    lengths[s] = s < 144 ? 8 : s < 256 ? 9 : s < 280 ? 7 : s < kFirstDistance ? 8 : 5;
  }
  return lengths;
}();

Lengths lengths_for(const Counts& counts) {
  Lengths lengths{};
  huffman_lengths(counts.data(), kFirstDistance, kLongestCode, lengths.data());
  huffman_lengths(&counts[kFirstDistance], kDistanceSymbols, kLongestCode,
                  &lengths[kFirstDistance]);
  return lengths;
}

// Gives neighbours within `tolerance` of their mean the same count, so that their lengths make
// runs.
Counts levelled(Counts counts, std::uint32_t tolerance) {
  constexpr int kShortestUsefulRun = 4;
  for (int start = 0; start < kEndOfBlock;) {
    std::uint32_t sum = counts[start], size = 1;
    for (; sum != 0 && start + size < kEndOfBlock; ++size) {
      const std::uint32_t next = counts[start + size], mean = (sum + size / 2) / size;
      if (std::max(next, mean) - std::min(next, mean) > tolerance) break;
      if (next == 0 && counts[start + size + 1] == 0) break;
      sum += next;
    }
    if (size < kShortestUsefulRun) size = 1;
    if (size > 1) std::fill_n(&counts[start], size, std::max((sum + size / 2) / size, 1U));
    start += static_cast<int>(size);
  }
  return counts;
}

void write_tokens(BitWriter& writer, const Token* first, const Token* last,
                  const Lengths& lengths) {
  PerSymbol<std::uint16_t> words{};
  huffman_words(lengths.data(), kFirstDistance, words.data());
  huffman_words(&lengths[kFirstDistance], kDistanceSymbols, &words[kFirstDistance]);
  BitWriter local = writer;  // stays in registers
  for (; first != last; ++first) {
    // A literal goes the way of a match, with its distance masked off: a branch would be slower.
    const unsigned match = first->is_literal() ? 0 : ~0U;
    const unsigned head = kLengthSymbols[first->length] | (first->distance & ~match);
    const unsigned tail = distance_symbol(first->distance | (~match & 1));
    const unsigned head_extra = (first->length - kRanges[head].first) & match;
    const unsigned tail_extra = first->distance - kRanges[tail].first;
    const std::uint64_t tail_word = (words[tail] | tail_extra << lengths[tail]) & match;
    const unsigned head_bits = lengths[head] + kRanges[head].extra_bits;
    local.put(words[head] | head_extra << lengths[head] | tail_word << head_bits,
              head_bits + ((lengths[tail] + kRanges[tail].extra_bits) & match));
  }
  local.put(words[kEndOfBlock], lengths[kEndOfBlock]);
  writer = local;
}

}  // namespace

BlockCode::BlockCode(const Histogram& histogram, bool thorough)
    : lengths(kFixedLengths), fixed(true) {
  Counts counts = histogram.counts;
  counts[kEndOfBlock] = 1;
  const auto bits_with = [&](const Lengths& code) {
    std::int64_t total = kTypeBits;
    for (int s = 0; s < kSymbols; ++s) {
      total += std::int64_t{counts[s]} * (code[s] + kRanges[s].extra_bits);
    }
    return total;
  };
  const auto consider = [&](const Counts& shape) {
    const Lengths code = lengths_for(shape);
    const std::int64_t total = bits_with(code) + Description(code).bits();
    if (total < bits) lengths = code, fixed = false, bits = total;
  };
  bits = bits_with(kFixedLengths);
  consider(counts);
  if (!thorough) return;
  for (const std::uint32_t tolerance : {1, 2, 4, 8}) consider(levelled(counts, tolerance));
}

void BlockWriter::write(const Token* first, const Token* last, const Histogram& histogram,
                        const std::uint8_t* raw, bool final) {
  ended_ = final;
  const BlockCode code(histogram, thorough_);
  const int size = histogram.bytes;
  if (std::int64_t{size} * 8 + (size / kLargestStored + 1) * kStoredHeaderBits < code.bits) {
    return write_stored(raw, size, final);
  }
  BitWriter writer(out_, bits_, code.bits);
  writer.put_type(code.fixed ? kFixed : kDynamic, final);
  if (!code.fixed) Description(code.lengths).write(writer);
  write_tokens(writer, first, last, code.lengths);
  bits_ += code.bits;
  assert(bits_ == writer.written(out_));
}

void BlockWriter::write_stored(const std::uint8_t* raw, int size, bool final) {
  do {
    const int part = std::min(size, kLargestStored);
    size -= part;
    BitWriter writer(out_, bits_, kStoredHeaderBits + part * 8);
    writer.put_type(kStored, final && size == 0);
    writer.pad_to_byte();
    writer.put(part, 16);
    writer.put(part ^ 0xFFFF, 16);
    bits_ = writer.written(out_);
    std::copy_n(raw, part, &out_[bits_ / 8]);
    raw += part;
    bits_ += part * 8;
  } while (size > 0);
}

Bytes BlockWriter::finish() {
  if (!ended_ && bits_ % 8 != 0) write_stored(nullptr, 0, false);
  return {out_.begin(), out_.begin() + (bits_ + 7) / 8};
}

}  // namespace fewhue::deflate
