// The loops of k-means and fuzzy c-means. Uses learners.inl.

// K-means

// The centres that may be nearest somewhere in the tile's box, in order. A centre is out if the one
// nearest to the middle beats it even at the corner that favours it most.
template <bool Translucent>
inline int find_candidates(const Tile& tile, const Neurons& centres, std::int32_t* candidates) {
  constexpr float kRoundingMargin = 1;  // of a squared distance
  const int leader = search<Translucent>(centres, tile.middle, Euclidean{});
  const Place middle = splat_place(tile.middle), half_side = splat_place(tile.half_side);
  const Place lead = splat_neuron(centres, leader);
  const Floats bound =
      add(squared_length<Translucent>(offset(middle, lead)), splat_float(kRoundingMargin));
  int count = 0;
  for (int i = 0; i < centres.count; i += kLanes) {
    const Place centre = load_place(centres, i), d = offset(centre, lead);
    const Floats gain = dot<Translucent>(
        half_side, {magnitude(d.x), magnitude(d.y), magnitude(d.z), magnitude(d.w)});
    const unsigned stay = less(bits_of(squared_length<Translucent>(offset(middle, centre))),
                               bits_of(add(bound, add(gain, gain))));
    compress(candidates + count, load(centres.index + i), stay);
    count += count_bits(stay);
  }
  return count;
}

template <bool Translucent>
inline int find_changes_on(const Tile& tile, const std::uint8_t* colors, const std::int32_t* labels,
                           const Neurons& centres, std::int32_t* changes) {
  std::int32_t candidates[256 + kNeuronGroup];
  const int count = find_candidates<Translucent>(tile, centres, candidates);
  const int end = tile.first + tile.count;
  int changed = 0;
  for (int i = tile.first; i < end; i += kLanes) {
    const Place point = load_pixels(colors + std::ptrdiff_t{4} * i);
    Ints least = splat(INT32_MAX), chosen = splat(0);
    for (int c = 0; c < count; ++c) {
      const Place away = offset(point, splat_neuron(centres, candidates[c]));
      const Ints lesser = min(least, bits_of(squared_length<Translucent>(away)));
      chosen = if_equal(lesser, least, chosen, splat(candidates[c]));
      least = lesser;
    }
    const unsigned differ = ~equal(chosen, load(labels + i)) & live_lanes(end - i);
    compress(changes + changed, bit_or(shift_left(lane_numbers(i), 8), chosen), differ);
    changed += count_bits(differ);
  }
  return changed;
}

int find_changes(const Tile& tile, const std::uint8_t* colors, const std::int32_t* labels,
                 const Neurons& centres, std::int32_t* changes) {
  return (centres.translucent ? find_changes_on<true>
                              : find_changes_on<false>)(tile, colors, labels, centres, changes);
}

// Fuzzy c-means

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

// With m the fuzzifier and closeness c = 1 / squared distance, the affinity is a = c^(1/(m-1)), the
// membership is a / sum(a), and its m-th power is a c / sum(a)^m.
template <bool Translucent, bool Square>
inline void add_memberships_on(const Neurons& centres, const WeightedPoint* points, float fuzzifier,
                               FuzzySums& sums) {
  const int count = (centres.count + kNeuronGroup - 1) & -kNeuronGroup;
  alignas(64) float closeness[kFuzzyBatch][256], raised_closeness[kFuzzyBatch][256];
  const auto& affinity = Square ? closeness : raised_closeness;
  Floats scale[kFuzzyBatch];
  for (int p = 0; p < kFuzzyBatch; ++p) {
    const Place point = splat_place(points[p].at);
    Ints least = splat(INT32_MAX);
    for (int i = 0; i < count; i += kLanes) {
      // A point on a centre must not divide by zero.
      const Floats distance = add(
          squared_length<Translucent>(offset(point, load_place(centres, i))), splat_float(1e-4F));
      least = min(least, bits_of(distance));
      store(closeness[p] + i, div(splat_float(1), distance));
    }
    if (Square) continue;
    // Relative to the nearest centre, no power overflows.
    const Floats nearest = from_bits(splat(least_lane(least)));
    for (int i = 0; i < count; i += kLanes) {
      const Floats relative = mul(load_floats(closeness[p] + i), nearest);
      store(closeness[p] + i, relative);
      store(raised_closeness[p] + i, raised(relative, 1 / (fuzzifier - 1)));
    }
  }
  for (int p = 0; p < kFuzzyBatch; ++p) {
    const Floats total = splat_float(sum_groups(affinity[p], count));
    scale[p] =
        div(splat_float(points[p].weight), Square ? mul(total, total) : raised(total, fuzzifier));
  }

  constexpr int kAxes = Translucent ? 4 : 3;
  for (int i = 0; i < count; i += kLanes) {
    Floats total = load_floats(sums.mass + i), moment[kAxes];
    for (int c = 0; c < kAxes; ++c) moment[c] = load_floats(sums.moment[c] + i);
    for (int p = 0; p < kFuzzyBatch; ++p) {
      const Floats mass =
          mul(mul(load_floats(affinity[p] + i), load_floats(closeness[p] + i)), scale[p]);
      total = add(total, mass);
      for (int c = 0; c < kAxes; ++c)
        moment[c] = add(moment[c], mul(mass, splat_float(points[p].at[c])));
    }
    store(sums.mass + i, total);
    for (int c = 0; c < kAxes; ++c) store(sums.moment[c] + i, moment[c]);
  }
}

void add_memberships(const Neurons& centres, const WeightedPoint* points, float fuzzifier,
                     FuzzySums& sums) {
  const auto opaque =
      fuzzifier == 2 ? add_memberships_on<false, true> : add_memberships_on<false, false>;
  const auto translucent =
      fuzzifier == 2 ? add_memberships_on<true, true> : add_memberships_on<true, false>;
  (centres.translucent ? translucent : opaque)(centres, points, fuzzifier, sums);
}
