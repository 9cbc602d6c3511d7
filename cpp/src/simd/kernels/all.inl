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

constexpr Kernels make_kernels(const char* name) {
  Kernels k{};
  k.name = name;
  k.unpack = unpack;
  k.settle_alpha = settle_alpha;
  k.alpha_kinds = alpha_kinds;
  k.to_points = to_points;
  k.distances = distances;
  k.roughness = roughness;
  k.find_foreground = find_foreground;
  k.find_run_starts = find_run_starts;
  k.find_rare = find_rare;
  k.probe_cache = probe_cache;
  k.locate = locate;
  k.search_lists = search_lists;
  k.select_entries = select_entries;
  k.nearest_keys = nearest_keys;
  k.moments = moments;
  k.partition = partition;
  k.rank_entries = rank_entries;
  k.find_moves = find_moves;
  k.plan_damping = plan_damping;
  k.shift_colors = shift_colors;
  k.transpose = transpose_words;
  k.add_errors = add_errors;
  k.record_errors = record_errors;
  k.learner = make_learner_kernels();
  k.metric = make_metric_kernels();
  return k;
}
