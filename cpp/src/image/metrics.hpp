#pragma once

#include <cstdint>

#include "base/color.hpp"
#include "image/image.hpp"

namespace fewhue {

void require_same_size(const Image& a, const Image& b);

// Whether the mapping reaches `psnr`, leaving out flat background that it renders exactly.
bool reaches_psnr(const Image& image, const Colors& palette, const std::uint8_t* indices,
                  double psnr, Job& job);

}  // namespace fewhue
