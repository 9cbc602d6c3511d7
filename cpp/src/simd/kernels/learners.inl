// Distances are never negative, so their bits order as integers do.

// One position in every lane, or a position in each.
struct Place {
  Floats x, y, z, w;
};
inline Place splat_place(const float p[4]) {
  return {splat_float(p[0]), splat_float(p[1]), splat_float(p[2]), splat_float(p[3])};
}
inline Place load_place(const Neurons& neurons, int i) {
  return {load_floats(neurons.weight[0] + i), load_floats(neurons.weight[1] + i),
          load_floats(neurons.weight[2] + i), load_floats(neurons.weight[3] + i)};
}
inline Place offset(const Place& a, const Place& b) {
  return {sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z), sub(a.w, b.w)};
}

template <bool Translucent>
inline Floats squared_length(const Place& d) {
  const Floats sum = add(add(mul(d.x, d.x), mul(d.y, d.y)), mul(d.z, d.z));
  return Translucent ? add(sum, mul(d.w, d.w)) : sum;
}
inline Floats magnitude(Floats a) { return from_bits(bit_and(bits_of(a), splat(INT32_MAX))); }

struct Euclidean {
  template <bool Translucent>
  Floats of(const Place& d, int /*neuron*/) const {
    return squared_length<Translucent>(d);
  }
};

// The time-adaptive map needs every distance for its rates too.
struct AdaptingEuclidean {
  Place scale;
  float* rates;
  Floats step, knee;
  template <bool Translucent>
  Floats of(const Place& d, int neuron) const {
    const Floats squared = squared_length<Translucent>(
        {mul(d.x, scale.x), mul(d.y, scale.y), mul(d.z, scale.z), mul(d.w, scale.w)});
    const Floats distance = square_root(squared), rate = load_floats(rates + neuron);
    store(rates + neuron, add(rate, mul(step, sub(div(distance, add(knee, distance)), rate))));
    return squared;
  }
};

struct HandicappedManhattan {
  Floats gain;
  const float* handicap;
  template <bool Translucent>
  Floats of(const Place& d, int neuron) const {
    const Floats sum = add(add(magnitude(d.x), magnitude(d.y)),
                           add(magnitude(d.z), mul(gain, load_floats(handicap + neuron))));
    return Translucent ? add(sum, magnitude(d.w)) : sum;
  }
};

// The index replaces the lowest bits of the distance, so one minimum finds both.
inline int index_mask_of(const Neurons& neurons) {
  return neurons.count > 256 ? kMaxNeurons - 1 : 255;
}
inline Ints neuron_key(Floats distance, Ints distance_mask, Ints index) {
  return bit_or(bit_and(bits_of(distance), distance_mask), index);
}

template <bool Translucent, class Metric>
inline int search(const Neurons& neurons, const float x[4], const Metric& metric) {
  const int index_mask = index_mask_of(neurons);
  const Place point = splat_place(x);
  const Ints distance_mask = splat(~index_mask);
  Ints least = splat(INT32_MAX);
  for (int i = 0; i < neurons.count; i += kLanes) {
    const Floats distance =
        metric.template of<Translucent>(offset(point, load_place(neurons, i)), i);
    least = min(least, neuron_key(distance, distance_mask, load(neurons.index + i)));
  }
  return least_lane(least) & index_mask;
}

template <class Metric>
inline int winner_by(const Neurons& neurons, const float x[4], const Metric& metric) {
  return neurons.translucent ? search<true>(neurons, x, metric) : search<false>(neurons, x, metric);
}

int nearest_neuron(const Neurons& neurons, const float x[4]) {
  return winner_by(neurons, x, Euclidean{});
}

int nearest_adapting(const Neurons& neurons, const float x[4], const float scale[4], float* rates,
                     float step, float knee) {
  return winner_by(
      neurons, x,
      AdaptingEuclidean{splat_place(scale), rates, splat_float(step), splat_float(knee)});
}

int nearest_handicapped(const Neurons& neurons, const float x[4], const float* handicap,
                        float gain) {
  return winner_by(neurons, x, HandicappedManhattan{splat_float(gain), handicap});
}

inline void pull_axis(float* weights, Floats target, Floats fraction) {
  const Floats weight = load_floats(weights);
  store(weights, add(weight, mul(fraction, sub(target, weight))));
}

// Stores are aligned with the loads of the next search, which can then be served from them.
void pull(Neurons& neurons, const float x[4], int winner, int radius, const float* profile,
          float rate) {
  const int first = winner > radius ? winner - radius : 0;
  const int end = winner + radius < neurons.count ? winner + radius + 1 : neurons.count;
  const bool translucent = neurons.translucent;
  const Place target = splat_place(x);
  for (int i = first & -kLanes; i < end; i += kLanes) {
    const Ints index = load(neurons.index + i);
    const Ints inside =
        shift_signed(bit_and(sub(splat(first - 1), index), sub(index, splat(end))), 31);
    const Floats fraction = from_bits(
        bit_and(inside, bits_of(mul(splat_float(rate), load_floats(profile + (i - winner))))));
    pull_axis(neurons.weight[0] + i, target.x, fraction);
    pull_axis(neurons.weight[1] + i, target.y, fraction);
    pull_axis(neurons.weight[2] + i, target.z, fraction);
    if (translucent) pull_axis(neurons.weight[3] + i, target.w, fraction);
  }
}

inline Place load_pixels(const std::uint8_t* pixels) {
  const Ints words = load_rgba(pixels), byte = splat(255);
  return {to_floats(bit_and(words, byte)), to_floats(bit_and(shift_right(words, 8), byte)),
          to_floats(bit_and(shift_right(words, 16), byte)), to_floats(shift_right(words, 24))};
}
inline Place splat_neuron(const Neurons& neurons, int i) {
  return {splat_float(neurons.weight[0][i]), splat_float(neurons.weight[1][i]),
          splat_float(neurons.weight[2][i]), splat_float(neurons.weight[3][i])};
}
template <bool Translucent>
inline Floats dot(const Place& a, const Place& b) {
  const Floats sum = add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z));
  return Translucent ? add(sum, mul(a.w, b.w)) : sum;
}

#include "simd/kernels/contest.inl"
#include "simd/kernels/means.inl"

constexpr LearnerKernels make_learner_kernels() {
  return {nearest_neuron, nearest_adapting, nearest_handicapped, pull,
          begin_round,    follow_move,      learn_routinely,     skip_settled,
          pull_shelved,   find_changes,     add_memberships};
}
