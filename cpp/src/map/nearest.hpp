// Exact nearest-entry search. A small palette is searched whole, in registers, and a large one by
// the lists of its cells. A cache answers for colours seen before, for as long as that pays.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/color.hpp"
#include "image/image.hpp"
#include "image/space.hpp"
#include "map/cell_lists.hpp"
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
  void start_cache();
  void search(const Rgba* pixels, int count, std::uint8_t* indices);
  bool searches_quickly() const;
  void judge_cache(int probed, int missed);

  const MappingKernels& kernels_ = kernels().mapping;
  const WorkingSpace& space_;
  const GreyGuard* guard_;
  std::vector<Entry> entries_;  // those that an opaque pixel may get come first
  int opaque_entries_ = 0;
  std::unique_ptr<CellLists> cells_;  // null for a small palette
  // Faint colours can share a point, but each should still map to itself.
  std::optional<ExactTable> exact_;

  int cache_slots_;
  std::vector<std::uint32_t> cache_;  // empty until it is needed
  int probed_ = 0, missed_ = 0;       // in this trial of the cache
  int bypassed_ = 0;                  // pixels that are still to go without it
  struct Misses {
    RunOf<Rgba> colors;
    RunOf<std::int32_t> positions;
    RunOf<std::uint8_t> indices;
  };
  std::unique_ptr<Misses> misses_;
};

}  // namespace fewhue
