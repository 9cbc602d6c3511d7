// Exact nearest-entry search. A cache answers for colours seen before; the others search the short
// list of their cell, which is built the first time that the cell is used.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/color.hpp"
#include "image/image.hpp"
#include "image/space.hpp"
#include "map/exact_table.hpp"
#include "map/grey_guard.hpp"

namespace fewhue {

// Belongs to one thread. An opaque pixel gets an opaque entry if there is one.
class Mapper {
 public:
  // `pixels` is about how many will be mapped, which sizes the tables. A `guard` has the last
  // word on grey pixels.
  Mapper(const Colors& palette, const WorkingSpace& space, std::int64_t pixels,
         const GreyGuard* guard = nullptr);

  // At most kRun pixels. Both arrays need kPad spare elements.
  void map(const Rgba* pixels, int count, std::uint8_t* indices);
  int nearest(Rgba color);
  // For any number of colours, without padding.
  std::vector<std::uint8_t> map(const Colors& colors);

 private:
  using PaletteBlocks = std::array<EntryBlock, kMaxColors / kBlock>;

  void lay_out_cells(int shift);
  void fill_cache(int slots);
  void build_list(int cell, const Point& inside);

  PaletteBlocks all_, opaque_;
  const Kernels& kernels_ = kernels();
  const WorkingSpace& space_;
  const GreyGuard* guard_;
  int palette_blocks_;
  // Faint colours can share a point, but each should still map to itself.
  std::optional<ExactTable> exact_;

  std::vector<std::uint32_t> cache_;
  CellGrid grid_{};
  std::array<int, 4> origin_{};
  std::vector<std::uint32_t> lists_;
  std::unique_ptr<EntryBlock[]> blocks_;
  int blocks_used_ = 0, block_capacity_ = 0;

  struct Scratch {
    RunOf<std::uint32_t> colors;
    RunOf<std::int32_t> positions, xy, zw, cells, slots;
  };
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace fewhue
