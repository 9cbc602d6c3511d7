// SplitMix64 (Steele, Lea and Flood, 2014). The standard distributions differ between libraries.
#pragma once

#include <cassert>
#include <cstdint>

namespace fewhue {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // As a seed, it goes on from here.
  std::uint64_t state() const { return state_; }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
  }

  // In 0..limit-1.
  int below(int limit) {
    assert(limit > 0);
    return static_cast<int>(((next() >> 32) * static_cast<std::uint64_t>(limit)) >> 32);
  }

  // In [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53;
  }

 private:
  std::uint64_t state_;
};

}  // namespace fewhue
