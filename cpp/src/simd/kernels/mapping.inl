inline Ints cache_slot(Ints pixels, Ints mask) {
  return bit_and(add(dot16(red_blue(pixels), splat(halves(kSlotRed, kSlotBlue))),
                     dot16(green_alpha(pixels), splat(halves(kSlotGreen, kSlotAlpha)))),
                 mask);
}

int probe_cache(const std::uint32_t* cache, int mask, const std::uint32_t* pixels, int count,
                std::uint8_t* indices, std::uint32_t* missed, std::int32_t* positions) {
  // The misses are listed in a second loop: a store whose address waits on the cache would hold up
  // the loads after it.
  unsigned lanes_missed[kMostProbed / kLanes];
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    const Ints slot = gather(cache, cache_slot(p, splat(mask)));
    const Ints index = bit_and(slot, splat(255));
    const unsigned bits = equal(slot, bit_or(shift_left(p, 8), index)) ^ kAllLanes;
    store_bytes(indices + i, index);
    lanes_missed[i / kLanes] = bits;
    if (equal(p, splat(static_cast<std::int32_t>(pixels[i]))) != kAllLanes) continue;
    for (; i + kLanes < count && equal(load(pixels + i + kLanes), p) == kAllLanes; i += kLanes) {
      store_bytes(indices + i + kLanes, index);  // a flat area
      lanes_missed[i / kLanes + 1] = bits;
    }
  }
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const unsigned bits = lanes_missed[i / kLanes] & live_lanes(count - i);
    compress(positions + found, lane_numbers(i), bits);
    compress(missed + found, load(pixels + i), bits);
    found += count_bits(bits);
  }
  return found;
}

void settle_misses(std::uint32_t* cache, int mask, const std::uint32_t* missed,
                   const std::int32_t* positions, const std::uint8_t* found, int count,
                   std::uint8_t* indices) {
  std::uint32_t slots[kMostProbed], words[kMostProbed];
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(missed + i);
    store(slots + i, cache_slot(p, splat(mask)));
    store(words + i, bit_or(shift_left(p, 8), load_bytes(found + i)));
  }
  for (int i = 0; i < count; ++i) {
    const std::uint32_t word = words[i];
    cache[slots[i]] = word;
    indices[positions[i]] = static_cast<std::uint8_t>(word);
  }
}

inline Scaled scaled_point(const Transform& t, Ints pixels) {
  Ints xy, zw;
  to_point(t, pixels, xy, zw);
  return scaled(xy, zw);
}

// Two vectors of pixels share each entry's loads.
void search_palette(const Transform& transform, const EntryList& palette,
                    const std::uint32_t* pixels, int count, std::uint8_t* indices) {
  const Transform t = transform;  // copies cannot alias the output
  const EntryList list = palette;
  for (int i = 0; i < count; i += 2 * kLanes) {
    const int next = i + kLanes < count ? i + kLanes : i;
    const Ints p = load(pixels + i), q = load(pixels + next);
    const Scaled a = scaled_point(t, p), b = scaled_point(t, q);
    KeyPair least = least_keys(a, b, list.entries, list.opaque);
    if (list.all > list.opaque) {
      const KeyPair rest = least_keys(a, b, list.entries + list.opaque, list.all - list.opaque);
      least = {if_equal(alpha_of(p), splat(255), least.first, min(least.first, rest.first)),
               if_equal(alpha_of(q), splat(255), least.second, min(least.second, rest.second))};
    }
    store_bytes(indices + i, bit_and(least.first, splat(255)));
    store_bytes(indices + next, bit_and(least.second, splat(255)));
  }
}

inline Ints cell_part(Ints pair, std::int32_t origin, int shift, std::int32_t stride) {
  return dot16(shift_signed16(add16(pair, splat(origin)), shift), splat(stride));
}

int locate(const Transform* transform, const CellGrid& cells, const std::int32_t* words,
           const std::uint32_t* pixels, int count, const Located& located, std::int32_t* unlisted) {
  const Transform t = transform != nullptr ? *transform : Transform{};
  const CellGrid grid = cells;
  const Located out = located;
  for (int i = 0; i < count; i += kLanes) {
    Ints xy = load(out.xy + i), zw = load(out.zw + i);
    if (transform != nullptr) to_point(t, load(pixels + i), xy, zw);
    const Scaled p = scaled(xy, zw);
    store(out.xy + i, p.xy);
    store(out.zw + i, p.zw);
    store(out.cells + i, add(cell_part(xy, grid.origin_xy, grid.shift, grid.stride_xy),
                             cell_part(zw, grid.origin_zw, grid.shift, grid.stride_zw)));
    xy = shift_signed16(add16(xy, splat(grid.origin_xy)), grid.shift - 1);
    zw = shift_signed16(add16(zw, splat(grid.origin_zw)), grid.shift - 1);
    store(out.parts + i, add(dot16(bit_and(xy, splat16(1)), splat(halves(1, 2))),
                             dot16(bit_and(zw, splat16(1)), splat(halves(4, 8)))));
  }
  unsigned divided = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints word = gather(words, load(out.cells + i));
    store(out.lists + i, word);
    divided |= less(word, splat(0));
  }
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    Ints list = load(out.lists + i);
    if (divided != 0) {
      list = gather(words,
                    if_less(list, splat(0), sub(load(out.parts + i), list), load(out.cells + i)));
      store(out.lists + i, list);
    }
    const unsigned bits = equal(list, splat(0)) & live_lanes(count - i);
    if (bits == 0) continue;
    compress(unlisted + found, lane_numbers(i), bits);
    found += count_bits(bits);
  }
  return found;
}

inline Ints block_keys(const Scaled& p, const EntryBlock& block) {
  Ints least = key_of(p, block, 0);
  for (int i = kLanes; i < kBlock; i += kLanes) least = min(least, key_of(p, block, i));
  return least;
}

inline std::int32_t least_key(const Scaled& p, const EntryBlock* block, const EntryBlock* end) {
  Ints least = splat(INT32_MAX);
  for (; block != end; ++block) least = min(least, block_keys(p, *block));
  return least_lane(least);
}

// The keys of a vector of points, each in its own block, whose place is given in bytes. The
// recursion unrolls the loop, which keeps the keys in registers.
template <int kLane = 0>
inline void own_block_keys(const std::int32_t* xy, const std::int32_t* zw,
                           const std::uint32_t* places, const EntryBlock* blocks,
                           Ints (&keys)[kLanes]) {
  if constexpr (kLane < kLanes) {
    const auto* block =
        reinterpret_cast<const EntryBlock*>(reinterpret_cast<const char*>(blocks) + places[kLane]);
    keys[kLane] = block_keys({splat(xy[kLane]), splat(zw[kLane])}, *block);
    own_block_keys<kLane + 1>(xy, zw, places, blocks, keys);
  }
}

// A branch on each list's length would be mispredicted. So every point searches its first block,
// and only then do the few with longer lists search them whole.
void search_lists(const Located& located, int count, const EntryBlock* blocks,
                  std::uint8_t* indices) {
  constexpr int kLength = (1 << kListLengthBits) - 1;
  const Located at = located;
  std::uint32_t places[kMostSearched];
  std::int32_t longer[kMostSearched + kPad];
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints list = load(at.lists + i);
    store(places + i, dot16(shift_right(list, kListLengthBits), splat(sizeof(EntryBlock))));
    const unsigned bits = less(splat(1), bit_and(list, splat(kLength))) & live_lanes(count - i);
    compress(longer + found, lane_numbers(i), bits);
    found += count_bits(bits);
  }
  for (int i = 0; i < count; i += kLanes) {
    Ints keys[kLanes];
    own_block_keys(at.xy + i, at.zw + i, places + i, blocks, keys);
    store_bytes(indices + i, bit_and(least_lanes(keys), splat(255)));
  }
  for (int j = 0; j < found; ++j) {
    const int i = longer[j];
    const EntryBlock* first = blocks + (at.lists[i] >> kListLengthBits);
    indices[i] = static_cast<std::uint8_t>(
        least_key({splat(at.xy[i]), splat(at.zw[i])}, first, first + (at.lists[i] & kLength)));
  }
}

void guard_greys(const GreyRule& rule, const std::uint32_t* pixels, int count,
                 std::uint8_t* indices) {
  static constexpr std::int32_t kBit[kShortTable] = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const int entries = rule.entries;
  const Ints zero = splat(0), darkest = splat(rule.darkest), lightest = splat(rule.lightest);
  const Ints only_ink_levels = splat(rule.only_ink_levels);
  for (int i = 0; i < count; i += kLanes) {
    const Ints index = load_bytes(indices + i);
    const unsigned tinted =
        less(zero, entries <= kShortTable ? shift_right(look_up(rule.inks, index), 8)
                                          : bit_and(look_up(rule.tinted, shift_right(index, 4)),
                                                    look_up(kBit, bit_and(index, splat(15)))));
    const Ints p = load(pixels + i), unfit = bit_or(tint_of(p), sub(splat(255), alpha_of(p)));
    if ((equal(unfit, zero) & tinted) == 0) continue;
    const Ints ink = entry_word(rule.inks, entries, index);
    const Ints luma = luma_of(red_blue(p), green_alpha(p)),
               neutral = level_word(rule.neutrals, luma);
    const Ints miss = abs16(sub16(shift_right(neutral, 8), luma));
    const Ints beyond = max(sub(darkest, luma), sub(luma, lightest));
    const Ints ink_miss = add(abs16(sub16(bit_and(ink, splat(255)), luma)), only_ink_levels);
    const Ints too_far =
        if_less(ink_miss, beyond, zero, if_equal(unfit, zero, shift_right(ink, 8), zero));
    store_bytes(indices + i, if_less(miss, too_far, bit_and(neutral, splat(255)), index));
  }
}

// Each lane counts in four bytes at once, and is emptied before one can overflow.
void count_few(const std::uint8_t* indices, int count, int entries, std::int64_t* counts) {
  constexpr int kBytes = 4 * kLanes, kSafeCount = 255 * kBytes;
  const Ints ones = splat(0x01010101);
  const int whole = count / kBytes * kBytes;
  for (int entry = 0; entry < entries; ++entry) {
    // Under 128, a byte reaches its top bit by this addition if it is greater than the entry.
    const Ints lift = splat(0x01010101 * (127 - entry));
    std::int64_t greater = 0;
    for (int first = 0; first < whole; first += kSafeCount) {
      const int end = whole - first > kSafeCount ? first + kSafeCount : whole;
      Ints sums = splat(0);
      for (int i = first; i < end; i += kBytes)
        sums = add(sums, bit_and(shift_right(add(load(indices + i), lift), 7), ones));
      greater += lane_sum(dot16(add16(red_blue(sums), green_alpha(sums)), splat16(1)));
    }
    counts[entry] -= greater;
    if (entry + 1 == entries) break;
    counts[entry + 1] += greater;
  }
  counts[0] += whole;
  for (int i = whole; i < count; ++i) ++counts[indices[i]];
}

// Let b be the entry nearest to the box's centre m. Another entry c can match it somewhere in the
// box only if |m - c|^2 - |m - b|^2 <= 2 sum(half[k] |c[k] - b[k]|).
int select_entries(const EntryBlock* all, const EntryBlock* candidates, int blocks,
                   const int centre[4], const int half[4], EntryBlock* out) {
  const Scaled m = scaled(splat(halves(centre[0], centre[1])), splat(halves(centre[2], centre[3])));
  const std::int32_t best_key = least_key(m, candidates, candidates + blocks);
  const int best = best_key & 255;
  const Ints best_xy = splat(all[best / kBlock].xy[best % kBlock]);
  const Ints best_zw = splat(all[best / kBlock].zw[best % kBlock]);
  const Ints half_xy = splat(halves(half[0], half[1])), half_zw = splat(halves(half[2], half[3]));

  std::int32_t xy[256 + kPad], zw[256 + kPad], bias[256 + kPad];
  int found = 0;
  for (const EntryBlock* block = candidates; block != candidates + blocks; ++block) {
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
  k.find_exact = find_exact;
  k.lanes = kLanes;
  k.settle_misses = settle_misses;
  k.search_palette = search_palette;
  k.guard_greys = guard_greys;
  k.count_few = count_few;
  k.locate = locate;
  k.search_lists = search_lists;
  k.select_entries = select_entries;
  k.nearest_keys = nearest_keys;
  return k;
}
