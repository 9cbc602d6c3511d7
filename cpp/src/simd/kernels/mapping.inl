inline Ints cache_slot(Ints pixels, Ints mask) {
  return bit_and(add(dot16(red_blue(pixels), splat(halves(kSlotRed, kSlotBlue))),
                     dot16(green_alpha(pixels), splat(halves(kSlotGreen, kSlotAlpha)))),
                 mask);
}

int probe_cache(const std::uint32_t* cache, int mask, const std::uint32_t* pixels, int count,
                std::uint8_t* indices, const Misses& misses) {
  // The misses are listed in a second loop: a store whose address waits on the cache would hold up
  // the loads after it.
  std::int32_t* const missed = misses.cells;  // free until locate()
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    const Ints slot = gather(cache, cache_slot(p, splat(mask)));
    const Ints index = bit_and(slot, splat(255));
    const unsigned bits = equal(slot, bit_or(shift_left(p, 8), index)) ^ kAllLanes;
    store_bytes(indices + i, index);
    missed[i / kLanes] = static_cast<std::int32_t>(bits);
    if (equal(p, splat(static_cast<std::int32_t>(pixels[i]))) != kAllLanes) continue;
    for (; i + kLanes < count && equal(load(pixels + i + kLanes), p) == kAllLanes; i += kLanes) {
      store_bytes(indices + i + kLanes, index);  // a flat area
      missed[i / kLanes + 1] = static_cast<std::int32_t>(bits);
    }
  }
  std::int32_t* const positions = misses.positions;
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const unsigned bits = static_cast<unsigned>(missed[i / kLanes]) & live_lanes(count - i);
    compress(positions + found, lane_numbers(i), bits);
    found += count_bits(bits);
  }
  store(positions + found, splat(0));
  for (int i = 0; i < found; i += kLanes)
    store(misses.colors + i, gather(pixels, load(positions + i)));
  return found;
}

inline Ints cell_part(Ints pair, std::int32_t origin, int shift, std::int32_t stride) {
  return dot16(shift_signed16(add16(pair, splat(origin)), shift), splat(stride));
}

void locate(const Transform& transform, const CellGrid& cells, int mask, const Misses& misses,
            int count) {
  const Transform t = transform;  // copies cannot alias the output
  const CellGrid grid = cells;
  const Misses m = misses;
  for (int i = 0; i < count; i += kLanes) {
    const Ints pixels = load(m.colors + i);
    Ints xy, zw;
    to_point(t, pixels, xy, zw);
    const Scaled p = scaled(xy, zw);
    store(m.xy + i, p.xy);
    store(m.zw + i, p.zw);
    store(m.cells + i, add(cell_part(xy, grid.origin_xy, grid.shift, grid.stride_xy),
                           cell_part(zw, grid.origin_zw, grid.shift, grid.stride_zw)));
    store(m.slots + i, cache_slot(pixels, splat(mask)));
  }
}

inline std::int32_t least_key(const Scaled& p, const EntryBlock* block, const EntryBlock* end) {
  Ints least = splat(INT32_MAX);
  do {
    for (int i = 0; i < kBlock; i += kLanes) least = min(least, key_of(p, *block, i));
  } while (++block != end);
  return least_lane(least);
}

int search_lists(const Misses& misses, int first, int count, const std::uint32_t* lists,
                 const EntryBlock* blocks, std::uint32_t* cache, std::uint8_t* indices) {
  const Misses m = misses;
  // Fetched ahead, so that the branches on a list's length need not wait for memory.
  constexpr int kAhead = 256;
  std::uint32_t fetched[kAhead];
  int ready = first;
  const int last = count - first < kAhead ? count : first + kAhead;
  while (ready < last && (fetched[ready - first] = lists[m.cells[ready]]) != 0) ++ready;
  for (int i = first; i < ready; ++i) {
    const std::uint32_t list = fetched[i - first];
    const EntryBlock* block = blocks + (list >> kListLengthBits);
    const EntryBlock* end = block + (list & ((1U << kListLengthBits) - 1));
    const auto index =
        static_cast<std::uint8_t>(least_key({splat(m.xy[i]), splat(m.zw[i])}, block, end));
    cache[m.slots[i]] = m.colors[i] << 8 | index;
    indices[m.positions[i]] = index;
  }
  return ready;
}

// Let b be the entry nearest to the box's centre m. Another entry c can match it somewhere in the
// box only if |m - c|^2 - |m - b|^2 <= 2 sum(half[k] |c[k] - b[k]|).
int select_entries(const EntryBlock* all, int blocks, const int centre[4], const int half[4],
                   EntryBlock* out) {
  const Scaled m = scaled(splat(halves(centre[0], centre[1])), splat(halves(centre[2], centre[3])));
  const std::int32_t best_key = least_key(m, all, all + blocks);
  const int best = best_key & 255;
  const Ints best_xy = splat(all[best / kBlock].xy[best % kBlock]);
  const Ints best_zw = splat(all[best / kBlock].zw[best % kBlock]);
  const Ints half_xy = splat(halves(half[0], half[1])), half_zw = splat(halves(half[2], half[3]));

  std::int32_t xy[256 + kPad], zw[256 + kPad], bias[256 + kPad];
  int found = 0;
  for (const EntryBlock* block = all; block != all + blocks; ++block) {
    for (int i = 0; i < kBlock; i += kLanes) {
      const Ints entry_xy = load(block->xy + i), entry_zw = load(block->zw + i);
      const Ints entry_bias = load(block->bias + i);
      const Ints excess =
          sub(shift_signed(key_of(m, entry_xy, entry_zw, entry_bias), 8), splat(best_key >> 8));
      const Ints reach = add(dot16(abs16(sub16(entry_xy, best_xy)), half_xy),
                             dot16(abs16(sub16(entry_zw, best_zw)), half_zw));
      const unsigned bits = ~less(shift_right(reach, 3), excess) & kAllLanes;
      compress(xy + found, entry_xy, bits);
      compress(zw + found, entry_zw, bits);
      compress(bias + found, entry_bias, bits);
      found += count_bits(bits);
    }
  }
  for (int i = 0; i < kBlock; i += kLanes) {
    store(xy + found + i, splat(kNoEntry.xy));
    store(zw + found + i, splat(kNoEntry.zw));
    store(bias + found + i, splat(kNoEntry.bias));
  }
  for (int i = 0; i < found; i += kBlock, ++out) {
    std::memcpy(out->xy, xy + i, sizeof out->xy);
    std::memcpy(out->zw, zw + i, sizeof out->zw);
    std::memcpy(out->bias, bias + i, sizeof out->bias);
  }
  return (found + kBlock - 1) / kBlock;
}

void nearest_keys(PointSpan points, int count, const Entry* entries, int entry_count,
                  std::int32_t* keys) {
  for (int i = 0; i < count; i += 2 * kLanes) {
    const int next = i + kLanes < count ? i + kLanes : i;
    const KeyPair least = least_keys(points, i, next, entries, entry_count);
    store(keys + i, least.first);
    store(keys + next, least.second);
  }
}

constexpr MappingKernels make_mapping_kernels() {
  MappingKernels k{};
  k.probe_cache = probe_cache;
  k.locate = locate;
  k.search_lists = search_lists;
  k.select_entries = select_entries;
  k.nearest_keys = nearest_keys;
  return k;
}
