// Any sequence of libimagequant's calls, on the drop-in.
#pragma once

#include <libimagequant.h>

#include "arguments.hpp"

class ImagequantSession {
 public:
  ImagequantSession(Choices& choices, const fewhue::Options& options) : choose(choices) {
    liq_attr_set_progress_callback(attr_.get(), report, const_cast<fewhue::Options*>(&options));
  }

  void step() {
    liq_attr* attr = attr_.get();
    switch (choose.between(0, 13)) {
      case 0:
        return accept(liq_set_max_colors(attr, choose.between(1, choose.one_in(3) ? 257 : 9)));
      case 1: return accept(liq_set_speed(attr, choose.between(0, 11)));
      case 2: return accept(liq_set_quality(attr, choose.between(0, 60), choose.between(0, 101)));
      case 3: return accept(liq_set_min_posterization(attr, choose.between(0, 5)));
      case 4: return liq_set_last_index_transparent(attr, choose.byte());
      case 5: return image_.reset(new_image());
      case 6:
        for (const fewhue::Color c : choose.palette(256))
          accept(liq_image_add_fixed_color(image_.get(), {c.r, c.g, c.b, c.a}));
        return;
      case 7: return weigh();
      case 8: return accept(liq_image_set_background(image_.get(), new_image()));
      case 9: return accept(liq_histogram_add_image(histogram_.get(), attr, image_.get()));
      case 10: return add_colors();
      case 11: return accept(liq_set_dithering_level(result_.get(), choose.between(0, 5) / 4.0F));
      case 12: return accept(liq_set_output_gamma(result_.get(), gamma()));
      default: return quantize();
    }
  }

  void quantize() {
    liq_result* result = nullptr;
    const liq_error code = choose.one_in(3)
                               ? liq_histogram_quantize(histogram_.get(), attr_.get(), &result)
                               : liq_image_quantize(image_.get(), attr_.get(), &result);
    REQUIRE((code == LIQ_OK) == (result != nullptr));
    if (code == LIQ_ABORTED || code == LIQ_QUALITY_TOO_LOW || code == LIQ_BITMAP_NOT_AVAILABLE)
      return;
    REQUIRE(code == LIQ_OK);
    result_.reset(result);
    REQUIRE(static_cast<int>(liq_get_palette(result)->count) <= liq_get_max_colors(attr_.get()));
    REQUIRE(liq_get_quantization_quality(result) >= liq_get_min_quality(attr_.get()));
  }

  void remap() {
    if (!result_) return;
    const liq_palette palette = *liq_get_palette(result_.get());
    std::vector<std::uint8_t> indices(width_ * height_);
    REQUIRE(liq_write_remapped_image(result_.get(), image_.get(), indices.data(), indices.size()) ==
            LIQ_OK);
    REQUIRE(*std::max_element(indices.begin(), indices.end()) < palette.count);
    REQUIRE(std::memcmp(&palette, liq_get_palette(result_.get()), sizeof palette) == 0);
  }

 private:
  template <class Handle>
  using Held = std::unique_ptr<Handle, void (*)(Handle*)>;

  static void accept(liq_error code) { REQUIRE(code != LIQ_OUT_OF_MEMORY); }
  static int report(float percent, void* options) {
    return static_cast<fewhue::Options*>(options)->progress(percent / 100) ? 1 : 0;
  }

  double gamma() { return choose.one_in(4) ? choose.real(0, 1) : 0; }

  // It owns its pixels, and its rows if it has any.
  liq_image* new_image() {
    const Pixels pixels = FuzzedImage(choose, width_, height_).pixels;
    auto* own = static_cast<fewhue::Color*>(std::malloc(4 * pixels.size()));
    std::copy(pixels.begin(), pixels.end(), own);
    liq_image* image = nullptr;
    const bool by_rows = choose.one_in(2);
    if (by_rows) {
      auto** rows = static_cast<void**>(std::malloc(height_ * sizeof(void*)));
      const int first = choose.between(0, height_ - 1);
      for (int y = 0; y < height_; ++y) rows[y] = own + (first + y) % height_ * width_;
      image = liq_image_create_rgba_rows(attr_.get(), rows, width_, height_, gamma());
    } else {
      image = liq_image_create_rgba(attr_.get(), own, width_, height_, gamma());
    }
    REQUIRE(liq_image_set_memory_ownership(image, LIQ_OWN_PIXELS | (by_rows ? LIQ_OWN_ROWS : 0)) ==
            LIQ_OK);
    return image;
  }

  void weigh() {
    std::vector<std::uint8_t> map(width_ * height_, choose.byte());
    map[choose.between(0, width_ * height_ - 1)] = choose.byte();
    REQUIRE(liq_image_set_importance_map(image_.get(), map.data(), map.size(), LIQ_COPY_PIXELS) ==
            LIQ_OK);
  }

  void add_colors() {
    std::vector<liq_histogram_entry> entries;
    for (const fewhue::Color c : choose.palette(600))
      entries.push_back({{c.r, c.g, c.b, c.a}, UINT32_MAX / 2 >> choose.between(0, 31)});
    const liq_error code = liq_histogram_add_colors(histogram_.get(), attr_.get(), entries.data(),
                                                    static_cast<int>(entries.size()), 0);
    REQUIRE(code == LIQ_OK || code == LIQ_ABORTED);
    const fewhue::Color c = choose.color();
    if (c.a != 255)
      accept(liq_histogram_add_fixed_color(histogram_.get(), {c.r, c.g, c.b, c.a}, gamma()));
  }

  Choices& choose;
  const int width_ = choose.between(1, choose.one_in(20) ? 200 : 24),
            height_ = choose.between(1, width_ > 24 ? 200 : 24);
  Held<liq_attr> attr_{liq_attr_create(), liq_attr_destroy};
  Held<liq_image> image_{new_image(), liq_image_destroy};
  Held<liq_histogram> histogram_{liq_histogram_create(attr_.get()), liq_histogram_destroy};
  Held<liq_result> result_{nullptr, liq_result_destroy};
};

inline void fuzz_imagequant(Choices& choose, fewhue::AnimationOptions options) {
  ImagequantSession session(choose, options);
  for (int round = 0; round < 2; ++round) {
    for (int steps = choose.between(0, 10); steps > 0; --steps) session.step();
    if (round == 0) session.quantize();
    session.remap();
  }
}
