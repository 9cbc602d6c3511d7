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
  // Short loops let the long chains of several vectors overlap.
  constexpr int kBatch = 4 * kPad;
  for (int first = 0; first < count; first += kBatch) {
    const int batch = count - first < kBatch ? count - first : kBatch;
    float light[3][kBatch], roots[3][kBatch];
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < batch; i += kLanes)
        store(light[c] + i, linear_light(unit_level(shift_right(load(pixels + first + i), 8 * c))));
    }
    for (int cone = 0; cone < 3; ++cone) {
      const float* weight = kConeWeights[cone];
      for (int i = 0; i < batch; i += kLanes) {
        const Floats r = load_floats(light[0] + i), g = load_floats(light[1] + i),
                     b = load_floats(light[2] + i);
        store(roots[cone] + i, cube_root(add(add(times(r, weight[0]), times(g, weight[1])),
                                             plus(times(b, weight[2]), kConeBias))));
      }
    }
    for (int i = first; i < first + batch; i += kLanes) {
      const Ints words = load(pixels + i);
      const Floats cones[3] = {load_floats(roots[0] + (i - first)),
                               load_floats(roots[1] + (i - first)),
                               load_floats(roots[2] + (i - first))};
      const Floats cover = unit_level(alpha_of(words)),
                   scale = times(cover, kLookLevels * kFinePerLevel);
      const Floats mean = times(add(cones[0], cones[1]), 0.5F);
      const Floats lightness = plus(mean, -kMidLightness / kLookLevels);
      const Floats red_green = times(sub(cones[0], cones[1]), kRedGreenWeight / 2);
      const Floats blue = times(sub(cones[2], mean), kBlueWeight);
      const Floats transparency =
          times(sub(splat_float(1), cover), kBackdropLevels * kFinePerLevel);
      store(xy + i, join16(rounded(mul(lightness, scale)), rounded(mul(red_green, scale))));
      store(zw + i, join16(rounded(mul(blue, scale)), rounded(transparency)));
    }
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

inline Ints xy_shares(ErrorShares shares) { return splat(halves(shares.lightness, shares.color)); }
inline Ints zw_shares(ErrorShares shares) { return splat(halves(shares.color, shares.lightness)); }

// What a pixel gets from the errors above it, after they have travelled along their own row.
inline Ints error_from_above(const std::int32_t* errors, Ints along, Ints below, Ints below_left) {
  Ints above = load(errors - kErrorReach);
  for (int back = kErrorReach - 1; back >= 0; --back)
    above = add16(load(errors - back), mul_high16(above, along));
  const Ints above_right = add16(load(errors + 1), mul_high16(above, along));
  return add16(mul_high16(above, below), mul_high16(above_right, below_left));
}

void add_errors(const Planes& target, const std::int32_t* error_xy, const std::int32_t* error_zw,
                int count, const Diffusion& diffusion) {
  const Planes t = target;
  const Diffusion d = diffusion;
  const Ints extent = splat16(kLookExtent << kFineShift);
  for (int i = 0; i < count; i += kLanes) {
    const Ints more_xy = error_from_above(error_xy + i, xy_shares(d.along), xy_shares(d.below),
                                          xy_shares(d.below_left));
    const Ints more_zw = error_from_above(error_zw + i, zw_shares(d.along), zw_shares(d.below),
                                          zw_shares(d.below_left));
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

// The search

inline Ints tags_of(Ints entries, Ints zw) {
  return if_equal(shift_right(zw, 16), splat(0), add(entries, splat(kOpaqueTag)), entries);
}

// The entry that a rule names, or else `found`.
inline int ruled_entry(std::int32_t rule, int found) {
  return high_half(rule) == high_half(only_entry(0)) ? low_half(rule) : found;
}

// Every token under way has a lane: first the literals, then the runs, then the copies.
constexpr int kRunLanes = kPad, kCopyLanes = 2 * kPad,
              kTokenLanes = kCopyLanes + kMostCopySources * kBlock;
// Its key is cost << kCostShift | length << kLaneBits | lane. The cost counts from that of the best
// path a pixel back. The length wraps, which only cuts a long token in two. A finished token has
// its last two entries in place of the cost, unless it is a copy.
constexpr int kLaneBits = 9, kLengthBits = 6, kCostShift = kLaneBits + kLengthBits;
constexpr int kOneLonger = 1 << kLaneBits, kDeadKey = 2 * kForbidden << kCostShift;
static_assert(kTokenLanes <= kOneLonger);
// No pixel costs more below its nearest entry, so that a run's first pixels cannot overflow a key.
constexpr int kMostGain = kForbidden / 4;

// The first of the open runs repeat one entry, and the others a pair. Twice as many save 1%.
constexpr int kOpenRuns = 8, kPlainRuns = 6;
// At each pixel a new run challenges the open one so many further on, which mixes the two kinds.
constexpr int kChallengeStep = 3;

// A weighted error, or the part of it that goes on to the next pixel, negated.
struct Error {
  Ints xy, zw;
};

// What one pixel asks of every token.
struct Demand {
  Ints xy, zw, weights, rule;
  Error against;  // the shares that go along the row, negated
  Error carry;    // of the best path, from which a token starts
  Ints usual;     // the cost of the nearest entry, which is taken off that of the others
  Ints going_on;  // what a key gains besides the error
};

struct OpenTokens {
  alignas(64) std::int32_t keys[kTokenLanes], first_keys[kTokenLanes];
  alignas(64) std::int32_t carry_xy[kTokenLanes], carry_zw[kTokenLanes];
  alignas(64) std::int32_t tags[kCopyLanes];  // a run has its other entry's in the high half
  // Of the runs: the entry last shown, and the other one.
  alignas(64) std::int32_t last_xy[kPad], last_zw[kPad], other_xy[kPad], other_zw[kPad];
  alignas(64) std::int32_t least_lengths[kPad], lacking_lengths[kPad];
};

// Both products round down, and the carry is subtracted so that they cancel.
inline Error error_of(const Demand& d, Ints xy, Ints zw, const Error& carry) {
  return {sub16(mul_high16(sub16(d.xy, xy), d.weights), carry.xy),
          sub16(mul_high16(sub16(d.zw, zw), d.weights), carry.zw)};
}
inline Ints cost_of(const Error& e) { return add(dot16(e.xy, e.xy), dot16(e.zw, e.zw)); }

// What a pixel's rule allows.
enum Freedom { kAny, kSome, kOne };

// Shows an entry in each of some lanes, and returns their keys after it. A pixel with only one
// entry costs every path the same, and passes no error on.
template <Freedom kFreedom>
inline Ints show(OpenTokens& open, int lane, const Demand& d, Ints keys, const Error& carry,
                 Ints xy, Ints zw, Ints tags) {
  if (kFreedom == kOne) {
    store(open.carry_xy + lane, splat(0));
    store(open.carry_zw + lane, splat(0));
  } else {
    const Error error = error_of(d, xy, zw, carry);
    store(open.carry_xy + lane, mul_high16(error.xy, d.against.xy));
    store(open.carry_zw + lane, mul_high16(error.zw, d.against.zw));
    const Ints cost = max(min(sub(cost_of(error), d.usual), splat(kForbidden)), splat(-kMostGain));
    keys = add(keys, shift_left(cost, kCostShift));
  }
  if (kFreedom == kAny) return keys;
  return if_equal(bit_and(tags, shift_right(d.rule, 16)), bit_and(d.rule, splat(0xFFFF)), keys,
                  splat(kDeadKey));
}

// A token's own carry where it goes on, and else that of the best path.
inline Error carry_into(const OpenTokens& open, int lane, const Demand& d, Ints going, Ints first) {
  return {if_less(going, first, load(open.carry_xy + lane), d.carry.xy),
          if_less(going, first, load(open.carry_zw + lane), d.carry.zw)};
}

template <Freedom kFreedom>
inline Ints try_literals(OpenTokens& open, const Demand& d, const Literals& literals) {
  Ints least = splat(INT32_MAX);
  for (int lane = 0; lane < kLiterals; lane += kLanes) {
    const Ints tags = load(literals.tags + lane);
    store(open.tags + lane, tags);
    least = min(least, show<kFreedom>(open, lane, d, load(open.first_keys + lane), d.carry,
                                      load(literals.xy + lane), load(literals.zw + lane), tags));
  }
  return least;
}

// A new run. It takes the lane of an open one if that would have to start again.
struct Challenge {
  int run, first, second;  // the last two are entries
};

template <Freedom kFreedom>
inline Ints advance_runs(OpenTokens& open, const Demand& d, const Planes& palette,
                         const Challenge& c) {
  Ints least = splat(INT32_MAX);
  for (int run = 0; run < kOpenRuns; run += kLanes) {
    const int lane = kRunLanes + run;
    const Ints going = add(load(open.keys + lane), d.going_on),
               first = load(open.first_keys + lane);
    const Ints bar = if_equal(lane_numbers(run), splat(c.run), first, splat(INT32_MAX));
    const Ints xy = if_less(going, bar, load(open.other_xy + run), splat(palette.xy[c.first])),
               zw = if_less(going, bar, load(open.other_zw + run), splat(palette.zw[c.first]));
    store(open.other_xy + run,
          if_less(going, bar, load(open.last_xy + run), splat(palette.xy[c.second])));
    store(open.other_zw + run,
          if_less(going, bar, load(open.last_zw + run), splat(palette.zw[c.second])));
    store(open.last_xy + run, xy);
    store(open.last_zw + run, zw);
    const Ints before = load(open.tags + lane);
    const Ints tags = if_less(going, bar, bit_or(shift_right(before, 16), shift_left(before, 16)),
                              splat(halves(palette.tags[c.first], palette.tags[c.second])));
    store(open.tags + lane, tags);

    const Ints keys = show<kFreedom>(open, lane, d, min(going, first),
                                     carry_into(open, lane, d, going, first), xy, zw, tags);
    const Ints lacking =
        sub(if_less(going, first, load(open.lacking_lengths + run), load(open.least_lengths + run)),
            splat(1));
    store(open.keys + lane, keys);
    store(open.lacking_lengths + run, lacking);
    least = min(least, if_less(splat(0), lacking, splat(INT32_MAX), keys));
  }
  return least;
}

template <Freedom kFreedom>
inline Ints advance_copies(OpenTokens& open, const Demand& d, int x, const CopySource* sources,
                           int count) {
  Ints least = splat(INT32_MAX);
  for (int source = 0, lane = kCopyLanes; source < count; ++source) {
    const Planes row = sources[source].row;
    for (int at = x; at < x + kBlock; at += kLanes, lane += kLanes) {
      const Ints going = add(load(open.keys + lane), d.going_on),
                 first = load(open.first_keys + lane);
      const Ints keys =
          show<kFreedom>(open, lane, d, min(going, first), carry_into(open, lane, d, going, first),
                         load(row.xy + at), load(row.zw + at), load(row.tags + at));
      store(open.keys + lane, keys);
      least = min(least, keys);
    }
  }
  return least;
}

void open_tokens(OpenTokens& open, const Terms& terms, const CopySource* sources, int count) {
  for (int lane = 0; lane < kCopyLanes + count * kBlock; lane += kLanes) {
    const Ints run = lane_numbers(lane - kRunLanes);
    const Ints run_bits =
        if_less(run, splat(kPlainRuns), splat(terms.run_bits), splat(terms.pair_run_bits));
    const Ints bits = lane >= kCopyLanes  ? splat(sources[(lane - kCopyLanes) / kBlock].bits)
                      : lane >= kRunLanes ? run_bits
                                          : splat(terms.literal_bits);
    store(open.first_keys + lane,
          add(shift_left(bits, kCostShift), lane_numbers(kOneLonger + lane)));
    store(open.keys + lane, splat(kDeadKey));
    store(open.carry_xy + lane, splat(0));
    store(open.carry_zw + lane, splat(0));
  }
  for (int run = 0; run < kPad; ++run) {
    open.last_xy[run] = open.other_xy[run] = terms.palette.xy[0];
    open.last_zw[run] = open.other_zw[run] = terms.palette.zw[0];
    open.tags[run] = open.tags[kRunLanes + run] =
        halves(terms.palette.tags[0], terms.palette.tags[0]);
    // A vector may have more lanes than there are runs. Those never get long enough.
    open.least_lengths[run] = open.lacking_lengths[run] = run < kPlainRuns  ? kLeastRun
                                                          : run < kOpenRuns ? kLeastPairRun
                                                                            : INT32_MAX;
  }
}

template <Freedom kFreedom>
inline std::int32_t advance(OpenTokens& open, const Demand& d, int x, const Planes& palette,
                            const Literals& literals, const Challenge& challenge,
                            const CopySource* sources, int count) {
  const Ints runs = advance_runs<kFreedom>(open, d, palette, challenge);
  const Ints copies = advance_copies<kFreedom>(open, d, x, sources, count);
  return least_lane(min(min(try_literals<kFreedom>(open, d, literals), runs), copies));
}

void find_paths(const Stretch& stretch, int count, const Terms& given_terms,
                const CopySource* sources, int source_count, std::int32_t* tokens) {
  const Stretch s = stretch;
  const Terms terms = given_terms;
  const ErrorShares against = {-terms.along.lightness, -terms.along.color};
  OpenTokens open;
  open_tokens(open, terms, sources, source_count);

  for (int x = 0, best = 0; x < count; ++x) {
    const std::int32_t rule = s.target.tags[x];
    const Literals& literals = terms.literals[ruled_entry(rule, s.nearest[x])];
    const int run = x * kChallengeStep % kOpenRuns;
    const Challenge challenge = {
        run, ruled_entry(rule, s.nearest[x + kRunLookAhead]),
        ruled_entry(rule, s.nearest[x + kRunLookAhead - (run < kPlainRuns ? 0 : 1)])};

    const int lane = best & (kOneLonger - 1);
    Demand d = {splat(s.target.xy[x]),
                splat(s.target.zw[x]),
                splat(s.weights[x]),
                splat(rule),
                {xy_shares(against), zw_shares(against)},
                {splat(open.carry_xy[lane]), splat(open.carry_zw[lane])},
                splat(0),
                splat((terms.step_bits - (best >> kCostShift)) * (1 << kCostShift) + kOneLonger)};
    d.usual = cost_of(error_of(d, splat(literals.xy[0]), splat(literals.zw[0]), d.carry));
    const Planes& palette = terms.palette;
    if (rule == kAnyEntry) {
      best = advance<kAny>(open, d, x, palette, literals, challenge, sources, source_count);
    } else if (rule == kOpaqueEntry) {
      best = advance<kSome>(open, d, x, palette, literals, challenge, sources, source_count);
    } else {
      best = advance<kOne>(open, d, x, palette, literals, challenge, sources, source_count);
    }
    const std::int32_t tags = open.tags[best & (kCopyLanes - 1)];
    tokens[x] =
        ((tags & 255) | (tags >> 8 & 0xFF00)) << kCostShift | (best & ((1 << kCostShift) - 1));
  }
}

void trace_path(const std::int32_t* tokens, int count, const CopySource* sources,
                std::int32_t* entries) {
  for (int x = count; x > 0;) {
    const int token = tokens[x - 1], place = (token & (kOneLonger - 1)) - kCopyLanes;
    const int length = (((token >> kLaneBits) - 1) & ((1 << kLengthBits) - 1)) + 1,
              start = x - length;
    const std::int32_t* from =
        place >= 0 ? sources[place / kBlock].row.tags + place % kBlock : nullptr;
    // Whole vectors that end with the token: what they spoil before it is written later.
    for (int at = x - kLanes; at + kLanes > start; at -= kLanes) {
      const Ints run = if_equal(bit_and(lane_numbers(at - x), splat(1)), splat(0),
                                splat(token >> (kCostShift + 8)), splat(token >> kCostShift));
      store(entries + at, from != nullptr ? load(from + at) : run);
    }
    entries[start] |= kTokenStart;
    x = start;
  }
}

void settle(const std::int32_t* entries, int count, const Planes& palette, const Planes& target,
            std::uint8_t* indices, const Planes& shown, std::int32_t* error_xy,
            std::int32_t* error_zw) {
  const Planes p = palette, t = target, out = shown;
  const Ints bound = splat16(kMostError);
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
  return {to_look, find_weights, add_errors, coarse_means, find_paths, trace_path, settle};
}
