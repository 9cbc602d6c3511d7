#include "compress/window.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "compress/true_color.hpp"

namespace fewhue {
namespace {

// Prices are renewed after ever more pixels, and then rest on about the last few intervals.
constexpr int kFirstInterval = 256, kLongestInterval = 8192;
constexpr float kRemembered = 0.75F;
// A symbol that is not in use counts as used this often, or it could never come into use.
constexpr float kLeastCount = 0.25F;
// A length that is rare now must not stop a copy on its way to a longer one.
constexpr int kDearestLength = 7 * kBit;
// Strings of more bytes are too rare to repay their slots.
constexpr int kLongestStringBytes = 15;

}  // namespace

Window::Window(const PngLayout& layout)
    : channels_(layout.channels()),
      slots_(std::size_t{1} << kStringSlotBits),
      ring_(kRingPixels),
      pricing_interval_(kFirstInterval) {
  view_.slots = slots_.data();
  view_.differences = ring_.data();
  view_.end = 2 * kRingPixels;  // far from the vacant slots
  view_.reach = static_cast<int>(deflate::kWindow * layout.width / (layout.row_bytes() + 1)) - 1;
  view_.depth = kLongestStringBytes / channels_;
  view_.seen = channels_ % 2 == 0 ? -1 : 0xFFFFFF;
  std::fill_n(view_.literal_bits, 4, no_bits_.data());
  for (int sample = 0; sample < channels_; ++sample)
    view_.literal_bits[channel_of_sample(sample, channels_)] = literal_bits_.data();

  // A first guess: small differences, short copies, and any distance.
  for (int byte = 0; byte < 256; ++byte)
    counts_[byte] = 8.0F / static_cast<float>(1 + std::min(byte, 256 - byte));
  std::fill_n(&counts_[deflate::kFirstLength], 16, 8.0F);
  std::fill_n(&counts_[deflate::kFirstDistance], deflate::kDistanceSymbols, 4.0F);
  reprice();
}

void Window::add(const std::int32_t* differences, const std::uint16_t* distances, int count) {
  RunOf<std::int32_t> hashes;
  std::fill_n(hashes.begin(), count + kPad, 0);
  for (int length = 1; length <= std::min(view_.depth, count); ++length) {
    const int strings = count - length + 1;
    more_kernels().differences.extend_hashes(hashes.data(), differences + length - 1, strings);
    for (int i = 0; i < strings; ++i) {
      const auto hash = static_cast<std::uint32_t>(hashes[i]);
      slots_[hash % (1U << kStringSlotBits)] =
          ((view_.end + i) & kPositionMask) << kStringCheckBits |
          static_cast<int>((hash >> kStringSlotBits) % (1U << kStringCheckBits));
    }
  }
  for (int i = 0; i < count; ++i) ring_[(view_.end + i) % kRingPixels] = differences[i];
  view_.end = (view_.end + count) & kPositionMask;

  count_tokens(differences, distances, count);
  unpriced_ += count;
  if (unpriced_ < pricing_interval_) return;
  reprice();
  unpriced_ = 0;
  pricing_interval_ = std::min(2 * pricing_interval_, kLongestInterval);
}

void Window::count_tokens(const std::int32_t* differences, const std::uint16_t* distances,
                          int count) {
  for (int first = 0, end = 1; first < count; first = end++) {
    if (distances[first] == 0) {
      for (int sample = 0; sample < channels_; ++sample)
        ++counts_[channel(static_cast<Rgba>(differences[first]),
                          channel_of_sample(sample, channels_))];
      continue;
    }
    while (end < count && distances[end] == distances[first]) ++end;
    ++counts_[deflate::kLengthSymbols[std::clamp((end - first) * channels_, deflate::kMinLength,
                                                 deflate::kMaxLength)]];
    ++counts_[deflate::distance_symbol(std::min(distances[first] * channels_, deflate::kWindow))];
  }
}

void Window::reprice() {
  deflate::PerSymbol<int> prices{};
  for (const auto& [first, last] :
       {std::pair{0, deflate::kFirstDistance}, {deflate::kFirstDistance, deflate::kSymbols}}) {
    const double total = std::accumulate(counts_.begin() + first, counts_.begin() + last, 1.0);
    for (int s = first; s < last; ++s) {
      const double bits = std::clamp(portable_log2(total / (counts_[s] + kLeastCount)), 1.0, 14.0);
      prices[s] = round_to_int(kBit * (bits + deflate::kRanges[s].extra_bits));
      counts_[s] *= kRemembered;
    }
  }
  std::copy_n(prices.begin(), literal_bits_.size(), literal_bits_.begin());
  for (int i = 0; i < kShortTable; ++i) {
    const auto price_at = [&](int pixels) {
      return prices[deflate::distance_symbol(
          std::min(pixels * channels_, view_.reach * channels_))];
    };
    view_.distance_bits[i] = (price_at(1 << i) + price_at((2 << i) - 1)) / 2;
    // A copy that is too short for a token cannot end.
    view_.length_bits[i] =
        i * channels_ < deflate::kMinLength
            ? kForbidden
            : std::min(prices[deflate::kLengthSymbols[i * channels_]], kDearestLength);
  }
}

}  // namespace fewhue
