// The core's own form of a colour: one word, red in the low byte.
#pragma once

#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace fewhue {

using Rgba = std::uint32_t;
using Colors = std::vector<Rgba>;

constexpr int kMaxColors = 256;
constexpr Rgba kClear = 0;  // every pixel with alpha 0 is read as this
constexpr Rgba kOpaqueBits = 0xFF000000U;
constexpr int kAlphaCut = 128;  // where alpha must be all or nothing, less than this is clear

constexpr int channel(Rgba color, int c) { return static_cast<int>((color >> (8 * c)) & 255U); }
constexpr int alpha(Rgba color) { return channel(color, 3); }
constexpr bool is_opaque(Rgba color) { return color >= kOpaqueBits; }

constexpr Rgba pack(int r, int g, int b, int a) {
  return static_cast<Rgba>(r) | static_cast<Rgba>(g) << 8 | static_cast<Rgba>(b) << 16 |
         static_cast<Rgba>(a) << 24;
}

// How far a colour is from grey, and how light it is (Rec. 601), in levels.
constexpr int chroma(Rgba color) {
  const int r = channel(color, 0), g = channel(color, 1), b = channel(color, 2);
  return std::max({r, g, b}) - std::min({r, g, b});
}
constexpr int luma(Rgba color) {
  return (77 * channel(color, 0) + 150 * channel(color, 1) + 29 * channel(color, 2) + 128) >> 8;
}

constexpr Rgba without_hidden_color(Rgba color) { return alpha(color) == 0 ? kClear : color; }

inline Colors pack(const Palette& palette) {
  Colors colors;
  colors.reserve(palette.size());
  for (const Color c : palette) colors.push_back(without_hidden_color(pack(c.r, c.g, c.b, c.a)));
  return colors;
}

inline Color unpack(Rgba color) {
  const auto byte = [color](int c) { return static_cast<std::uint8_t>(channel(color, c)); };
  return {byte(0), byte(1), byte(2), byte(3)};
}

inline Palette unpack(const Colors& colors) {
  Palette palette;
  palette.reserve(colors.size());
  for (const Rgba color : colors) palette.push_back(unpack(color));
  return palette;
}

inline bool are_opaque_greys(const Colors& colors) {
  return std::all_of(colors.begin(), colors.end(),
                     [](Rgba color) { return is_opaque(color) && chroma(color) == 0; });
}

inline bool is_palette(const Colors& colors) {
  return !colors.empty() && colors.size() <= kMaxColors;
}

// Squared distance over the four stored channels.
constexpr int squared_distance(Rgba x, Rgba y) {
  int sum = 0;
  for (int c = 0; c < 4; ++c) {
    const int d = channel(x, c) - channel(y, c);
    sum += d * d;
  }
  return sum;
}

// How many of at least one pixel are like the first.
inline int run_length(const Rgba* pixels, int count) {
  constexpr int kStep = 8;
  int length = 1;
  for (Rgba differs = 0; length + kStep <= count; length += kStep) {
    for (int i = 0; i < kStep; ++i) differs |= pixels[length + i] ^ pixels[0];
    if (differs != 0) break;
  }
  while (length < count && pixels[length] == pixels[0]) ++length;
  return length;
}

}  // namespace fewhue
