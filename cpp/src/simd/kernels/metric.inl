// SSIMULACRA2: see image/ssimulacra2.cpp. Uses magnitude() and transpose_words() of other files.

inline Floats times(Floats a, float factor) { return mul(a, splat_float(factor)); }
inline Floats plus(Floats a, float term) { return add(a, splat_float(term)); }
inline Floats masked(Floats a, Ints mask) { return from_bits(bit_and(bits_of(a), mask)); }
inline Floats positive_part(Floats a) { return from_bits(max(bits_of(a), splat(0))); }
// All ones where a < b.
inline Ints is_below(Floats a, float b) { return shift_signed(bits_of(plus(a, -b)), 31); }

// Colour

// The low byte over 255.
inline Floats unit_level(Ints word) {
  return times(to_floats(bit_and(word, splat(255))), 1.0F / 255);
}

// The curved part of sRGB by least squares, highest power first, to within 0.01 of a level. Unlike
// a table it needs no gather, and it serves the levels in between that alpha makes.
constexpr float kSrgbCurve[] = {0.0888602294F, -0.36712701F, 0.662612763F,  -0.741398029F,
                                0.831635339F,  0.489549096F, 0.0350220644F, 0.000861494418F};
inline Floats linear_light(Floats level) {
  Floats curved = splat_float(kSrgbCurve[0]);
  for (int i = 1; i < 8; ++i) curved = plus(mul(curved, level), kSrgbCurve[i]);
  const Floats straight = times(level, 1 / 12.92F);
  return from_bits(
      if_equal(is_below(level, 0.04045F), splat(0), bits_of(curved), bits_of(straight)));
}

constexpr float kConeWeights[3][3] = {
    {0.30F, 0.622F, 0.078F}, {0.23F, 0.692F, 0.078F}, {0.24342269F, 0.20476744F, 0.55180987F}};
constexpr float kConeBias = 0.0037930733F, kRootOfConeBias = 0.15595420F;

bool to_cones(const std::uint32_t* pixels, int count, float background, float* cones,
              std::ptrdiff_t stride) {
  bool opaque = true;
  for (int i = 0; i < count;) {
    const Ints words = load(pixels + i);
    Floats r = unit_level(words), g = unit_level(shift_right(words, 8)),
           b = unit_level(shift_right(words, 16));
    if (equal(alpha_of(words), splat(255)) != kAllLanes) {  // changes no opaque lane
      opaque = false;
      const Floats cover = unit_level(alpha_of(words));
      const Floats behind = times(sub(splat_float(1), cover), background);
      r = add(mul(r, cover), behind), g = add(mul(g, cover), behind),
      b = add(mul(b, cover), behind);
    }
    r = linear_light(r), g = linear_light(g), b = linear_light(b);
    Floats responses[3];
    for (int cone = 0; cone < 3; ++cone) {
      const float* weight = kConeWeights[cone];
      responses[cone] =
          add(add(times(r, weight[0]), times(g, weight[1])), plus(times(b, weight[2]), kConeBias));
    }
    do {  // through a flat area
      for (int cone = 0; cone < 3; ++cone) store(cones + cone * stride + i, responses[cone]);
      i += kLanes;
    } while (i < count && equal(load(pixels + i), words) == kAllLanes);
  }
  return opaque;
}

// A third of a float's bits, rebiased, is within 4% of its cube root, and two of Newton's steps
// bring that to 2 in a million.
inline Floats cube_root(Floats a) {
  constexpr std::int32_t kThirdOfHighHalf = halves(0, 65536 / 3), kRebias = 0x2A51A000;
  Floats root = from_bits(add(dot16(bits_of(a), splat(kThirdOfHighHalf)), splat(kRebias)));
  for (int step = 0; step < 2; ++step) {
    root = times(add(add(root, root), div(a, mul(root, root))), 1.0F / 3);
  }
  return root;
}

void to_xyb(const float* cones, std::ptrdiff_t stride, int count, float* const xyb[3]) {
  float *const x = xyb[0], *const y = xyb[1], *const b = xyb[2];
  for (int i = 0; i < count;) {
    const Floats long_cone = load_floats(cones + i), middle_cone = load_floats(cones + stride + i);
    const Floats l = cube_root(long_cone), m = cube_root(middle_cone);
    const Floats mean = times(add(l, m), 0.5F);
    if (b != nullptr) {
      store(b + i, plus(sub(cube_root(load_floats(cones + 2 * stride + i)), mean), 0.55F));
    }
    do {  // through a flat area
      if (x != nullptr) store(x + i, plus(times(sub(l, m), 7), 0.42F));
      if (y != nullptr) store(y + i, plus(mean, 0.01F - kRootOfConeBias));
      i += kLanes;
    } while (b == nullptr && i < count &&
             (equal(load(cones + i), bits_of(long_cone)) &
              equal(load(cones + stride + i), bits_of(middle_cone))) == kAllLanes);
  }
}

// No operation of ours takes every other lane, and compilers vectorize this well.
void halve(const float* upper, const float* lower, int count, float* out) {
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    out[i] = ((upper[2 * i] + lower[2 * i]) + (upper[2 * i + 1] + lower[2 * i + 1])) * 0.25F;
  }
}

// Blurring
//
// Charalampidis's recursive Gaussian, for sigma 1.5, is the sum of three oscillators of 1, 3 and 5
// twentieths of a turn a step. Each value excites them as it enters, and cancels that as it leaves.
//
// Their rounding errors never die away, and cost bright, smooth pictures up to five points in the
// reference program. So the order of these operations matters: it makes errors of the same size.
// Nine plain taps would be more exact, and further from the scores that everyone else gets.
// Even at the two finest scales alone, where they would halve the time, they add up to 0.7.
constexpr float kExcitation[3] = {0.055295236F, -0.058836687F, 0.012955819F};
constexpr float kFeedback[2] = {1.9021130F, 1.1755705F};  // twice the cosine; the third is 0

// The inputs of a block, and the kBlurSpan before them.
struct BlurInput {
  const MetricLine *before, *now;
  Floats entering(int step, int lane) const { return load_floats(now[step] + lane); }
  Floats leaving(int step, int lane) const {
    return load_floats((step < kBlurSpan ? before[step] : now[step - kBlurSpan]) + lane);
  }
};
struct BlurProduct {
  BlurInput a, b;
  Floats entering(int step, int lane) const {
    return mul(a.entering(step, lane), b.entering(step, lane));
  }
  Floats leaving(int step, int lane) const {
    return mul(a.leaving(step, lane), b.leaving(step, lane));
  }
};

template <bool Downward, class Input>
inline void blur_block(const Input& input, Oscillators& state, MetricLine* out) {
  for (int lane = 0; lane < kMetricBlock; lane += kLanes) {
    Floats last[3], earlier[3];
    for (int k = 0; k < 3; ++k) {
      last[k] = load_floats(state.last[k] + lane);
      earlier[k] = load_floats(state.earlier[k] + lane);
    }
    for (int step = 0; step < kMetricBlock; ++step) {
      const Floats ends = add(input.entering(step, lane), input.leaving(step, lane));
      // The first form rounds once at full size, as the reference's fused multiply-add does.
      const Floats swing =
          Downward ? add(last[0], sub(sub(last[0], earlier[0]), times(last[0], 2 - kFeedback[0])))
                   : sub(times(last[0], kFeedback[0]), earlier[0]);
      const Floats next[3] = {
          add(swing, times(ends, kExcitation[0])),
          add(times(last[1], kFeedback[1]), sub(times(ends, kExcitation[1]), earlier[1])),
          sub(times(ends, kExcitation[2]), earlier[2])};
      store(out[step] + lane, add(next[0], add(next[1], next[2])));
      for (int k = 0; k < 3; ++k) earlier[k] = last[k], last[k] = next[k];
    }
    for (int k = 0; k < 3; ++k) {
      store(state.last[k] + lane, last[k]);
      store(state.earlier[k] + lane, earlier[k]);
    }
  }
}

using MetricSquare = MetricLine[kMetricBlock];

inline void turn_block(const float* from, int stride, MetricLine* to) {
  transpose_words(from, stride, kMetricBlock, kMetricBlock, to, kMetricBlock);
}

// Across, with a row in each lane, and then down, with a column in each.
template <class Input>
inline void blur_plane(const Input& turned, int plane, Oscillators* rows, BlurColumns& columns,
                       MetricSquare* out) {
  alignas(64) MetricSquare across, upright;
  blur_block<false>(turned, rows[plane], across);
  turn_block(across[0], kMetricBlock, upright);
  blur_block<true>(BlurInput{columns.inputs[plane], upright}, columns.oscillators[plane],
                   out[plane]);
  for (int step = 0; step < kBlurSpan; ++step) {
    for (int lane = 0; lane < kMetricBlock; lane += kLanes) {
      store(columns.inputs[plane][step] + lane,
            load_floats(upright[kMetricBlock - kBlurSpan + step] + lane));
    }
  }
}

// Errors

constexpr float kLeastVariance = 0.0009F;
// A thirtieth of a level: above the blur's rounding, and below any edge.
constexpr float kFlatDetail = 1e-4F;

struct PowerSums {
  Floats first, fourth;
};
inline void add_powers(PowerSums& sums, Floats error) {
  const Floats square = mul(error, error);
  sums = {add(sums.first, error), add(sums.fourth, mul(square, square))};
}

inline void add_block_errors(const MetricStrip& strip, int x, const MetricSquare* blurred,
                             ErrorLines& errors) {
  for (int lane = 0; lane < kMetricBlock; lane += kLanes) {
    const Floats zero = splat_float(0), one = splat_float(1);
    PowerSums sums[kErrorMaps] = {{zero, zero}, {zero, zero}, {zero, zero}, {zero, zero}};
    for (int row = strip.first_row; row < strip.end_row; ++row) {
      const std::ptrdiff_t at = std::ptrdiff_t{row - kBlurReach} * strip.stride + x + lane;
      const Floats a = load_floats(strip.original + at - kBlurReach);
      const Floats b = load_floats(strip.shown + at - kBlurReach);
      const Floats mean_a = load_floats(blurred[0][row] + lane);
      const Floats mean_b = load_floats(blurred[1][row] + lane);
      const Floats variances = add(sub(load_floats(blurred[2][row] + lane), mul(mean_a, mean_a)),
                                   sub(load_floats(blurred[3][row] + lane), mul(mean_b, mean_b)));
      const Floats covariance = sub(load_floats(blurred[4][row] + lane), mul(mean_a, mean_b));
      const Floats shift = sub(mean_a, mean_b);
      const Floats similarity =
          div(mul(sub(one, mul(shift, shift)), plus(add(covariance, covariance), kLeastVariance)),
              plus(variances, kLeastVariance));
      const Floats dissimilarity = positive_part(sub(one, similarity));
      add_powers(sums[kDissimilarity], dissimilarity);

      const Floats detail_a = magnitude(sub(a, mean_a)), detail_b = magnitude(sub(b, mean_b));
      const Floats gain = div(add(one, detail_b), add(one, detail_a));
      add_powers(sums[kAddedEdges], positive_part(sub(gain, one)));
      add_powers(sums[kLostEdges], positive_part(sub(one, gain)));

      const Ints flat = is_below(add(detail_a, detail_b), kFlatDetail);
      const Ints subject = if_equal(bits_of(a), bits_of(b), sub(splat(-1), flat), splat(-1));
      add_powers(sums[kSubjectDissimilarity], masked(dissimilarity, subject));
    }
    const Ints counted = load(strip.counted + x + lane);
    for (int map = 0; map < kErrorMaps; ++map) {
      float *first = errors.sums[map][0] + lane, *fourth = errors.sums[map][1] + lane;
      store(first, add(load_floats(first), masked(sums[map].first, counted)));
      store(fourth, add(load_floats(fourth), masked(sums[map].fourth, counted)));
    }
  }
}

void add_strip_errors(const MetricStrip& strip, BlurColumns* columns, ErrorLines& errors) {
  alignas(64) Oscillators rows[kBlurredPlanes] = {};
  alignas(64) MetricSquare turned_a[2] = {}, turned_b[2] = {};  // this block and the last, in turns
  alignas(64) MetricSquare blurred[kBlurredPlanes];
  for (int block = 0; block < strip.blocks; ++block) {
    const int x = block * kMetricBlock, now = block & 1;
    turn_block(strip.original + x, strip.stride, turned_a[now]);
    turn_block(strip.shown + x, strip.stride, turned_b[now]);
    const BlurInput a = {turned_a[1 - now] + (kMetricBlock - kBlurSpan), turned_a[now]};
    const BlurInput b = {turned_b[1 - now] + (kMetricBlock - kBlurSpan), turned_b[now]};
    blur_plane(a, 0, rows, columns[block], blurred);
    blur_plane(b, 1, rows, columns[block], blurred);
    blur_plane(BlurProduct{a, a}, 2, rows, columns[block], blurred);
    blur_plane(BlurProduct{b, b}, 3, rows, columns[block], blurred);
    blur_plane(BlurProduct{a, b}, 4, rows, columns[block], blurred);
    add_block_errors(strip, x, blurred, errors);
  }
}

constexpr MetricKernels make_metric_kernels() {
  return {to_cones, to_xyb, halve, add_strip_errors};
}
