// Table sizes were tuned on the Kodak photos, three large photos and ten screenshots.
#include "map/nearest.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kMostSlots = 1 << 16;  // 256 kB stay in the second-level cache
constexpr int kFirstBlocks = 256;
constexpr int kMostBlocks = 8192;  // 1.5 MB; when they are full, all lists are forgotten

// Small cells have short lists, but more of them must be built.
int cell_shift(std::int64_t pixels, int colors, bool translucent) {
  if (colors <= kBlock) return 11;
  if (pixels < (translucent ? 50'000 : 10'000)) return 8;
  return translucent || colors <= 4 * kBlock || pixels < 300'000 ? 7 : 6;
}

int cache_slots(std::int64_t pixels) {
  int slots = 1 << 10;
  while (slots < kMostSlots && slots < pixels / 4) slots *= 2;
  return slots;
}

// Newton's iteration doubles the correct bits of an odd number's inverse.
constexpr std::uint32_t inverse_modulo_word(std::uint32_t odd) {
  std::uint32_t inverse = odd;
  for (int i = 0; i < 4; ++i) inverse *= 2 - odd * inverse;
  return inverse;
}

void put(EntryBlock& block, int at, const Entry& entry) {
  block.xy[at] = entry.xy;
  block.zw[at] = entry.zw;
  block.bias[at] = entry.bias;
}

}  // namespace

Mapper::Mapper(const Colors& palette, const WorkingSpace& space, std::int64_t pixels,
               const GreyGuard* guard)
    : space_(space),
      guard_(guard != nullptr && guard->is_needed() ? guard : nullptr),
      palette_blocks_((count_of(palette) + kBlock - 1) / kBlock),
      scratch_(new Scratch()) {
  assert(is_palette(palette));
  const Points points = space.points(palette);
  const bool some_opaque = any_of(palette, is_opaque);
  for (int i = 0; i < palette_blocks_ * kBlock; ++i) {
    const bool real = i < points.size();
    const Entry entry = real ? entry_for(points[i], i) : kNoEntry;
    put(all_[i / kBlock], i % kBlock, entry);
    put(opaque_[i / kBlock], i % kBlock,
        real && some_opaque && !is_opaque(palette[i]) ? kNoEntry : entry);
  }
  if (space.translucent()) exact_.emplace(palette);
  lay_out_cells(cell_shift(pixels, count_of(palette), space.translucent()));
  fill_cache(cache_slots(pixels));
}

void Mapper::lay_out_cells(int shift) {
  std::array<int, 4> stride{};
  int cells = 1;
  for (int axis = 0; axis < 4; ++axis) {
    // The first layer along w holds w = 0 alone: the opaque pixels.
    origin_[axis] = axis < 3 ? space_.extent(axis) : (1 << shift) - 1;
    stride[axis] = cells;
    cells *= ((space_.extent(axis) + origin_[axis]) >> shift) + 1;
  }
  grid_ = {halves(origin_[0], origin_[1]), halves(origin_[2], origin_[3]),
           halves(stride[0], stride[1]), halves(stride[2], stride[3]), shift};
  lists_.assign(cells, 0);
}

// An empty slot must hold an rgb that no alpha sends there. Zero is black, which does for all but
// black's own 256 slots; each of those gets a grey that belongs elsewhere.
void Mapper::fill_cache(int slots) {
  cache_.assign(slots, 0);
  const auto mask = static_cast<std::uint32_t>(slots - 1);
  constexpr std::uint32_t kAlphaInverse = inverse_modulo_word(kSlotAlpha);
  for (std::uint32_t a = 0; a < 256; ++a) {
    const std::uint32_t slot = a * kSlotAlpha & mask;
    std::uint32_t grey = 1;  // adds itself to the slot number
    while (((slot - grey) * kAlphaInverse & mask) < 256) ++grey;
    cache_[slot] = grey * 0x01010100U;
  }
}

void Mapper::build_list(int cell, const Point& inside) {
  if (blocks_used_ + palette_blocks_ > kMostBlocks) {
    std::fill(lists_.begin(), lists_.end(), 0);
    blocks_used_ = 0;
  } else if (blocks_used_ + palette_blocks_ > block_capacity_) {
    block_capacity_ = block_capacity_ == 0 ? kFirstBlocks : kMostBlocks;
    std::unique_ptr<EntryBlock[]> larger(new EntryBlock[block_capacity_]);
    std::copy_n(blocks_.get(), blocks_used_, larger.get());
    blocks_ = std::move(larger);
  }
  int centre[4], half[4];
  for (int axis = 0; axis < 4; ++axis) {
    const int first =
        ((inside[axis] + origin_[axis]) >> grid_.shift << grid_.shift) - origin_[axis];
    const int low = axis < 3 ? first : std::max(first, 0);
    const int high = std::min(first + (1 << grid_.shift) - 1, space_.extent(axis));
    half[axis] = (high - low + 1) / 2;
    centre[axis] = high - half[axis];
  }
  const EntryBlock* entries = inside[3] == 0 ? opaque_.data() : all_.data();
  const int length = kernels_.mapping.select_entries(entries, palette_blocks_, centre, half,
                                                     &blocks_[blocks_used_]);
  lists_[cell] = static_cast<std::uint32_t>(blocks_used_ << kListLengthBits | length);
  blocks_used_ += length;
}

void Mapper::map(const Rgba* pixels, int count, std::uint8_t* indices) {
  assert(count >= 0 && count <= kRun);
  Scratch& s = *scratch_;
  const Misses misses = {s.colors.data(), s.positions.data(), s.xy.data(),
                         s.zw.data(),     s.cells.data(),     s.slots.data()};
  const int mask = count_of(cache_) - 1;
  const int missed =
      kernels_.mapping.probe_cache(cache_.data(), mask, pixels, count, indices, misses);
  if (missed == 0) return;
  kernels_.mapping.locate(space_.transform(), grid_, mask, misses, missed);
  for (int i = 0;
       (i = kernels_.mapping.search_lists(misses, i, missed, lists_.data(), blocks_.get(),
                                          cache_.data(), indices)) < missed;) {
    if (lists_[s.cells[i]] != 0) continue;
    build_list(s.cells[i], {low_half(s.xy[i]) / 32, high_half(s.xy[i]) / 32, low_half(s.zw[i]) / 32,
                            high_half(s.zw[i]) / 32});
  }
  if (!exact_ && guard_ == nullptr) return;
  for (int i = 0; i < missed; ++i) {
    int own = exact_ ? exact_->find(s.colors[i]) : -1;
    if (own < 0 && guard_ != nullptr) own = guard_->entry_for(s.colors[i], indices[s.positions[i]]);
    if (own < 0) continue;
    indices[s.positions[i]] = static_cast<std::uint8_t>(own);
    cache_[s.slots[i]] = s.colors[i] << 8 | static_cast<std::uint32_t>(own);
  }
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
