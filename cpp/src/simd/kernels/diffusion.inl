inline Ints exact_slot(const ExactLookup& table, Ints pixels) {
  const Ints hash = add(dot16(red_blue(pixels), splat(table.red_blue)),
                        dot16(green_alpha(pixels), splat(table.green_alpha)));
  return bit_and(shift_right(hash, kExactShift), splat(table.mask));
}

void find_exact(const std::uint32_t* pixels, int count, const ExactLookup& palette,
                std::int32_t* out) {
  const ExactLookup table = palette;
  for (int i = 0; i < count;) {
    const Ints p = load(pixels + i), slot = exact_slot(table, p);
    const Ints known = entry_word(table.colors, table.mask + 1, slot);
    Ints found = splat(-1);
    if (equal(known, p) != 0) {
      std::int32_t slots[kLanes];
      store(slots, slot);
      for (int lane = 0; lane < kLanes; ++lane) slots[lane] = table.indices[slots[lane]];
      found = if_equal(known, p, load(slots), found);
    }
    do {  // through a flat area
      store(out + i, found);
      i += kLanes;
    } while (i < count && equal(load(pixels + i), p) == kAllLanes);
  }
}

void plan_damping(const std::uint32_t* pixels, const std::int32_t* roughness, int count,
                  const Damping& damping, const ExactLookup& palette, std::int32_t* out) {
  const ExactLookup table = palette;
  const Ints base = splat(halves(damping.loss_base, damping.cap_base));
  const Ints slope = splat(halves(damping.loss_slope, damping.cap_slope));
  const Ints least = splat(damping.least), knee = splat(damping.knee), most = splat(damping.most),
             drop_all = splat(kDropAllError);
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i), raw = max(sub(load(roughness + i), least), splat(0));
    const Ints rough = min(min(raw, add(knee, shift_right(raw, 3))), most);
    const Ints slot = exact_slot(table, p);
    const Ints planned = min16(add16(base, mul16(join16(rough, rough), slope)), drop_all);
    store(out + i,
          if_equal(entry_word(table.colors, table.mask + 1, slot), p, splat(kExactPixel), planned));
  }
}

// Tetrahedral interpolation: from the cell's darkest corner to its lightest, along the axes in the
// order of their fractions. A grey uses only the two corners on the grey axis.
int shift_colors(std::uint32_t* pixels, const std::int32_t* plans, int first, int count,
                 const std::int32_t* shifts, bool keep_greys) {
  constexpr int kStrides[3] = {1, kGamutSide, kGamutSide * kGamutSide}, kStrideBits = 9;
  constexpr int kDiagonal = kStrides[0] + kStrides[1] + kStrides[2];
  for (int i = first; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    Ints plan = if_equal(alpha_of(p), splat(255), load(plans + i), splat(kExactPixel));
    if (keep_greys) plan = if_equal(tint_of(p), splat(0), splat(kExactPixel), plan);
    const unsigned wanted = ~equal(plan, splat(kExactPixel)) & live_lanes(count - i);
    if (wanted == 0) continue;

    const Ints steps_rb = shift_signed16(red_blue(p), 4),
               steps_ga = shift_signed16(green_alpha(p), 4);
    const Ints corner = add(dot16(steps_rb, splat(halves(kStrides[0], kStrides[2]))),
                            dot16(steps_ga, splat(kStrides[1])));
    const Ints darkest = gather(shifts, corner);
    if ((less(darkest, splat(kCellStays)) & wanted) == 0) continue;

    Ints axes[3];  // fraction << kStrideBits | stride
    for (int c = 0; c < 3; ++c) {
      axes[c] = bit_or(shift_left(bit_and(shift_right(p, 8 * c), splat(15)), kStrideBits),
                       splat(kStrides[c]));
    }
    const Ints most = max(max(axes[0], axes[1]), axes[2]),
               least = min(min(axes[0], axes[1]), axes[2]);
    const Ints middle = sub(add(add(axes[0], axes[1]), axes[2]), add(most, least));
    const Ints stride = splat((1 << kStrideBits) - 1), far = add(corner, splat(kDiagonal));
    const Ints nodes[4] = {darkest, gather(shifts, add(corner, bit_and(most, stride))),
                           gather(shifts, sub(far, bit_and(least, stride))), gather(shifts, far)};
    const Ints any = bit_or(bit_or(nodes[0], nodes[1]), bit_or(nodes[2], nodes[3]));
    if ((less(any, splat(0)) & wanted) != 0) return i;

    const Ints ends[5] = {splat(kGamutStep), shift_right(most, kStrideBits),
                          shift_right(middle, kStrideBits), shift_right(least, kStrideBits),
                          splat(0)};
    const Ints weights[2] = {join16(sub(ends[0], ends[1]), sub(ends[1], ends[2])),
                             join16(sub(ends[2], ends[3]), ends[3])};
    Ints shifted = shift_left(splat(255), 24);
    for (int c = 0; c < 3; ++c) {
      Ints sum = splat(kGamutStep / 2 - kGamutStep * kNoShift);
      for (int pair = 0; pair < 2; ++pair) {
        const Ints both =
            join16(shift_right(nodes[2 * pair], 10 * c), shift_right(nodes[2 * pair + 1], 10 * c));
        sum = add(sum, dot16(bit_and(both, splat16(1023)), weights[pair]));
      }
      const Ints level = add(bit_and(shift_right(p, 8 * c), splat(255)), shift_signed(sum, 4));
      shifted = bit_or(shifted, shift_left(min(max(level, splat(0)), splat(255)), 8 * c));
    }
    store(pixels + i, if_equal(plan, splat(kExactPixel), p, shifted));
  }
  return count;
}

void drop_chroma(std::uint32_t* pixels, int count) {
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i), luma = luma_of(red_blue(p), green_alpha(p));
    const Ints half = mul16(luma, splat(0x101)),
               grey = bit_or(half, shift_left(bit_or(luma, splat(0xFF00)), 16));
    store(pixels + i, if_equal(alpha_of(p), splat(255), grey, p));
  }
}

void transpose_words(const void* from, int from_stride, int rows, int columns, void* to,
                     int to_stride) {
  const std::ptrdiff_t in_step = from_stride, out_step = to_stride;
  for (int row = 0; row < rows; row += kLanes) {
    for (int column = 0; column < columns; column += kLanes) {
      const auto* in = static_cast<const std::int32_t*>(from) + row * in_step + column;
      auto* out = static_cast<std::int32_t*>(to) + column * out_step + row;
      Ints square[kLanes];
      for (int i = 0; i < kLanes; ++i) square[i] = load(in + i * in_step);
      transpose(square);
      for (int i = 0; i < kLanes; ++i) store(out + i * out_step, square[i]);
    }
  }
}

// The error that the pixels of this step receive, in one of the two words.
inline Ints arriving_error(const DiffusionState& s, int step, int word, int lane) {
  const int at = kAbove + lane;
  const Ints left = load(s.history[(step + 7) & 7][word] + at);
  const Ints up_right = load(s.history[(step + 9 - kSkew) & 7][word] + at - 1);
  const Ints up = load(s.history[(step + 8 - kSkew) & 7][word] + at - 1);
  const Ints up_left = load(s.history[(step + 7 - kSkew) & 7][word] + at - 1);
  Ints eighths;
  if (s.atkinson) {
    const Ints further = add16(load(s.history[(step + 6) & 7][word] + at),
                               load(s.history[(step + 8 - 2 * kSkew) & 7][word] + at - 2));
    eighths = add16(add16(add16(left, up_right), add16(up, up_left)), further);
  } else {  // 7, 1, 3 and 5 sixteenths, halved in pairs so as not to overflow
    eighths = add16(shift_signed16(add16(mul16(left, splat16(7)), up_left), 1),
                    shift_signed16(add16(mul16(up_right, splat16(3)), mul16(up, splat16(5))), 1));
  }
  return shift_signed16(add16(eighths, splat16(4)), 3);
}

inline Ints look_up_low(const std::int32_t* table, Ints pair) {
  return gather(table, bit_and(pair, splat(0xFFFF)));
}
inline Ints look_up_both(const std::int32_t* table, Ints pair) {
  return join16(look_up_low(table, pair), gather(table, shift_right(pair, 16)));
}

inline Ints damped(Ints error, Ints plan) {
  const Ints cap = shift_right(plan, 16);
  const Ints lost = mul_high16(shift_left16(error, 2), join16(plan, plan));
  return sub16(error, limit16(lost, join16(cap, cap)));
}

inline Ints to_levels(Ints sixteenths) { return shift_signed16(add16(sixteenths, splat16(8)), 4); }

// A thin stroke between exact pixels gets error from few neighbours, and would fade. Those few get
// the weight of all.
inline void keep_strokes(DiffusionState& s, int step, int lane, Ints plan, Ints& rb, Ints& ga) {
  store(s.history[step & 7][2] + kAbove + lane,
        if_equal(plan, splat(kExactPixel), splat(kExactMark), splat(0)));
  const Ints silent = arriving_error(s, step, 2, lane);
  if (equal(silent, splat(0)) == kAllLanes) return;
  const Ints eighths = if_equal(silent, splat(kExactMark), splat(0),
                                look_up(s.stroke_gains, bit_and(silent, splat(kExactMark - 1)))),
             gain = join16(eighths, eighths);
  rb = shift_signed16(mul16(rb, gain), 3);
  ga = shift_signed16(mul16(ga, gain), 3);
}

inline void keep_greys(Ints pixels, Ints& rb, Ints& ga) {
  const Ints tinted = tint_of(pixels), grey = splat(0);
  const Ints luma = luma_of(rb, ga);
  rb = if_equal(tinted, grey, join16(luma, luma), rb);
  ga = if_equal(tinted, grey, join16(luma, shift_right(ga, 16)), ga);
}

void add_errors(DiffusionState& s, int step, const std::uint32_t* pixels,
                const std::int32_t* damping) {
  for (int lane = s.first_lane; lane < s.end_lane; lane += kLanes) {
    const Ints p = load(pixels + lane), plan = load(damping + lane);
    Ints rb = shift_left16(red_blue(p), 4), ga = shift_left16(green_alpha(p), 4);
    if (s.to_linear != nullptr) {
      rb = look_up_both(s.to_linear, red_blue(p));
      ga = join16(look_up_low(s.to_linear, green_alpha(p)), shift_right(ga, 16));
    }
    // No mixture reaches outside the palette's box, so that part of the error is never owed.
    const Ints inside_rb = clamp16(rb, splat(s.low[0]), splat(s.high[0]));
    const Ints inside_ga = clamp16(ga, splat(s.low[1]), splat(s.high[1]));
    Ints error_rb = arriving_error(s, step, 0, lane), error_ga = arriving_error(s, step, 1, lane);
    if (s.keep_strokes) keep_strokes(s, step, lane, plan, error_rb, error_ga);
    if (s.keep_greys) keep_greys(p, error_rb, error_ga);
    error_rb = damped(error_rb, plan);
    error_ga = damped(error_ga, plan);
    store(s.own[0] + lane, inside_rb);
    store(s.own[1] + lane, inside_ga);
    store(s.wanted[0] + lane, add16(inside_rb, error_rb));
    store(s.wanted[1] + lane, add16(inside_ga, error_ga));

    rb = clamp16(add16(rb, error_rb), splat(0), splat16(4080));
    ga = clamp16(add16(ga, error_ga), splat(0), splat16(4080));
    Ints a = splat(255);
    if (s.translucent) {  // opaque pixels stay opaque, and visible ones visible
      const Ints own = alpha_of(p);
      a = if_equal(own, a, a, max(shift_right(to_levels(ga), 16), splat(1)));
      a = if_equal(own, splat(0), own, a);
    }
    if (s.from_linear != nullptr) {
      rb = look_up_both(s.from_linear, rb);
      ga = look_up_low(s.from_linear, ga);
    } else {
      rb = to_levels(rb);
      ga = to_levels(ga);
    }
    store(s.targets + lane, bit_or(rb, shift_left(join16(ga, a), 8)));
  }
}

// A pixel that is far from its entry lies in a gap of the palette, and may carry more to get
// across.
inline Ints error_bound(const DiffusionState& s, int lane, Ints entry, Ints shown_rb,
                        Ints shown_ga) {
  const Ints pairs = max16(abs16(sub16(load(s.own[0] + lane), shown_rb)),
                           abs16(sub16(load(s.own[1] + lane), shown_ga)));
  const Ints off = max(bit_and(pairs, splat(0xFFFF)), shift_right(pairs, 16));
  const Ints reach = max(shift_left(alpha_of(entry), 4), shift_right(dot16(off, off), s.gap_shift));
  const Ints bound = min(reach, splat(s.widest_gap));
  return join16(bound, bound);
}

void record_errors(DiffusionState& s, int step) {
  for (int lane = s.first_lane; lane < s.end_lane; lane += kLanes) {
    const Ints index = load_bytes(s.indices + lane);
    const Ints entry = entry_word(s.entry_reaches, s.entries, index);
    Ints shown_rb = shift_left16(red_blue(entry), 4);
    Ints shown_ga = join16(shift_left(green_alpha(entry), 4), splat(4080));
    if (s.to_linear != nullptr) shown_rb = entry_word(s.entry_values[0], s.entries, index);
    if (s.to_linear != nullptr || s.translucent)
      shown_ga = entry_word(s.entry_values[1], s.entries, index);
    const Ints bound = error_bound(s, lane, entry, shown_rb, shown_ga);
    Ints rb = limit16(sub16(load(s.wanted[0] + lane), shown_rb), bound);
    Ints ga = limit16(sub16(load(s.wanted[1] + lane), shown_ga), bound);
    if (s.translucent) {
      // A colour's error counts as far as it can be seen, and only translucent pixels owe alpha.
      const Ints a = alpha_of(load(s.targets + lane));
      const Ints least = min(a, shift_right(shown_ga, 20));
      const Ints seen = if_equal(least, splat(255), splat(16384), shift_left(least, 6));
      const Ints owed = if_equal(a, splat(255), splat(0), splat(16384));
      rb = mul_high16(shift_left16(rb, 2), join16(seen, seen));
      ga = mul_high16(shift_left16(ga, 2), join16(seen, owed));
    }
    store(s.history[step & 7][0] + kAbove + lane, rb);
    store(s.history[step & 7][1] + kAbove + lane, ga);
  }
}

// One channel, in the low half of the first word.
void diffuse_greys(DiffusionState& s, int step, const std::uint32_t* pixels,
                   const std::int32_t* damping) {
  const Ints low = splat(low_half(s.low[0])), high = splat(low_half(s.high[0]));
  const Ints widest_gap = splat(s.widest_gap);
  const int end = s.end_lane, entries = s.entries, gap_shift = s.gap_shift;
  for (int lane = s.first_lane; lane < end; lane += kLanes) {
    const Ints plan = load(damping + lane),
               value = shift_left(bit_and(load(pixels + lane), splat(255)), 4);
    Ints error = arriving_error(s, step, 0, lane), unused = splat(0);
    if (s.keep_strokes) keep_strokes(s, step, lane, plan, error, unused);
    error = damped(error, plan);
    const Ints target = to_levels(clamp16(add16(value, error), splat(0), splat(4080)));
    const Ints index = level_word(s.grey_entries, target);
    store_bytes(s.indices + lane, index);

    const Ints entry = entry_word(s.entry_reaches, entries, index);
    const Ints off = sub16(clamp16(value, low, high), shift_left(bit_and(entry, splat(255)), 4));
    const Ints reach = max(shift_left(alpha_of(entry), 4), shift_right(dot16(off, off), gap_shift));
    store(s.history[step & 7][0] + kAbove + lane,
          limit16(add16(off, error), min(reach, widest_gap)));
  }
}

constexpr DitherKernels make_dither_kernels() {
  DitherKernels k{};
  k.plan_damping = plan_damping;
  k.shift_colors = shift_colors;
  k.transpose = transpose_words;
  k.add_errors = add_errors;
  k.drop_chroma = drop_chroma;
  k.diffuse_greys = diffuse_greys;
  k.record_errors = record_errors;
  return k;
}
