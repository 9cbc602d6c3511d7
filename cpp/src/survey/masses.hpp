// How much of each colour some images hold, with each pixel counted by its alpha and its weight.
#pragma once

#include <cstdint>
#include <vector>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/image.hpp"

namespace fewhue {

// Opaque colours. If there are no masses, each counts 1 and they may repeat.
struct WeightedColors {
  Colors colors;
  std::vector<double> masses;
};

// Opaque pixels without weights are only listed, which is many times quicker than hashing them. A
// table takes over at the first other pixel, or when the list grows long. When the table is full,
// colours that differ only in their low bits share the mass of the first; 6 bits a channel always
// fit.
class Masses {
 public:
  void add(const Image& image, Job& job);

  // Returns the list, or else `spare` with the table's contents.
  const WeightedColors& contents(WeightedColors& spare) const;

 private:
  struct Slot {
    Rgba color = kClear;  // opaque when in use
    double mass = 0;
  };

  void start_table();
  void add(Rgba color, double mass);
  void make_room();

  WeightedColors listed_;
  std::vector<Slot> slots_;  // empty while the list is in use
  int bits_ = 10;
  Rgba compared_ = 0xFFFFFF;
  std::size_t used_ = 0;
};

}  // namespace fewhue
