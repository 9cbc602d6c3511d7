constexpr int kWhole = low_half(kDropAllError);  // shares and strengths are in 16384ths

// Each half of `pair`, of at most 8191, times a share.
inline Ints share_of(Ints pair, Ints share) {
  return mul_high16(shift_left16(pair, 2), join16(share, share));
}

// How much of its dither a pixel keeps, if it would be off by `error`, at least 1, without any.
inline Ints strength_of(Ints plan, Ints error) {
  const Ints capped =
      truncated(div(to_floats(shift_left(shift_right(plan, 16), 14)), to_floats(error)));
  return sub(splat(kWhole), min(bit_and(plan, splat(0xFFFF)), capped));
}

// A colour as dithers mix it.
struct Values {
  Ints rb, ga;
};
inline Values minus(const Values& a, const Values& b) {
  return {sub16(a.rb, b.rb), sub16(a.ga, b.ga)};
}
inline Ints dot(const Values& a, const Values& b) {
  return add(dot16(a.rb, b.rb), dot16(a.ga, b.ga));
}

// See kLumaStress.
inline Values stressed(const Values& v) {
  const Ints sum = add(dot16(v.rb, splat(halves(77 * kLumaStress, 29 * kLumaStress))),
                       dot16(v.ga, splat(150 * kLumaStress)));
  const Ints luma = shift_right(sum, 12);
  constexpr int kOwn = (16 - kLumaStress) * kWhole / 16;
  return {
      add16(mul_high16(shift_left16(v.rb, 2), splat16(kOwn)), bit_or(luma, shift_left(luma, 16))),
      add16(mul_high16(shift_left16(v.ga, 2), splat(halves(kOwn, kWhole))), luma)};
}

// Without kWide, alpha and linear light play no part, and a colour's values follow from its bytes.
template <bool kWide>
inline Values pixel_values(const PartnerTable& table, Ints p) {
  Values v = {shift_left16(red_blue(p), 4), shift_left(bit_and(shift_right(p, 8), splat(255)), 4)};
  if (!kWide) return stressed(v);
  if (table.to_linear != nullptr)
    v = {look_up_both(table.to_linear, red_blue(p)), look_up_low(table.to_linear, green_alpha(p))};
  // Spare lanes have any alpha, for which an opaque palette has no directions.
  const Ints a = table.translucent ? alpha_of(p) : splat(255);
  const Ints opacity = shift_right(add(dot16(a, splat(257)), splat(1)), 2);
  return stressed({share_of(v.rb, opacity), join16(share_of(v.ga, opacity), shift_left(a, 4))});
}

template <bool kWide>
inline Values entry_values(const PartnerTable& table, Ints color, Ints index) {
  if (!kWide) return pixel_values<false>(table, color);
  return stressed({entry_word(table.values[0], table.entries, index),
                   entry_word(table.values[1], table.entries, index)});
}

// A channel counts if it has two fifths of the largest, which halves the angles about evenly. The
// result is 0 for no direction, and so lacks the 1 in each digit.
inline Ints direction_of(const Values& v) {
  const Values size = {abs16(v.rb), abs16(v.ga)};
  const Ints pairs = max16(size.rb, size.ga);
  const Ints bar =
      shift_left16(max16(pairs, bit_or(shift_left(pairs, 16), shift_right(pairs, 16))), 1);
  const Ints counts_rb = shift_signed16(sub16(bar, mul16(size.rb, splat16(5))), 15);
  const Ints counts_ga = shift_signed16(sub16(bar, mul16(size.ga, splat16(5))), 15);
  return dot({bit_and(limit16(v.rb, splat16(1)), counts_rb),
              bit_and(limit16(v.ga, splat16(1)), counts_ga)},
             {splat(halves(1, 9)), splat(halves(3, 27))});
}

// The share of `step` that makes up most of `missing`, or none if that step would do harm.
inline Ints share_for(const PartnerTable& table, const Values& missing, const Values& step,
                      Ints close) {
  const Ints gain = max(dot(missing, step), splat(0)), distance = max(dot(step, step), splat(1));
  const Ints length = dot(missing, missing), none = splat(0);
  const Floats fraction = div(to_floats(gain), to_floats(distance));
  Ints share = truncated(
      from_bits(min(bits_of(mul(fraction, splat_float(kWhole))), bits_of(splat_float(kWhole)))));
  // An entry far to the side, at a cosine under 1/4, would add more noise than it removes error.
  share = if_less(shift_right(length, 4), truncated(mul(fraction, to_floats(gain))), share, none);
  // A small share of a distant entry would show as specks.
  const Ints furthest =
      min(max(shift_right(length, table.gap_shift), splat(table.furthest)), splat(INT16_MAX));
  share = if_less(dot16(furthest, furthest), distance, none, share);
  return if_less(close, distance, if_less(share, splat(kWhole / 8), none, share), share);
}

// One vector of pixels on its way through mix_partners.
struct Mixing {
  int at;
  Values start, mixed, missing;
  Ints close, row, strength;
  Ints word[2];  // each partner's place in the table, and then its word there
  Ints share[2], lighter[2];
};

template <bool kWide>
inline void begin_mixing(const PartnerTable& table, const OrderedRun& run, Mixing& m) {
  const int directions = table.translucent ? kAllDirections : kColorDirections;
  const Ints plan = load(run.plans + m.at), nearest = load_bytes(run.indices + m.at);
  const Ints color = entry_word(table.colors, table.entries, nearest);
  const Ints radius = shift_left(alpha_of(color), kCloseShift);
  m.close = dot16(radius, radius);
  m.row = add(dot16(nearest, splat(directions)), splat(directions / 2));
  m.mixed = m.start = entry_values<kWide>(table, color, nearest);
  m.missing = minus(pixel_values<kWide>(table, load(run.pixels + m.at)), m.start);
  // Three eighths of the sum of the channels is close to their root mean square.
  const Ints error =
      shift_right(dot16(add16(abs16(m.missing.rb), abs16(m.missing.ga)), splat16(3)), 3);
  m.strength =
      if_equal(plan, splat(kExactPixel), splat(0), strength_of(plan, max(error, splat(1))));
  m.word[0] = add(m.row, direction_of(m.missing));
}

template <bool kWide, int kPart>
inline void take_partner(const PartnerTable& table, const OrderedRun& run, Mixing& m) {
  const Values other = entry_values<kWide>(table, m.word[kPart], alpha_of(m.word[kPart]));
  const Values step = minus(other, m.mixed);
  Ints share = share_for(table, m.missing, step, m.close);
  if (kWide) {  // opaque pixels stay opaque
    const Ints if_opaque = if_equal(shift_right(other.ga, 20), splat(255), share, splat(0));
    share = if_equal(alpha_of(load(run.pixels + m.at)), splat(255), if_opaque, share);
  }
  m.share[kPart] = share;
  m.lighter[kPart] = shift_signed(dot(minus(m.start, other), {splat(halves(3, 1)), splat(6)}), 31);
  if (kPart == 1) return;
  const Values moved = {share_of(step.rb, share), share_of(step.ga, share)};
  m.mixed = {add16(m.mixed.rb, moved.rb), add16(m.mixed.ga, moved.ga)};
  m.missing = minus(m.missing, moved);
  m.word[1] = add(m.row, direction_of(m.missing));
}

// A darker partner takes its ranks from the low end and a lighter one from the high end, so that
// patterns join up across a gradient.
inline void pick_partner(const OrderedRun& run, const Mixing& m) {
  const Ints rank = load(run.ranks + m.at % kTileSide), from_top = sub(splat(kTileRanks - 1), rank);
  const Ints first_share = shift_right(dot16(m.share[0], sub(splat(kWhole), m.share[1])), 14);
  const Ints first = mul_high16(first_share, m.strength);  // in ranks
  const Ints second = add(mul_high16(m.share[1], m.strength),
                          if_equal(m.lighter[0], m.lighter[1], first, splat(0)));
  Ints index = load_bytes(run.indices + m.at);
  index =
      if_less(if_equal(m.lighter[1], splat(0), rank, from_top), second, alpha_of(m.word[1]), index);
  index =
      if_less(if_equal(m.lighter[0], splat(0), rank, from_top), first, alpha_of(m.word[0]), index);
  store_bytes(run.indices + m.at, index);
}

// Two steps of the Frank-Wolfe method from the nearest entry. Each stage waits long on the one
// before, so it is done for a batch of vectors at a time.
template <bool kWide>
void mix_partners_with(const PartnerTable& table, const OrderedRun& given) {
  constexpr int kBatch = 16;
  const OrderedRun run = given;
  Mixing batch[kBatch];
  for (int i = 0; i < run.count;) {
    Mixing* end = batch;
    for (; i < run.count && end != batch + kBatch; i += kLanes) {
      end->at = i;
      end += equal(load(run.plans + i), splat(kExactPixel)) == kAllLanes ? 0 : 1;
    }
    for (Mixing* m = batch; m != end; ++m) begin_mixing<kWide>(table, run, *m);
    for (Mixing* m = batch; m != end; ++m) m->word[0] = gather(table.partners, m->word[0]);
    for (Mixing* m = batch; m != end; ++m) take_partner<kWide, 0>(table, run, *m);
    for (Mixing* m = batch; m != end; ++m) m->word[1] = gather(table.partners, m->word[1]);
    for (Mixing* m = batch; m != end; ++m) take_partner<kWide, 1>(table, run, *m);
    for (Mixing* m = batch; m != end; ++m) pick_partner(run, *m);
  }
}

void mix_partners(const PartnerTable& table, const OrderedRun& run) {
  static_assert(kWhole * kWhole >> 16 == kTileRanks);
  if (table.translucent || table.to_linear != nullptr) return mix_partners_with<true>(table, run);
  mix_partners_with<false>(table, run);
}

// Adding the same offset to all channels and rounding down picks each corner of the pixel's
// tetrahedron as often as interpolation would weigh it, so the mean colour is kept. The offset
// comes from low bits of the rank, which hardly bear on the choice of ink.
int choose_nodes(const OrderedRun& given, bool greys, bool colors, std::int32_t* nodes) {
  constexpr int kOffsetShift = 3;  // from 5 on, tones are off by a level or two
  const OrderedRun run = given;
  const Ints none = splat(kNoNode);
  int without = 0;
  for (int i = 0; i < run.count; i += kLanes) {
    const Ints p = load(run.pixels + i), rb = red_blue(p), ga = green_alpha(p);
    Ints node = none;
    if (colors) {
      const Ints low = bit_and(shift_right(load(run.ranks + i % kTileSide), kOffsetShift),
                               splat((1 << kNodeShift) - 1));
      const Ints offset = join16(low, low);
      const Ints steps_rb =
          shift_signed16(add16(add16(rb, shift_signed16(rb, 7)), offset), kNodeShift);
      const Ints steps_ga =
          shift_signed16(add16(add16(ga, shift_signed16(ga, 7)), offset), kNodeShift);
      node = dot({steps_rb, steps_ga}, {splat(halves(1, kNodeSide * kNodeSide)), splat(kNodeSide)});
    }
    if (greys)
      node = if_equal(tint_of(p), splat(0), add(luma_of(rb, ga), splat(kFirstGreyNode)), node);
    node = if_equal(load(run.plans + i), splat(kExactPixel), none,
                    if_equal(alpha_of(p), splat(255), node, none));
    store(nodes + i, if_less(lane_numbers(i), splat(run.count), node, none));
    without += count_bits(equal(node, none) & live_lanes(run.count - i));
  }
  return without;
}

int pick_inks(const Mixture* mixtures, const std::int32_t* nodes, int first,
              const OrderedRun& given) {
  static_assert(sizeof(Mixture) == 3 * sizeof(std::int32_t));
  const OrderedRun run = given;
  for (int i = first; i < run.count; i += kLanes) {
    const Ints node = load(nodes + i), at = add(node, add(node, node));
    if (equal(node, splat(kNoNode)) == kAllLanes) continue;
    const Ints last = gather(&mixtures->last_rank, at), error = shift_right(last, 16);
    if (equal(error, splat(0)) != 0) return i;
    const Ints entries = gather(&mixtures->entries, at), both = gather(&mixtures->first_ranks, at);
    const Ints strength = strength_of(load(run.plans + i), error),
               rank = load(run.ranks + i % kTileSide);
    const Ints starts[3] = {shift_signed(shift_left(both, 16), 16), shift_signed(both, 16),
                            shift_signed(shift_left(last, 16), 16)};
    Ints index = shift_right(entries, 24);
    for (int k = 2; k >= 0; --k) {
      const Ints from_end = bit_and(shift_signed(starts[k], 31), splat(kTileRanks));
      const Ints start = add(shift_signed(dot16(starts[k], strength), 14), from_end);
      index = if_less(rank, start, shift_right(entries, 8 * k), index);
    }
    store_bytes(run.indices + i, if_equal(node, splat(kNoNode), load_bytes(run.indices + i),
                                          bit_and(index, splat(255))));
  }
  return run.count;
}

constexpr OrderedKernels make_ordered_kernels() {
  OrderedKernels k{};
  k.mix_partners = mix_partners;
  k.choose_nodes = choose_nodes;
  k.pick_inks = pick_inks;
  return k;
}
