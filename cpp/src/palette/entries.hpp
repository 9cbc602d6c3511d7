// Steps that turn a method's centres into a palette that keeps the pipeline's promises.
// In each, `entries` may change, and `fixed` holds the rest of the palette.
#pragma once

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "image/space.hpp"
#include "palette/grid.hpp"

namespace fewhue {

// At most so many, evenly spread.
Colors thinned(const Colors& sample, std::size_t most);

class EntryEditor {
 public:
  EntryEditor(const Colors& sample, const WorkingSpace& space, const Colors& fixed,
              const Grid& grid)
      : sample_(sample), space_(space), fixed_(fixed), grid_(grid) {}

  // Makes those centres opaque that serve opaque pixels better so, and at least one.
  void make_opaque(std::vector<Vec4>& centres) const;

  // Snaps to the grid and drops duplicates.
  void tidy(Colors& entries) const;

  // Drops entries that no pixel of the sample maps to, but not the last opaque one.
  void drop_unused(Colors& entries) const;

  // Adds colours from the sample, or failing that from `more`, in proportion to their error, until
  // there are `count`. Each goes beside its nearest entry, which keeps a SOM's line in order.
  void top_up(Colors& entries, int count, const Colors& more, std::uint64_t seed) const;

  // One step of k-means under the rules of mapping and the grid. Opaque entries stay opaque.
  void refit(Colors& entries) const;

 private:
  Colors with_fixed(const Colors& entries) const;

  const Colors& sample_;
  const WorkingSpace& space_;
  const Colors& fixed_;
  const Grid& grid_;
};

}  // namespace fewhue
