// Exact search in a large palette. The working space is cut into cells, and a pixel searches only
// the short list of its cell, which is built the first time that the cell is used.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/color.hpp"
#include "image/space.hpp"

namespace fewhue {

// Belongs to one thread. An opaque pixel gets an opaque entry if there is one.
class CellLists {
 public:
  // `pixels` is about how many will be searched for, which sizes the cells.
  CellLists(const Colors& palette, const WorkingSpace& space, std::int64_t pixels);
  // For points of another space, where no coordinate is further from 0 than `extent`.
  CellLists(const Colors& palette, const Points& entries, const Point& extent, std::int64_t pixels);

  // At most kMostSearched pixels. Both arrays need kPad spare elements.
  void search(const Rgba* pixels, int count, std::uint8_t* indices);
  void search(PointSpan points, int count, std::uint8_t* indices);

 private:
  using PaletteBlocks = std::array<EntryBlock, kMaxColors / kBlock>;
  using Column = std::array<std::int32_t, kMostSearched + kPad>;

  bool try_search(const Transform* transform, const Rgba* pixels, int count, std::uint8_t* indices);
  void lay_out_cells(int shift);
  bool make_room();
  std::int32_t build_list(const Point& inside, int shift, const EntryBlock* candidates, int blocks);
  std::int32_t list_for(int pixel);

  PaletteBlocks all_, opaque_;
  Column xy_{}, zw_{}, cells_, parts_, own_lists_, unlisted_;  // of the pixels in hand
  const MappingKernels& kernels_ = kernels().mapping;
  Transform transform_{};
  Point extent_;
  int palette_blocks_;
  CellGrid grid_{};
  std::array<int, 4> origin_{};
  int cell_count_ = 0;
  // The cells' words. Then, for each divided cell, its own list and the words of its parts.
  std::vector<std::int32_t> words_;
  std::unique_ptr<EntryBlock[]> blocks_;
  int blocks_used_ = 0, block_capacity_ = 0;
};

}  // namespace fewhue
