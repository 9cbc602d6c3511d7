// The vector loops of CIEDE2000. See kernels.hpp.
#pragma once

#include <cstdint>

namespace fewhue {

constexpr int kLabRun = 1024;
struct alignas(64) LabRun {
  float lightness[kLabRun], a[kLabRun], b[kLabRun];
};

// Both work on whole vectors, so they go up to 15 elements past `count`.
struct Ciede2000Kernels {
  // CIELAB under D65 of pixels seen over the sRGB grey `background` (0..1).
  void (*to_lab)(const std::uint32_t* pixels, int count, float background, LabRun&);
  void (*differences)(const LabRun&, const LabRun&, int count, float* out);
};

}  // namespace fewhue
