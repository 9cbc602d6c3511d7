// A small picture made of squares from all over a large one. What a level gives there is close to
// what it gives in the whole, for a sixteenth of the work.
#pragma once

#include <optional>

#include "image/image.hpp"

namespace fewhue {

class Swatch {
 public:
  // Nothing if the image is too small for its squares to speak for it.
  static std::optional<Swatch> of(const Image& image, Job& job);

  Image image() const { return {pixels_.data(), width_, height_, width_, has_alpha_}; }

 private:
  Colors pixels_;
  std::int64_t width_ = 0, height_ = 0;
  bool has_alpha_ = false;
};

}  // namespace fewhue
