// Included by each instruction set, after its operations. Kernels use no lambdas and no standard
// templates, which would not be compiled for the same target.
#include "simd/kernels/common.inl"
// The rest use common.inl.
#include "simd/kernels/clustering.inl"
#include "simd/kernels/diffusion.inl"
#include "simd/kernels/learners.inl"
#include "simd/kernels/mapping.inl"
#include "simd/kernels/pixels.inl"
// Uses some of the above.
#include "simd/kernels/metric.inl"
// Uses metric.inl.
#include "simd/kernels/ciede2000.inl"
#include "simd/kernels/differences.inl"
#include "simd/kernels/ordered.inl"
#include "simd/kernels/search.inl"

constexpr Kernels make_kernels(const char* name) {
  return {name, make_pixel_kernels(), make_mapping_kernels(), make_clustering_kernels()};
}
constexpr DitheringKernels kDithering = {make_dither_kernels(), make_ordered_kernels()};
constexpr MoreKernels kMore = {make_learner_kernels(),
                               make_metric_kernels(),
                               {to_lab, lab_differences},
                               make_search_kernels(),
                               make_difference_kernels()};
