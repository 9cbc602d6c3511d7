// The operations that neither SSE2 nor NEON has an instruction for.

inline int count_bits(unsigned bits) {
  return static_cast<int>(0x4332322132212110U >> (4 * bits) & 7U);
}

inline Ints gather(const void* words, Ints index) {
  const auto* table = static_cast<const std::int32_t*>(words);
  std::int32_t at[kLanes];
  store(at, index);
  const std::int32_t values[kLanes] = {table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
  return load(values);
}

inline Ints look_up(const void* words, Ints index) { return gather(words, index); }

inline Ints least_lanes(Ints (&v)[kLanes]) {
  transpose(v);
  return min(min(v[0], v[1]), min(v[2], v[3]));
}

inline void compress(void* p, Ints a, unsigned bits) {
  std::int32_t lanes[kLanes];
  store(lanes, a);
  auto* out = static_cast<std::int32_t*>(p);
  for (int lane = 0; lane < kLanes; ++lane) {
    *out = lanes[lane];
    out += (bits >> lane) & 1U;
  }
}
