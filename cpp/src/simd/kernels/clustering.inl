template <int kAxes>
Moments moments_of(PointSpan points, int count) {
  constexpr int kSafeCount = 2000 * kLanes;  // a product is under 2^20, so no lane overflows
  Moments total{};
  total.count = count;
  for (int first = 0; first < count; first += kSafeCount) {
    const int end = count - first > kSafeCount ? first + kSafeCount : count;
    Ints sum[kAxes], product[kAxes][kAxes];
    for (int a = 0; a < kAxes; ++a) {
      sum[a] = splat(0);
      for (int b = a; b < kAxes; ++b) product[a][b] = splat(0);
    }
    for (int i = first; i < end; i += kLanes) {
      const Ints low = shift_right(lane_numbers(i - end), 16);  // 0xFFFF before the end, then 0
      const Ints xy = load(points.xy + i), zw = load(points.zw + i);
      const Ints p[4] = {bit_and(xy, low), bit_and(shift_right(xy, 16), low), bit_and(zw, low),
                         bit_and(shift_right(zw, 16), low)};
      for (int a = 0; a < kAxes; ++a) {
        sum[a] = add(sum[a], dot16(p[a], splat(1)));
        for (int b = a; b < kAxes; ++b) product[a][b] = add(product[a][b], dot16(p[a], p[b]));
      }
    }
    for (int a = 0; a < kAxes; ++a) {
      total.sum[a] += lane_sum(sum[a]);
      for (int b = a; b < kAxes; ++b) total.product[a][b] += lane_sum(product[a][b]);
    }
  }
  return total;
}

Moments moments(PointSpan points, int count, bool translucent) {
  return translucent ? moments_of<4>(points, count) : moments_of<3>(points, count);
}

int partition(std::int32_t* xy, std::int32_t* zw, int count, const int axis[4], int threshold,
              std::int32_t* spare) {
  const Ints axis_xy = splat(halves(axis[0], axis[1])), axis_zw = splat(halves(axis[2], axis[3]));
  const Ints next_xy = load(xy + count), next_zw = load(zw + count);
  std::int32_t *const far_xy = spare, *const far_zw = spare + count + kPad;
  int front = 0, back = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints a = load(xy + i), b = load(zw + i);
    const unsigned live = live_lanes(count - i);
    const unsigned below = less(add(dot16(a, axis_xy), dot16(b, axis_zw)), splat(threshold)) & live;
    compress(xy + front, a, below);
    compress(zw + front, b, below);
    compress(far_xy + back, a, below ^ live);
    compress(far_zw + back, b, below ^ live);
    front += count_bits(below);
    back += count_bits(below ^ live);
  }
  for (int i = 0; i < back; i += kLanes) {
    store(xy + front + i, load(far_xy + i));
    store(zw + front + i, load(far_zw + i));
  }
  store(xy + count, next_xy);
  store(zw + count, next_zw);
  return front;
}

// An insertion sort in every lane at once. It starts near the points' own place in the list of
// entries, since those tend to be nearest and most of the others can then be passed over.
template <int kRanks>
void rank_entries(PointSpan points, int count, const Entry* entries, int entry_count,
                  std::int32_t* keys, int stride) {
  for (int i = 0; i < count; i += kLanes) {
    const Scaled p = load_scaled(points, i);
    Ints ranked[kRanks];
    for (Ints& key : ranked) key = splat(INT32_MAX);
    int e = i > kRanks ? i - kRanks : 0;
    for (int left = entry_count; left > 0; --left, e = e + 1 < entry_count ? e + 1 : 0) {
      const Ints key = key_of(p, entries[e]);
      if (kRanks > 4 && less(key, ranked[kRanks - 1]) == 0) continue;
      for (int r = kRanks - 1; r > 0; --r) ranked[r] = min(ranked[r], max(ranked[r - 1], key));
      ranked[0] = min(ranked[0], key);
    }
    for (int r = 0; r < kRanks; ++r) store(keys + r * stride + i, ranked[r]);
  }
}

void rank_entries(PointSpan points, int count, const Entry* entries, int entry_count, int ranks,
                  std::int32_t* keys, int stride) {
  if (ranks <= 2) return rank_entries<2>(points, count, entries, entry_count, keys, stride);
  if (ranks <= 4) return rank_entries<4>(points, count, entries, entry_count, keys, stride);
  if (ranks <= 8) return rank_entries<8>(points, count, entries, entry_count, keys, stride);
  if (ranks <= 12) return rank_entries<12>(points, count, entries, entry_count, keys, stride);
  rank_entries<kNeighbours>(points, count, entries, entry_count, keys, stride);
}

inline int list_moves(Ints keys, const std::int32_t* labels, int i, int end, std::int32_t* moves) {
  const Ints index = bit_and(keys, splat(255));
  const unsigned bits = ~equal(index, load(labels + i)) & live_lanes(end - i);
  compress(moves, bit_or(shift_left(lane_numbers(i), 8), index), bits);
  return count_bits(bits);
}

int find_moves(PointSpan points, const std::int32_t* labels, int first, int count,
               const Entry* entries, int entry_count, std::int32_t* moves) {
  const int end = first + count;
  int found = 0;
  for (int i = first; i < end; i += 2 * kLanes) {
    const int next = i + kLanes < end ? i + kLanes : i;
    const KeyPair least = least_keys(points, i, next, entries, entry_count);
    found += list_moves(least.first, labels, i, end, moves + found);
    if (next != i) found += list_moves(least.second, labels, next, end, moves + found);
  }
  return found;
}

constexpr ClusteringKernels make_clustering_kernels() {
  ClusteringKernels k{};
  k.moments = moments;
  k.partition = partition;
  k.rank_entries = rank_entries;
  k.find_moves = find_moves;
  return k;
}
