// No size or threshold here changes a result. They were tuned on the Kodak photos, three large
// photos and ten screenshots.
#include "map/nearest.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

static_assert(kRun <= kMostProbed);
constexpr int kMostSlots = 1 << 16;  // 256 kB stay in the second-level cache
// Entries for each lane of the vectors: one is searched as quickly as the cache is probed, and so
// many as quickly as a cell's list is searched.
constexpr int kUnlistedPerLane = 4;
// The cache is tried on so many pixels. If it misses more than this share, the next go without it.
constexpr int kTrialPixels = 1 << 13, kBypassedPixels = 1 << 15, kMostMissedEighths = 5;

int cache_slots(std::int64_t pixels) {
  int slots = 1 << 10;
  while (slots < kMostSlots && slots < pixels / 4) slots *= 2;
  return slots;
}

// The cache passes over flat areas more quickly than any search.
bool looks_flat(const Rgba* pixels, int count) {
  constexpr int kLooks = 4;
  int same = 0;
  for (int look = 0; look < kLooks && count >= kLooks * kPad; ++look) {
    const Rgba* first = pixels + look * (count / kLooks);
    same += first[0] == first[kPad - 1] ? 1 : 0;
  }
  return 2 * same > kLooks;
}

// Newton's iteration doubles the correct bits of an odd number's inverse.
constexpr std::uint32_t inverse_modulo_word(std::uint32_t odd) {
  std::uint32_t inverse = odd;
  for (int i = 0; i < 4; ++i) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace

Mapper::Mapper(const Colors& palette, const WorkingSpace& space, std::int64_t pixels,
               const GreyGuard* guard)
    : space_(space), guard_(guard != nullptr && guard->is_needed() ? guard : nullptr) {
  assert(is_palette(palette));
  if (count_of(palette) > std::max(kUnlistedPerLane * kernels_.lanes, kBlock)) {
    cells_ = std::make_unique<CellLists>(palette, space, pixels);
  } else {
    entries_ = entries_for(space.points(palette));
    const auto end = std::partition(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return is_opaque(palette[entry.bias & 255]);
    });
    opaque_entries_ =
        end == entries_.begin() ? count_of(entries_) : static_cast<int>(end - entries_.begin());
  }
  if (space.translucent()) exact_.emplace(palette);
  cache_slots_ = cache_slots(pixels);
}

// An empty slot must hold an rgb that no alpha sends there. Zero is black, which does for all but
// black's own 256 slots; each of those gets a grey that belongs elsewhere.
void Mapper::start_cache() {
  misses_ = std::make_unique<Misses>();
  cache_.assign(cache_slots_, 0);
  const auto mask = static_cast<std::uint32_t>(cache_slots_ - 1);
  constexpr std::uint32_t kAlphaInverse = inverse_modulo_word(kSlotAlpha);
  for (std::uint32_t a = 0; a < 256; ++a) {
    const std::uint32_t slot = a * kSlotAlpha & mask;
    std::uint32_t grey = 1;  // adds itself to the slot number
    while (((slot - grey) * kAlphaInverse & mask) < 256) ++grey;
    cache_[slot] = grey * 0x01010100U;
  }
}

void Mapper::search(const Rgba* pixels, int count, std::uint8_t* indices) {
  if (cells_) {
    for (int i = 0; i < count; i += kMostSearched)
      cells_->search(pixels + i, std::min(count - i, kMostSearched), indices + i);
  } else {
    kernels_.search_palette(space_.transform(),
                            {entries_.data(), opaque_entries_, count_of(entries_)}, pixels, count,
                            indices);
  }
  if (guard_ != nullptr) guard_->correct(pixels, count, indices);
  if (!exact_) return;
  RunOf<std::int32_t> own;
  exact_->find(pixels, count, own.data());
  for (int i = 0; i < count; ++i)
    indices[i] = static_cast<std::uint8_t>(own[i] >= 0 ? own[i] : indices[i]);
}

// As quickly as the cache would answer.
bool Mapper::searches_quickly() const {
  return !exact_ && !cells_ && count_of(entries_) <= kernels_.lanes;
}

void Mapper::judge_cache(int probed, int missed) {
  probed_ += probed;
  missed_ += missed;
  if (probed_ < kTrialPixels) return;
  if (8 * missed_ > kMostMissedEighths * probed_) bypassed_ = kBypassedPixels;
  probed_ = missed_ = 0;
}

void Mapper::map(const Rgba* pixels, int count, std::uint8_t* indices) {
  assert(count >= 0 && count <= kRun);
  if (bypassed_ > 0 || (searches_quickly() && !looks_flat(pixels, count))) {
    bypassed_ = std::max(bypassed_ - count, 0);
    return search(pixels, count, indices);
  }
  if (cache_.empty()) start_cache();
  Misses& m = *misses_;
  const int mask = count_of(cache_) - 1;
  const int missed = kernels_.probe_cache(cache_.data(), mask, pixels, count, indices,
                                          m.colors.data(), m.positions.data());
  judge_cache(count, missed);
  if (missed == 0) return;
  search(m.colors.data(), missed, m.indices.data());
  kernels_.settle_misses(cache_.data(), mask, m.colors.data(), m.positions.data(), m.indices.data(),
                         missed, indices);
}

int Mapper::nearest(Rgba color) {
  const std::array<Rgba, kPad> pixels = {color};
  std::array<std::uint8_t, kPad> indices{};
  map(pixels.data(), 1, indices.data());
  return indices[0];
}

std::vector<std::uint8_t> Mapper::map(const Colors& colors) {
  std::vector<std::uint8_t> indices(colors.size() + kPad);
  RunOf<Rgba> run{};
  for (int first = 0; first < count_of(colors); first += kRun) {
    const int count = std::min(kRun, count_of(colors) - first);
    std::copy_n(&colors[first], count, run.data());
    map(run.data(), count, &indices[first]);
  }
  indices.resize(colors.size());
  return indices;
}

}  // namespace fewhue
