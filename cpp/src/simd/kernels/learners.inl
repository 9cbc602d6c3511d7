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

struct ScaledEuclidean {
  Place scale;
  template <bool Translucent>
  Floats of(const Place& d, int /*neuron*/) const {
    return squared_length<Translucent>(
        {mul(d.x, scale.x), mul(d.y, scale.y), mul(d.z, scale.z), mul(d.w, scale.w)});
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
template <bool Translucent, class Metric>
inline int search(const Neurons& neurons, const float x[4], const Metric& metric) {
  const int index_mask = neurons.count > 256 ? kMaxNeurons - 1 : 255;
  const Place point = splat_place(x);
  const Ints distance_mask = splat(~index_mask);
  Ints least = splat(INT32_MAX);
  for (int i = 0; i < neurons.count; i += kLanes) {
    const Floats distance =
        metric.template of<Translucent>(offset(point, load_place(neurons, i)), i);
    least = min(least, bit_or(bit_and(bits_of(distance), distance_mask), load(neurons.index + i)));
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

int nearest_scaled(const Neurons& neurons, const float x[4], const float scale[4]) {
  return winner_by(neurons, x, ScaledEuclidean{splat_place(scale)});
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

template <bool Translucent>
inline void assign_on(const Neurons& points, const Neurons& centres, std::int32_t* nearest,
                      float* distance) {
  const auto& at = centres.weight;
  for (int i = 0; i < points.count; i += kLanes) {
    const Place point = load_place(points, i);
    Ints least = splat(INT32_MAX), chosen = splat(0), index = splat(0);
    for (int c = 0; c < centres.count; ++c) {
      const float centre[4] = {at[0][c], at[1][c], at[2][c], at[3][c]};
      const Ints lesser =
          min(least, bits_of(squared_length<Translucent>(offset(point, splat_place(centre)))));
      chosen = if_equal(lesser, least, chosen, index);
      least = lesser;
      index = add(index, splat(1));
    }
    store(nearest + i, chosen);
    store(distance + i, from_bits(least));
  }
}

void assign(const Neurons& points, const Neurons& centres, std::int32_t* nearest, float* distance) {
  (centres.translucent ? assign_on<true> : assign_on<false>)(points, centres, nearest, distance);
}

inline Floats multiply_add(Floats a, Floats b, float c) { return add(mul(a, b), splat_float(c)); }

// base^exponent to about five digits, for a positive base; results under 2^-40 come out as that.
inline Floats raised(Floats base, float exponent) {
  constexpr float kRounder = 12582912;  // 1.5 * 2^23: adding it leaves an integer in the low bits
  constexpr std::int32_t kRootHalfBits = 0x3F3504F3;
  const Floats one = splat_float(1), rounder = splat_float(kRounder);

  // base = mantissa * 2^octave, and the logarithm of the mantissa is a series in `s`.
  const Ints octave = shift_signed(sub(bits_of(base), splat(kRootHalfBits)), 23);
  const Floats mantissa = from_bits(sub(bits_of(base), shift_left(octave, 23)));
  const Floats s = div(sub(mantissa, one), add(mantissa, one)), s2 = mul(s, s);
  const Floats series =
      multiply_add(multiply_add(s2, splat_float(0.577078F), 0.961797F), s2, 2.885390F);
  const Floats log2 = add(sub(from_bits(add(bits_of(rounder), octave)), rounder), mul(s, series));

  const Floats scaled_log = mul(log2, splat_float(exponent));
  const Floats rounded = add(scaled_log, rounder);
  const Floats f = sub(scaled_log, sub(rounded, rounder));
  Floats power = multiply_add(f, splat_float(0.001333F), 0.009618F);
  power = multiply_add(multiply_add(power, f, 0.055504F), f, 0.240227F);
  power = multiply_add(multiply_add(power, f, 0.693147F), f, 1);
  const Ints whole = max(sub(bits_of(rounded), bits_of(rounder)), splat(-40));
  return from_bits(add(bits_of(power), shift_left(whole, 23)));
}

// Sums `count` values, a whole number of groups, in one order whatever the lanes.
inline float sum_groups(const float* values, int count) {
  Floats sums[kNeuronGroup / kLanes];
  for (int j = 0; j < kNeuronGroup / kLanes; ++j) sums[j] = splat_float(0);
  for (int i = 0; i < count; i += kNeuronGroup) {
    for (int j = 0; j < kNeuronGroup / kLanes; ++j) {
      sums[j] = add(sums[j], load_floats(values + i + j * kLanes));
    }
  }
  float partial[kNeuronGroup];
  for (int j = 0; j < kNeuronGroup / kLanes; ++j) store(partial + j * kLanes, sums[j]);
  for (int half = kNeuronGroup / 2; half > 0; half /= 2) {
    for (int j = 0; j < half; ++j) partial[j] += partial[j + half];
  }
  return partial[0];
}

inline void accumulate(float* sums, Floats more) { store(sums, add(load_floats(sums), more)); }

// With m the fuzzifier and closeness c = 1 / squared distance, the affinity is a = c^(1/(m-1)), the
// membership is a / sum(a), and its m-th power is a c / sum(a)^m.
template <bool Translucent>
inline void add_memberships_on(const Neurons& centres, const float x[4], float weight,
                               float fuzzifier, FuzzySums& sums) {
  const int count = (centres.count + kNeuronGroup - 1) & -kNeuronGroup;
  const Place point = splat_place(x);
  alignas(64) float closeness[kMaxNeurons], raised_closeness[kMaxNeurons];
  Ints least = splat(INT32_MAX);
  for (int i = 0; i < count; i += kLanes) {
    // A point on a centre must not divide by zero.
    const Floats distance =
        add(squared_length<Translucent>(offset(point, load_place(centres, i))), splat_float(1e-4F));
    least = min(least, bits_of(distance));
    store(closeness + i, div(splat_float(1), distance));
  }

  const float* affinity = closeness;
  if (fuzzifier != 2) {
    // Relative to the nearest centre, no power overflows.
    const Floats nearest = from_bits(splat(least_lane(least)));
    for (int i = 0; i < count; i += kLanes) {
      const Floats relative = mul(load_floats(closeness + i), nearest);
      store(closeness + i, relative);
      store(raised_closeness + i, raised(relative, 1 / (fuzzifier - 1)));
    }
    affinity = raised_closeness;
  }
  const Floats total = splat_float(sum_groups(affinity, count));
  const Floats scale =
      div(splat_float(weight), fuzzifier == 2 ? mul(total, total) : raised(total, fuzzifier));

  for (int i = 0; i < count; i += kLanes) {
    const Floats mass = mul(mul(load_floats(affinity + i), load_floats(closeness + i)), scale);
    accumulate(sums.mass + i, mass);
    accumulate(sums.moment[0] + i, mul(mass, point.x));
    accumulate(sums.moment[1] + i, mul(mass, point.y));
    accumulate(sums.moment[2] + i, mul(mass, point.z));
    if (Translucent) accumulate(sums.moment[3] + i, mul(mass, point.w));
  }
}

void add_memberships(const Neurons& centres, const float x[4], float weight, float fuzzifier,
                     FuzzySums& sums) {
  (centres.translucent ? add_memberships_on<true> : add_memberships_on<false>)(centres, x, weight,
                                                                               fuzzifier, sums);
}

constexpr LearnerKernels make_learner_kernels() {
  return {nearest_neuron, nearest_scaled, nearest_handicapped, pull, assign, add_memberships};
}
