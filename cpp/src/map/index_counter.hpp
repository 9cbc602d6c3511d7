// Counts the pixels of each entry.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/color.hpp"

namespace fewhue {

class IndexCounter {
 public:
  explicit IndexCounter(int entries) : entries_(entries) {}

  void add(const std::uint8_t* indices, int count);
  void add_to(std::vector<std::int64_t>& counts) const;

 private:
  // Neighbouring pixels go to different tables, so that runs do not wait on one counter.
  static constexpr int kTables = 8;

  int entries_;
  std::array<std::array<std::int64_t, kMaxColors + 8>, kTables> tables_{};
};

}  // namespace fewhue
