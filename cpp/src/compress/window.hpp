// Deflate's window as the search for differences sees it: which strings it holds, where, and what a
// token would cost. A difference is a pixel's filtered bytes, laid out as an Rgba.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formats/deflate/symbols.hpp"
#include "formats/png_chunks.hpp"
#include "simd/kernels.hpp"

namespace fewhue {

class Window {
 public:
  explicit Window(const PngLayout& layout);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  const WindowView& view() const { return view_; }

  // Adds up to kRun pixels, with kPad of room after them. A pixel's distance is 0 if it is a
  // literal. The prices follow the tokens.
  void add(const std::int32_t* differences, const std::uint16_t* distances, int count);

 private:
  void count_tokens(const std::int32_t* differences, const std::uint16_t* distances, int count);
  void reprice();

  const int channels_;
  std::vector<std::int32_t> slots_, ring_;
  deflate::PerSymbol<float> counts_{};
  std::array<std::int32_t, 256> literal_bits_{}, no_bits_{};
  WindowView view_{};
  int unpriced_ = 0, pricing_interval_;  // in pixels
};

}  // namespace fewhue
