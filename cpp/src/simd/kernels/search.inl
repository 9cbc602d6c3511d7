// See compress/row_search.hpp. Uses the colour conversion of metric.inl.

// The look space

// Levels for a cube root of 1, and the weights of the two axes of colour. Less weight on red
// against green gives a higher SSIMULACRA2 for the bytes, and fades hues visibly.
constexpr float kLookLevels = 300, kRedGreenWeight = 7, kBlueWeight = 0.85F;
// The lightness of mid grey, and half the way from black to white.
constexpr float kMidLightness = 173.5F, kBackdropLevels = 126;

// The nearest integer, in the low half. At 1.5 x 2^23 a float's last bit is worth one.
inline Ints rounded(Floats a) { return bits_of(plus(a, 12582912.0F)); }

void to_look(const std::uint32_t* pixels, int count, std::int32_t* xy, std::int32_t* zw) {
  for (int i = 0; i < count; i += kLanes) {
    const Ints words = load(pixels + i);
    const Floats r = linear_light(unit_level(words)),
                 g = linear_light(unit_level(shift_right(words, 8)));
    const Floats b = linear_light(unit_level(shift_right(words, 16)));
    Floats cones[3];
    for (int cone = 0; cone < 3; ++cone) {
      const float* weight = kConeWeights[cone];
      cones[cone] = cube_root(
          add(add(times(r, weight[0]), times(g, weight[1])), plus(times(b, weight[2]), kConeBias)));
    }
    const Floats cover = unit_level(alpha_of(words)),
                 scale = times(cover, kLookLevels * kFinePerLevel);
    const Floats mean = times(add(cones[0], cones[1]), 0.5F);
    const Floats lightness = plus(mean, -kMidLightness / kLookLevels);
    const Floats red_green = times(sub(cones[0], cones[1]), kRedGreenWeight / 2);
    const Floats blue = times(sub(cones[2], mean), kBlueWeight);
    const Floats transparency = times(sub(splat_float(1), cover), kBackdropLevels * kFinePerLevel);
    store(xy + i, join16(rounded(mul(lightness, scale)), rounded(mul(red_green, scale))));
    store(zw + i, join16(rounded(mul(blue, scale)), rounded(transparency)));
  }
}

// -128..127: the luma, around mid grey, times alpha.
inline Ints seen_luma(Ints pixels) {
  const Ints luma = shift_right(
      add(dot16(red_blue(pixels), splat(halves(77, 29))), dot16(green_alpha(pixels), splat(150))),
      8);
  return shift_signed(dot16(sub(luma, splat(128)), alpha_of(pixels)), 8);
}

void find_weights(const std::uint32_t* const* rows, int count, const std::int32_t* table,
                  std::int32_t* weights, std::int32_t* spare) {
  static_assert(kMaskSide == 8 && kVarianceStep == 32);
  const int columns = count + kMaskSide - 1;
  std::int32_t *const sums = spare, *const squares = spare + columns + kPad;
  for (int i = 0; i < columns; i += kLanes) {
    Ints sum = splat(0), square = splat(0);
    for (int row = 0; row < kMaskSide; ++row) {
      const Ints luma = seen_luma(load(rows[row] + i - (kMaskSide / 2 - 1)));
      sum = add(sum, luma);
      square = add(square, dot16(luma, bit_and(luma, splat(0xFFFF))));
    }
    store(sums + i, sum);
    store(squares + i, square);
  }
  for (int i = 0; i < count; i += kLanes) {
    Ints sum = splat(0), square = splat(0);
    for (int column = 0; column < kMaskSide; ++column) {
      sum = add(sum, load(sums + i + column));
      square = add(square, load(squares + i + column));
    }
    const Ints scatter = sub(shift_left(square, 6), dot16(sum, bit_and(sum, splat(0xFFFF))));
    store(weights + i, gather(table, min(max(shift_signed(scatter, 12 + 5), splat(0)),
                                         splat(kVarianceSteps - 1))));
  }
}

// Targets

// Twice the mean of five errors with weights of 1, 5, 4, 5 and 1 sixteenths.
inline Ints spread_error(const std::int32_t* errors) {
  const Ints near = add16(load(errors - 1), load(errors + 1)),
             far = add16(load(errors - 2), load(errors + 2));
  return add16(shift_signed16(add16(near, load(errors)), 1), shift_signed16(add16(near, far), 3));
}

void add_spread_errors(const Planes& target, const std::int32_t* error_xy,
                       const std::int32_t* error_zw, int count, int lightness, int color) {
  const Planes t = target;
  const Ints extent = splat16(kLookExtent << kFineShift);
  for (int i = 0; i < count; i += kLanes) {
    const Ints more_xy = mul_high16(spread_error(error_xy + i), splat(halves(lightness, color)));
    const Ints more_zw = mul_high16(spread_error(error_zw + i), splat(halves(color, lightness)));
    const Ints xy = load(t.xy + i), zw = load(t.zw + i), rule = load(t.tags + i);
    // A pixel with only one entry takes no error, and an opaque one none in transparency.
    const Ints mask = shift_right(rule, 16), pinned = splat(high_half(only_entry(0)));
    const Ints own_zw =
        if_equal(rule, splat(kOpaqueEntry), bit_and(more_zw, splat(0xFFFF)), more_zw);
    const Ints new_zw = max16(limit16(add16(zw, own_zw), extent), splat(halves(INT16_MIN, 0)));
    store(t.xy + i, if_equal(mask, pinned, xy, limit16(add16(xy, more_xy), extent)));
    store(t.zw + i, if_equal(mask, pinned, zw, new_zw));
  }
}

// Nearest entries

void coarse_means(const Planes& points, int span, int step, int count, int least, int most,
                  std::int32_t* out_xy, std::int32_t* out_zw) {
  static_assert(kLeastRun == 4);
  const Planes p = points;
  const Ints low = splat(halves(INT16_MIN, least)), high = splat(halves(INT16_MAX, most));
  for (int i = 0, done = 0; i < count; i += kLanes) {
    Ints xy = load(p.xy + i), zw = load(p.zw + i);
    if (span == kLeastRun) {
      xy = shift_signed16(xy, 2), zw = shift_signed16(zw, 2);
      for (int back = 1; back < kLeastRun; ++back) {
        xy = add16(xy, shift_signed16(load(p.xy + i - back), 2));
        zw = add16(zw, shift_signed16(load(p.zw + i - back), 2));
      }
    }
    const Ints half = splat16(1 << (kFineShift - 1)), extent = splat16(kLookExtent);
    xy = limit16(shift_signed16(add16(xy, half), kFineShift), extent);
    zw = limit16(shift_signed16(add16(zw, half), kFineShift), extent);
    zw = if_equal(load(p.tags + i), splat(kOpaqueEntry), bit_and(zw, splat(0xFFFF)),
                  clamp16(zw, low, high));
    const unsigned taken = equal(bit_and(lane_numbers(i), splat(step - 1)), splat(0));
    compress(out_xy + done, xy, taken);
    compress(out_zw + done, zw, taken);
    done += count_bits(taken);
  }
}

// Costs

inline Ints weighted_error(Ints xy, Ints zw, Ints other_xy, Ints other_zw, Ints weights) {
  const Ints a = mul_high16(sub16(xy, other_xy), weights),
             b = mul_high16(sub16(zw, other_zw), weights);
  return add(dot16(a, a), dot16(b, b));
}

inline Ints tags_of(Ints entries, Ints zw) {
  return if_equal(shift_right(zw, 16), splat(0), add(entries, splat(kOpaqueTag)), entries);
}

// The entry that a rule names, or else `found`.
inline Ints ruled_entry(Ints rule, Ints found) {
  return bit_and(if_equal(shift_right(rule, 16), splat(high_half(only_entry(0))), rule, found),
                 splat(255));
}

inline Ints if_allowed(Ints rule, Ints tags, Ints cost, Ints otherwise) {
  return if_equal(bit_and(tags, shift_right(rule, 16)), bit_and(rule, splat(0xFFFF)), cost,
                  otherwise);
}

inline Ints bounded_excess(Ints error, Ints literal_error) {
  return max(min(sub(error, literal_error), splat(kForbidden)), splat(0));
}

constexpr int kNoRun = 3 * kForbidden;  // dearer than a dead run

void price(const Stretch& stretch, int count, const Planes& palette) {
  const Stretch s = stretch;
  const Planes t = s.target, p = palette;
  for (int i = 0; i < count; i += kLanes) {
    const Ints entry = ruled_entry(load(t.tags + i), load(s.literals + i));
    store(s.literals + i, entry);
    store(s.literal_errors + i, weighted_error(load(t.xy + i), load(t.zw + i), gather(p.xy, entry),
                                               gather(p.zw, entry), load(s.weights + i)));
  }
  for (int i = 0; i < count; i += kLanes) {
    const Ints entry = ruled_entry(load(t.tags + i), load(s.runs + i));
    const Ints xy = gather(p.xy, entry), zw = gather(p.zw, entry);
    const Ints tags = tags_of(entry, zw);
    Ints sum = splat(0);
    for (int at = i; at > i - kLeastRun; --at) {
      const Ints error =
          weighted_error(load(t.xy + at), load(t.zw + at), xy, zw, load(s.weights + at));
      sum = add(sum,
                if_allowed(load(t.tags + at), tags,
                           bounded_excess(error, load(s.literal_errors + at)), splat(kForbidden)));
    }
    store(s.runs + i, entry);
    store(s.run_errors + i,
          if_equal(min(sum, splat(kForbidden)), splat(kForbidden), splat(kNoRun), sum));
  }
  for (int i = 0; i < kLeastRun - 1; ++i) s.run_errors[i] = kNoRun;  // these would start too early
}

// The search

// A token under way is a key: cost << kCostShift | length << kSourceBits | source. Its length
// wraps, which only cuts a long token in two. Its cost counts from that of the best path kLeastCopy
// - 1 pixels back. So no pixel waits for the least key of the one before, and their work overlaps.
constexpr int kCostShift = kSourceBits + kLengthBits, kOneLonger = 1 << kSourceBits;
constexpr int kDeadKey = 2 * kForbidden << kCostShift;

// What one pixel asks of every token.
struct Demand {
  Ints xy, zw, weights, literal_error, rule;
  Ints going_on;  // what a key gains besides the error
};

template <bool kRuled>
inline Ints cost_key(const Demand& d, Ints xy, Ints zw, Ints tags) {
  const Ints cost = bounded_excess(weighted_error(d.xy, d.zw, xy, zw, d.weights), d.literal_error);
  return shift_left(kRuled ? if_allowed(d.rule, tags, cost, splat(kForbidden)) : cost, kCostShift);
}

struct OpenCopies {
  static constexpr int kVectors = kMostCopySources * kBlock / kLanes;
  Ints keys[kVectors], starts[kVectors];
  Ints last[kVectors], last_two[kVectors];  // the costs of the pixels before
};

template <bool kRuled>
inline Ints advance_copies(OpenCopies& open, const Demand& d, int x, const CopySource* sources,
                           int count, Ints least) {
  for (int source = 0, v = 0; source < count; ++source) {
    const Planes& row = sources[source].row;
    for (int at = x; at < x + kBlock; at += kLanes, ++v) {
      const Ints cost =
          cost_key<kRuled>(d, load(row.xy + at), load(row.zw + at), load(row.tags + at));
      open.keys[v] =
          add(min(add(open.keys[v], d.going_on), add(open.starts[v], open.last_two[v])), cost);
      open.last_two[v] = add(open.last[v], cost);
      open.last[v] = cost;
      least = min(least, open.keys[v]);
    }
  }
  return least;
}

// A new run challenges one of the open runs, each in turn. It is judged against that run's key of
// the pixel before, so that the choice need not wait for this pixel's errors.
struct OpenRuns {
  static constexpr int kVectors = (kOpenRuns + kLanes - 1) / kLanes;
  Ints keys[kVectors], xy[kVectors], zw[kVectors];
};

template <bool kRuled>
inline Ints advance_runs(OpenRuns& open, const Demand& d, int lane, std::int32_t fresh,
                         std::int32_t xy, std::int32_t zw) {
  Ints least = splat(INT32_MAX);
  for (int v = 0; v < OpenRuns::kVectors; ++v) {
    const Ints dead = splat(kDeadKey),
               before = if_equal(open.keys[v], dead, dead, add(open.keys[v], d.going_on));
    Ints own = min(add(before, cost_key<false>(d, open.xy[v], open.zw[v], before)), dead);
    if (kRuled) {  // unlike a copy, a run cannot count on starting again, so a forbidden one ends
      const Ints entries = bit_and(before, splat(255));
      own = if_allowed(d.rule, tags_of(entries, open.zw[v]), own, dead);
    }
    const Ints challenge =
        if_equal(lane_numbers(v * kLanes), splat(lane), splat(fresh), splat(INT32_MAX));
    const Ints bar = min(add(before, splat(kChallengeBits << kCostShift)), dead),
               winner = min(bar, challenge);
    open.keys[v] = if_equal(winner, bar, own, challenge);
    open.xy[v] = if_equal(winner, bar, open.xy[v], splat(xy));
    open.zw[v] = if_equal(winner, bar, open.zw[v], splat(zw));
    least = min(least, open.keys[v]);
  }
  return least;
}

void find_paths(const Stretch& stretch, int count, const Planes& palette, const CopySource* sources,
                int source_count, const TokenBits& token_bits, const Paths& paths) {
  const Stretch s = stretch;
  const Planes p = palette;
  const TokenBits bits = token_bits;
  std::int32_t *const costs = paths.costs, *const tokens = paths.tokens;
  OpenCopies copies;
  for (int v = 0; v < source_count * kBlock / kLanes; ++v) {
    const int bits_to_start = sources[v * kLanes / kBlock].bits;
    copies.starts[v] =
        add(lane_numbers(v * kLanes), splat(bits_to_start << kCostShift | kLeastCopy * kOneLonger));
    copies.keys[v] = copies.last_two[v] = splat(kDeadKey);
    copies.last[v] = splat(kForbidden << kCostShift);
  }
  OpenRuns runs;
  for (int v = 0; v < OpenRuns::kVectors; ++v)
    runs.keys[v] = splat(kDeadKey), runs.xy[v] = runs.zw[v] = splat(0);
  for (int back = 0; back <= kLeastRun; ++back) costs[-back] = 0;

  for (int x = 0; x < count; ++x) {
    const int base = costs[x + 1 - kLeastCopy], drift = base - costs[x - kLeastCopy];
    const Demand demand = {
        splat(s.target.xy[x]),   splat(s.target.zw[x]),
        splat(s.weights[x]),     splat(s.literal_errors[x]),
        splat(s.target.tags[x]), splat((bits.step - drift) * (1 << kCostShift) + kOneLonger)};
    const int entry = s.runs[x], run_cost = s.run_errors[x] + bits.literal + bits.run - drift;
    const std::int32_t run =
        run_cost * (1 << kCostShift) + kLeastRun * kOneLonger + kRunSource + entry;
    Ints least;
    if (s.target.tags[x] == kAnyEntry) {
      least = advance_runs<false>(runs, demand, x % kOpenRuns, run, p.xy[entry], p.zw[entry]);
      least = advance_copies<false>(copies, demand, x, sources, source_count, least);
    } else {
      least = advance_runs<true>(runs, demand, x % kOpenRuns, run, p.xy[entry], p.zw[entry]);
      least = advance_copies<true>(copies, demand, x, sources, source_count, least);
    }
    const std::int32_t key = least_lane(least);
    const std::int32_t literal =
        (costs[x] + bits.literal - base) * (1 << kCostShift) + kOneLonger + kLiteralSource;
    tokens[x + 1] = key < literal ? key : literal;
    costs[x + 1] = base + (tokens[x + 1] >> kCostShift);
  }
}

void trace_path(const Stretch& stretch, int count, const CopySource* sources, const Paths& paths,
                std::int32_t* entries) {
  const std::int32_t* const literals = stretch.literals;
  for (int x = count; x > 0;) {
    const int token = paths.tokens[x], source = token & (kOneLonger - 1);
    if (source == kLiteralSource) {
      --x;
      entries[x] = literals[x];
      continue;
    }
    // Whole vectors that end with the token: what they spoil before it is written later.
    const int length = (((token >> kSourceBits) - 1) & ((1 << kLengthBits) - 1)) + 1,
              start = x - length;
    const std::int32_t* from =
        source < kRunSource ? sources[source / kBlock].row.tags + source % kBlock : nullptr;
    for (; x > start; x -= kLanes)
      store(entries + x - kLanes, from != nullptr ? load(from + x - kLanes) : splat(source));
    x = start;
  }
}

void settle(const std::int32_t* entries, int count, const Planes& palette, const Planes& target,
            std::uint8_t* indices, const Planes& shown, std::int32_t* error_xy,
            std::int32_t* error_zw) {
  const Planes p = palette, t = target, out = shown;
  const Ints bound = splat16(kLookExtent << (kFineShift - 2));
  for (int i = 0; i < count; i += kLanes) {
    const Ints entry = bit_and(load(entries + i), splat(255)), xy = gather(p.xy, entry),
               zw = gather(p.zw, entry);
    store_bytes(indices + i, entry);
    store(out.xy + i, xy);
    store(out.zw + i, zw);
    store(out.tags + i, tags_of(entry, zw));
    store(error_xy + i, limit16(sub16(load(t.xy + i), xy), bound));
    store(error_zw + i, limit16(sub16(load(t.zw + i), zw), bound));
  }
}

constexpr SearchKernels make_search_kernels() {
  return {to_look, find_weights, add_spread_errors, coarse_means,
          price,   find_paths,   trace_path,        settle};
}
