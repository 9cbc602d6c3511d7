constexpr unsigned kAllLanes = (1U << kLanes) - 1;
constexpr std::int32_t kLaneNumbers[kPad] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

inline Ints lane_numbers(int first) { return add(load(kLaneNumbers), splat(first)); }
// The lanes that hold data when `left` elements remain.
inline unsigned live_lanes(int left) { return left >= kLanes ? kAllLanes : (1U << left) - 1; }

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
inline KeyPair least_keys(PointSpan points, int i, int next, const Entry* entries, int count) {
  const Scaled a = load_scaled(points, i), b = load_scaled(points, next);
  KeyPair least = {splat(INT32_MAX), splat(INT32_MAX)};
  for (int e = 0; e < count; ++e) {
    least.first = min(least.first, key_of(a, entries[e]));
    least.second = min(least.second, key_of(b, entries[e]));
  }
  return least;
}
