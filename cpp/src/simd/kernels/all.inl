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
  Kernels k{};
  k.name = name;
  k.pixel = make_pixel_kernels();
  k.mapping = make_mapping_kernels();
  k.clustering = make_clustering_kernels();
  k.dither = make_dither_kernels();
  k.ordered = make_ordered_kernels();
  k.learner = make_learner_kernels();
  k.metric = make_metric_kernels();
  k.ciede2000 = {to_lab, lab_differences};
  k.search = make_search_kernels();
  k.differences = make_difference_kernels();
  return k;
}
