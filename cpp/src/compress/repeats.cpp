// The constants were tuned for size at equal SSIMULACRA2 on screenshots and icons.
#include "compress/repeats.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "formats/deflate/symbols.hpp"

namespace fewhue {
namespace {

// A shorter match is seldom worth its distance.
constexpr int kKeyPixels = 4;
constexpr int kBucketBits = 13;
// So many earlier places are compared. Four times as many save 0.1%.
constexpr int kChainDepth = 8;
// In a drawing's row, at least one pixel in so many is like the next. Photos have no repeats.
constexpr int kPixelsPerTwin = 3;
// What a token of the search costs on average. Half as much again changes nothing.
constexpr int kTokenBits = 10 * kBit;
// At 6 bits, copies replace better tokens, and files are 1% larger.
constexpr int kFarCopyBits = 16 * kBit;
// Only an edge of so many levels starts a match. In a gradient, far copies break up better tokens
// and cost 5%.
constexpr int kHardEdge = 24;

bool is_hard_edge(Rgba a, Rgba b) {
  return a != b && squared_distance(a, b) >= kHardEdge * kHardEdge;
}

std::uint32_t bucket_of(const Rgba* pixels) {
  std::uint32_t key = 0;
  for (int i = 0; i < kKeyPixels; ++i) key = key * 31 + pixels[i];
  return home_slot(key, kBucketBits);
}

// What the error of some indices costs from the pixel `first` on, or the most if one is forbidden.
std::int64_t cost_of(const std::uint8_t* indices, int count, const Stretch& s, int first,
                     const Terms& terms) {
  const Planes &p = terms.palette, &t = s.target;
  std::int64_t cost = 0;
  std::array<int, 4> errors{};
  for (int i = first; i < first + count; ++i) {
    const int entry = indices[i - first];
    if ((p.tags[entry] & high_half(t.tags[i])) != low_half(t.tags[i])) return INT64_MAX;
    const auto add = [&](int& error, std::int64_t difference, std::int64_t along) {
      error = static_cast<int>((difference * low_half(s.weights[i]) + error * along) / 65536);
      cost += std::int64_t{error} * error;
    };
    add(errors[0], low_half(t.xy[i]) - low_half(p.xy[entry]), terms.along.lightness);
    add(errors[1], high_half(t.xy[i]) - high_half(p.xy[entry]), terms.along.color);
    add(errors[2], low_half(t.zw[i]) - low_half(p.zw[entry]), terms.along.color);
    add(errors[3], high_half(t.zw[i]) - high_half(p.zw[entry]), terms.along.lightness);
  }
  return cost;
}

}  // namespace

Repeats::Repeats(const Rect& tile, std::int64_t image_width, const Terms& terms)
    : terms_(terms),
      stride_(image_width + 1),
      width_(static_cast<int>(tile.width())),
      rows_(static_cast<int>(std::min(deflate::kWindow / stride_ + 2, tile.height()))),
      pixels_(static_cast<std::size_t>(rows_) * width_),
      indices_(pixels_.size()),
      before_(pixels_.size()),
      latest_(1 << kBucketBits, {-1, 0}) {}

void Repeats::start_row(const Rgba* pixels) {
  row_ = ++y_ % rows_ * width_;
  int twins = 0;
  for (int x = 1; x < width_; ++x) twins += pixels[x] == pixels[x - 1] ? 1 : 0;
  is_drawn_ = twins * kPixelsPerTwin >= width_;
  if (is_drawn_) std::copy_n(pixels, width_, &pixels_[row_]);
}

void Repeats::skip(int x, int count, int entry) {
  std::fill_n(&indices_[row_ + x], count, static_cast<std::uint8_t>(entry));
}

Repeats::Match Repeats::longest(Place place, int x, int end) const {
  const Rgba* own = &pixels_[row_ + x];
  Match best{};
  for (int tries = 0; tries < kChainDepth && place.y >= 0 && best.length < end - x; ++tries) {
    if ((y_ - place.y) * stride_ + x - place.x > deflate::kWindow) break;
    const int at = place.y % rows_ * width_ + place.x;
    const int most = std::min(end - x, (place.y == y_ ? x : width_) - place.x);
    const auto length = static_cast<int>(std::mismatch(own, own + most, &pixels_[at]).first - own);
    if (length > best.length) best = {&indices_[at], length};
    place = before_[at];
  }
  return best;
}

void Repeats::copy_into(const Stretch& stretch, int x, int count, std::int32_t* entries) {
  if (!is_drawn_) return;
  const Rgba* pixels = &pixels_[row_ + x];
  std::uint8_t* indices = &indices_[row_ + x];
  for (int i = 0; i < count; ++i) indices[i] = static_cast<std::uint8_t>(entries[i]);

  for (int i = 0, unjudged = 0; i + kKeyPixels <= count; ++i) {
    if (!is_hard_edge(pixels[i], pixels[i + 1])) continue;
    Place& latest = latest_[bucket_of(pixels + i)];
    const Match match = i < unjudged ? Match{} : longest(latest, x + i, x + count);
    before_[row_ + x + i] = latest;
    latest = {y_, x + i};
    if (match.length < kKeyPixels) continue;

    unjudged = i + match.length;
    if (std::equal(match.indices, match.indices + match.length, indices + i)) continue;
    const auto tokens = std::count_if(entries + i, entries + unjudged,
                                      [](std::int32_t word) { return word >= kTokenStart; });
    const std::int64_t own = cost_of(indices + i, match.length, stretch, i, terms_);
    if (cost_of(match.indices, match.length, stretch, i, terms_) >
        own + tokens * kTokenBits - kFarCopyBits)
      continue;
    std::copy_n(match.indices, match.length, indices + i);
    std::copy_n(match.indices, match.length, entries + i);
  }
}

}  // namespace fewhue
