void plan_damping(const std::uint32_t* pixels, const std::int32_t* roughness, int count,
                  const Damping& damping, const ExactLookup& palette, std::int32_t* out) {
  const ExactLookup table = palette;
  const Ints base = splat(halves(damping.loss_base, damping.cap_base));
  const Ints slope = splat(halves(damping.loss_slope, damping.cap_slope));
  const Ints knee = splat(damping.knee), most = splat(damping.most),
             drop_all = splat(kDropAllError);
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i), raw = load(roughness + i);
    const Ints rough = min(min(raw, add(knee, shift_right(raw, 3))), most);
    const Ints hash = add(dot16(red_blue(p), splat(table.red_blue)),
                          dot16(green_alpha(p), splat(table.green_alpha)));
    const Ints slot = bit_and(shift_right(hash, kExactShift), splat(table.mask));
    const Ints planned = min16(add16(base, mul16(join16(rough, rough), slope)), drop_all);
    store(out + i, if_equal(gather(table.colors, slot), p, drop_all, planned));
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
    const Ints error_rb = damped(arriving_error(s, step, 0, lane), plan);
    const Ints error_ga = damped(arriving_error(s, step, 1, lane), plan);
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

void record_errors(DiffusionState& s, int step) {
  const Ints bound = splat16(s.error_bound);
  for (int lane = s.first_lane; lane < s.end_lane; lane += kLanes) {
    const Ints index = load_bytes(s.indices + lane);
    Ints shown_rb, shown_ga;
    if (s.to_linear == nullptr) {
      const Ints shown = gather(s.entry_colors, index);
      shown_rb = shift_left16(red_blue(shown), 4);
      shown_ga = shift_left16(green_alpha(shown), 4);
    } else {
      shown_rb = gather(s.entry_values[0], index);
      shown_ga = gather(s.entry_values[1], index);
    }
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
