#pragma once

#include <cstdint>

#include "base/color.hpp"
#include "image/image.hpp"

namespace fewhue {

// Whether the mapping reaches `psnr`, leaving out flat background that it renders exactly.
bool reaches_psnr(const Image& image, const Colors& palette, const std::uint8_t* indices,
                  double psnr, Job& job);

}  // namespace fewhue
