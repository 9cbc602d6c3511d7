// Generated pictures. test_same_bytes.py makes the same ones with NumPy.
#pragma once

#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

inline std::uint32_t scramble(std::uint32_t n) {
  n *= 0x9E3779B1U;
  return (n ^ n >> 15) * 0x85EBCA6BU;
}

// Grainy gradients and a flat band, with a square that moves from frame to frame. Alpha runs from
// clear to opaque.
struct Scene {
  Scene(int columns, int rows, bool with_alpha = false, int frame = 0)
      : width(columns), height(rows), alpha(with_alpha) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const std::uint32_t grain = scramble(static_cast<std::uint32_t>(y * width + x));
        fewhue::Color c = {level(x * 224 / width + (grain >> 27)),
                           level(y * 240 / height + (grain >> 20 & 15)),
                           level((x + y) * 600 / (width + height) % 248 + (grain >> 16 & 7)),
                           level(alpha ? std::clamp(x * 900 / width - 100, 0, 255) : 255)};
        if (y < height / 8) c = {250, 250, 240, c.a};
        if (x / 8 == 3 + frame && y / 8 == 2) c = {255, 0, 200, c.a};
        pixels.push_back(c);
        bytes.insert(bytes.end(), {c.r, c.g, c.b});
        if (alpha) bytes.push_back(c.a);
      }
    }
  }

  template <class Number>
  static std::uint8_t level(Number value) {
    return static_cast<std::uint8_t>(value);
  }

  fewhue::ImageView view() const {
    return {bytes.data(), width, height, alpha ? fewhue::Channels::rgba : fewhue::Channels::rgb};
  }

  int width, height;
  bool alpha;
  std::vector<fewhue::Color> pixels;
  std::vector<std::uint8_t> bytes;
};
