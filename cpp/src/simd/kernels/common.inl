constexpr unsigned kAllLanes = (1U << kLanes) - 1;
constexpr std::int32_t kLaneNumbers[kPad] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

inline Ints lane_numbers(int first) { return add(load(kLaneNumbers), splat(first)); }
// The lanes that hold data when `left` elements remain.
inline unsigned live_lanes(int left) { return left >= kLanes ? kAllLanes : (1U << left) - 1; }

inline std::int64_t lane_sum(Ints a) {
  std::int32_t lanes[kLanes];
  store(lanes, a);
  std::int64_t sum = 0;
  for (const std::int32_t lane : lanes) sum += lane;
  return sum;
}

inline Ints splat16(int value) { return splat(halves(value, value)); }
inline Ints join16(Ints low, Ints high) {
  return bit_or(bit_and(low, splat(0xFFFF)), shift_left(high, 16));
}
inline Ints abs16(Ints a) { return max16(a, sub16(splat(0), a)); }
inline Ints clamp16(Ints a, Ints low, Ints high) { return min16(max16(a, low), high); }
inline Ints limit16(Ints a, Ints bound) { return clamp16(a, sub16(splat(0), bound), bound); }

inline Ints red_blue(Ints pixels) { return bit_and(pixels, splat16(255)); }
inline Ints green_alpha(Ints pixels) { return red_blue(shift_right(pixels, 8)); }
inline Ints alpha_of(Ints pixels) { return shift_right(pixels, 24); }

// The chroma beyond that of a grey.
inline Ints tint_of(Ints pixels) {
  const Ints rb = red_blue(pixels), g = bit_and(shift_right(pixels, 8), splat(255));
  const Ints b = shift_right(rb, 16);
  const Ints chroma = sub16(max16(max16(rb, g), b), min16(min16(rb, g), b));  // in the low half
  return max(sub(bit_and(chroma, splat(255)), splat(kGreyChroma)), splat(0));
}
inline Ints luma_of(Ints rb, Ints ga) {
  return shift_signed(add(add(dot16(rb, splat(halves(77, 29))), dot16(ga, splat(150))), splat(128)),
                      8);
}

// From a table with a word for each of `entries`, and room for kShortTable.
inline Ints entry_word(const void* words, int entries, Ints index) {
  return entries <= kShortTable ? look_up(words, index) : gather(words, index);
}

inline Ints level_word(const LevelTable& table, Ints level) {
  if (table.runs > LevelTable::kFewRuns) return gather(table.words, level);
  Ints word = splat(table.words[0]);
  for (int run = 1; run < table.runs; ++run) {
    word = if_less(level, splat(table.starts[run]), word, splat(table.words[table.starts[run]]));
  }
  return word;
}

// Points as Entry wants them.
struct Scaled {
  Ints xy, zw;
};
inline Scaled scaled(Ints xy, Ints zw) { return {shift_left16(xy, 5), shift_left16(zw, 5)}; }
inline Scaled load_scaled(PointSpan points, int i) {
  return scaled(load(points.xy + i), load(points.zw + i));
}
inline Ints key_of(const Scaled& p, Ints xy, Ints zw, Ints bias) {
  return add(add(dot16(p.xy, xy), bias), dot16(p.zw, zw));
}
inline Ints key_of(const Scaled& p, const Entry& entry) {
  return key_of(p, splat(entry.xy), splat(entry.zw), splat(entry.bias));
}
inline Ints key_of(const Scaled& p, const EntryBlock& block, int i) {
  return key_of(p, load(block.xy + i), load(block.zw + i), load(block.bias + i));
}

// Two vectors of points share each entry's loads.
struct KeyPair {
  Ints first, second;
};
inline KeyPair least_keys(const Scaled& a, const Scaled& b, const Entry* entries, int count) {
  KeyPair least = {splat(INT32_MAX), splat(INT32_MAX)};
  for (int e = 0; e < count; ++e) {
    least.first = min(least.first, key_of(a, entries[e]));
    least.second = min(least.second, key_of(b, entries[e]));
  }
  return least;
}
inline KeyPair least_keys(PointSpan points, int i, int next, const Entry* entries, int count) {
  return least_keys(load_scaled(points, i), load_scaled(points, next), entries, count);
}

inline Ints centred_tone(const Transform& t, Ints levels) {
  const Ints gain = add16(splat16(kFullGain - 255 * t.bend), mul16(levels, splat16(t.bend)));
  return sub16(mul_high16(shift_left16(levels, 7), gain), splat16(kMidTone));
}

// The coordinate is in the high half.
inline Ints project(const Transform& t, int axis, Ints rb, Ints g) {
  const Ints sum = add(dot16(rb, splat(t.red_blue[axis])), dot16(g, splat(t.green[axis])));
  return add(sum, splat(1 << 15));
}

inline void to_point(const Transform& t, Ints pixels, Ints& xy, Ints& zw) {
  Ints rb = centred_tone(t, red_blue(pixels)), g = centred_tone(t, green_alpha(pixels));
  Ints w = splat(0);
  if (t.translucent) {
    const Ints missing = sub(splat(255), alpha_of(pixels));
    const Ints fraction = add(shift_left(missing, 6), shift_right(missing, 2));  // in 16384ths
    const Ints both = join16(fraction, fraction);
    rb = sub16(rb, mul_high16(shift_left16(rb, 2), both));
    g = sub16(g, mul_high16(shift_left16(g, 2), both));
    w = shift_right(dot16(missing, splat(t.alpha_scale)), 8);
  }
  xy = bit_or(shift_right(project(t, 0, rb, g), 16),
              bit_and(project(t, 1, rb, g), splat(halves(0, -1))));
  zw = bit_or(shift_right(project(t, 2, rb, g), 16), shift_left(w, 16));
}
