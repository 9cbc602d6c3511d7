// The vector loops. Each is written once, in kernels/*.inl, on the operations that scalar.cpp
// defines and documents, and is compiled for every instruction set. All give the same bytes.
//
// Unless a kernel says "exact", it may read and write up to kPad elements past its count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "simd/ciede2000_kernels.hpp"
#include "simd/clustering_kernels.hpp"
#include "simd/difference_kernels.hpp"
#include "simd/dither_kernels.hpp"
#include "simd/learner_kernels.hpp"
#include "simd/mapping_kernels.hpp"
#include "simd/metric_kernels.hpp"
#include "simd/ordered_kernels.hpp"
#include "simd/pixel_kernels.hpp"
#include "simd/search_kernels.hpp"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FEWHUE_X86 1
#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#define FEWHUE_NEON 1
#endif

namespace fewhue {

// A table links all its kernels, so those that many programs never reach have tables of their own.
struct Kernels {
  const char* name;
  PixelKernels pixel;
  MappingKernels mapping;
  ClusteringKernels clustering;
};

struct DitheringKernels {
  DitherKernels dither;
  OrderedKernels ordered;
};

struct MoreKernels {
  LearnerKernels learner;
  MetricKernels metric;
  Ciede2000Kernels ciede2000;
  SearchKernels search;
  DifferenceKernels differences;
};

// Chosen at first use, and never changed.
const Kernels& kernels();
const DitheringKernels& dithering_kernels();
const MoreKernels& more_kernels();

// Only those of this architecture are defined.
extern const Kernels kScalarKernels, kSse2Kernels, kAvx2Kernels, kAvx512Kernels, kNeonKernels;
extern const DitheringKernels kScalarDithering, kSse2Dithering, kAvx2Dithering, kAvx512Dithering,
    kNeonDithering;
extern const MoreKernels kScalarMore, kSse2More, kAvx2More, kAvx512More, kNeonMore;

}  // namespace fewhue
