// What the kernels of several stages share: points and entries, packed in 32-bit words.
#pragma once

#include <cstdint>

namespace fewhue {

constexpr int kPad = 16;         // the lanes of the widest vector
constexpr int kShortTable = 16;  // words; a look-up in no more needs no memory

// A pixel with no more chroma is grey: scans and JPEGs tint their greys about this much.
constexpr int kGreyChroma = 10;

// A word often holds two signed 16-bit values.
constexpr std::int32_t halves(int low, int high) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(low) & 0xFFFFU) |
                                   static_cast<std::uint32_t>(high) << 16);
}
constexpr int low_half(std::int32_t word) { return static_cast<std::int16_t>(word); }
constexpr int high_half(std::int32_t word) { return word >> 16; }

// A word for each level. If it has few runs of equal words, comparing with their starts is quicker
// than loading from it.
struct LevelTable {
  static constexpr int kFewRuns = 6;

  void set(int level, std::int32_t word) {  // from level 0 upward
    if (level == 0 || word != words[level - 1]) {
      if (runs < kFewRuns) starts[runs] = level;
      ++runs;
    }
    words[level] = word;
  }

  std::int32_t words[256];
  int runs, starts[kFewRuns];
};

// From a colour to a point: a quadratic tone curve to 0..8160, centred, times alpha, times a
// matrix.
constexpr int kFullGain = 16384, kMidTone = 4080;
struct Transform {
  int bend;                            // of the tone curve; 0 is straight
  std::int32_t red_blue[3], green[3];  // each axis's coefficients, in 65536ths
  int alpha_scale;
  bool translucent;
};

struct PointSpan {
  const std::int32_t *xy, *zw;
};

// A palette entry c as -16 c and 256 |c|^2 + index. Its key for a point p, (32 p) . (-16 c) + bias,
// is 256 (|p - c|^2 - |p|^2) + index: the least key is the nearest entry, and ties go to the lowest
// index.
struct Entry {
  std::int32_t xy, zw, bias;
};
constexpr Entry kNoEntry = {0, 0, INT32_MAX};

}  // namespace fewhue
