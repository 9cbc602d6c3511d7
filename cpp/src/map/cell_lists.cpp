// Cell sizes were tuned on the Kodak photos, three large photos and ten screenshots.
#include "map/cell_lists.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kParts = 16;  // of a divided cell
constexpr int kFirstBlocks = 256;
constexpr int kMostBlocks = 8192;  // 1.5 MB; when they are full, all lists are forgotten
// One search must have room for two of the longest lists for each of its pixels.
static_assert(kMostSearched * 2 * (kMaxColors / kBlock) <= kMostBlocks);

// Small cells have short lists, but more of them must be built.
int cell_shift(std::int64_t pixels, int colors, bool translucent) {
  if (pixels < (translucent ? 50'000 : 10'000)) return 8;
  return translucent || colors <= 4 * kBlock || pixels < 60'000 ? 7 : 6;
}

int length_of(std::int32_t list) { return list % (1 << kListLengthBits); }

void put(EntryBlock& block, int at, const Entry& entry) {
  block.xy[at] = entry.xy;
  block.zw[at] = entry.zw;
  block.bias[at] = entry.bias;
}

}  // namespace

CellLists::CellLists(const Colors& palette, const WorkingSpace& space, std::int64_t pixels)
    : CellLists(palette, space.points(palette),
                {space.extent(0), space.extent(1), space.extent(2), space.extent(3)}, pixels) {
  transform_ = space.transform();
}

CellLists::CellLists(const Colors& palette, const Points& points, const Point& extent,
                     std::int64_t pixels)
    : extent_(extent), palette_blocks_((count_of(palette) + kBlock - 1) / kBlock) {
  const bool some_opaque = any_of(palette, is_opaque);
  for (int i = 0; i < palette_blocks_ * kBlock; ++i) {
    const bool real = i < points.size();
    const Entry entry = real ? entry_for(points[i], i) : kNoEntry;
    put(all_[i / kBlock], i % kBlock, entry);
    put(opaque_[i / kBlock], i % kBlock,
        real && some_opaque && !is_opaque(palette[i]) ? kNoEntry : entry);
  }
  lay_out_cells(cell_shift(pixels, count_of(palette), extent[3] > 0));
}

void CellLists::lay_out_cells(int shift) {
  std::array<int, 4> stride{};
  int cells = 1;
  for (int axis = 0; axis < 4; ++axis) {
    // The first layer along w holds w = 0 alone: the opaque pixels.
    origin_[axis] = axis < 3 ? extent_[axis] : (1 << shift) - 1;
    stride[axis] = cells;
    cells *= ((extent_[axis] + origin_[axis]) >> shift) + 1;
  }
  grid_ = {halves(origin_[0], origin_[1]), halves(origin_[2], origin_[3]),
           halves(stride[0], stride[1]), halves(stride[2], stride[3]), shift};
  cell_count_ = cells;
  words_.reserve(cells + cells / 2);
  words_.assign(cells, 0);
}

// For the lists of one more cell and part. Returns false if it had to forget all the others.
bool CellLists::make_room() {
  if (blocks_used_ + 2 * palette_blocks_ <= block_capacity_) return true;
  if (block_capacity_ == kMostBlocks) {
    words_.assign(cell_count_, 0);
    blocks_used_ = 0;
    return false;
  }
  block_capacity_ = block_capacity_ == 0 ? kFirstBlocks : kMostBlocks;
  std::unique_ptr<EntryBlock[]> larger(new EntryBlock[block_capacity_]);
  std::copy_n(blocks_.get(), blocks_used_, larger.get());
  blocks_ = std::move(larger);
  return true;
}

// For the cube of side 2^shift that holds `inside`.
std::int32_t CellLists::build_list(const Point& inside, int shift, const EntryBlock* candidates,
                                   int blocks) {
  int centre[4], half[4];
  for (int axis = 0; axis < 4; ++axis) {
    const int first = ((inside[axis] + origin_[axis]) >> shift << shift) - origin_[axis];
    const int low = axis < 3 ? first : std::max(first, 0);
    const int high = std::min(first + (1 << shift) - 1, extent_[axis]);
    half[axis] = (high - low + 1) / 2;
    centre[axis] = high - half[axis];
  }
  const int length = kernels_.select_entries(all_.data(), candidates, blocks, centre, half,
                                             &blocks_[blocks_used_]);
  const std::int32_t list = blocks_used_ << kListLengthBits | length;
  blocks_used_ += length;
  return list;
}

// Builds what the pixel lacks. Returns 0 if all lists had to be forgotten.
std::int32_t CellLists::list_for(int pixel) {
  const int cell = cells_[pixel];
  if (words_[cell] > 0) return words_[cell];
  if (words_[cell] < 0 && words_[parts_[pixel] - words_[cell]] != 0)
    return words_[parts_[pixel] - words_[cell]];
  if (!make_room()) return 0;

  const Point inside = {low_half(xy_[pixel]) / 32, high_half(xy_[pixel]) / 32,
                        low_half(zw_[pixel]) / 32, high_half(zw_[pixel]) / 32};
  if (words_[cell] == 0) {
    const PaletteBlocks& allowed = inside[3] == 0 ? opaque_ : all_;
    const std::int32_t list = build_list(inside, grid_.shift, allowed.data(), palette_blocks_);
    if (length_of(list) == 1) return words_[cell] = list;
    words_.push_back(list);
    words_[cell] = -count_of(words_);
    words_.resize(words_.size() + kParts);
  }
  const std::int32_t whole = words_[-words_[cell] - 1];
  return words_[parts_[pixel] - words_[cell]] = build_list(
             inside, grid_.shift - 1, &blocks_[whole >> kListLengthBits], length_of(whole));
}

// Returns false if all lists had to be forgotten on the way.
bool CellLists::try_search(const Transform* transform, const Rgba* pixels, int count,
                           std::uint8_t* indices) {
  assert(count <= kMostSearched);
  const Located located = {xy_.data(), zw_.data(), cells_.data(), parts_.data(), own_lists_.data()};
  const int unlisted =
      kernels_.locate(transform, grid_, words_.data(), pixels, count, located, unlisted_.data());
  for (int u = 0; u < unlisted; ++u) {
    const int i = unlisted_[u];
    own_lists_[i] = list_for(i);
    if (own_lists_[i] == 0) return false;
  }
  kernels_.search_lists(located, count, blocks_.get(), indices);
  return true;
}

void CellLists::search(const Rgba* pixels, int count, std::uint8_t* indices) {
  while (!try_search(&transform_, pixels, count, indices)) continue;
}

void CellLists::search(PointSpan points, int count, std::uint8_t* indices) {
  const int padded = (count + kPad - 1) / kPad * kPad;
  do {
    std::fill(std::copy_n(points.xy, count, xy_.begin()), xy_.begin() + padded, 0);
    std::fill(std::copy_n(points.zw, count, zw_.begin()), zw_.begin() + padded, 0);
  } while (!try_search(nullptr, nullptr, count, indices));
}

}  // namespace fewhue
