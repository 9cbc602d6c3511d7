// See compress/difference_search.hpp. Each lane follows one path.

struct PairLanes {
  Ints rb, ga;
};

inline PairLanes splat_pairs(Pairs a) { return {splat(a.rb), splat(a.ga)}; }
inline PairLanes pairs_of(Ints words) { return {red_blue(words), green_alpha(words)}; }
inline Ints word_of(PairLanes a) { return bit_or(red_blue(a.rb), shift_left(red_blue(a.ga), 8)); }
inline PairLanes add16(PairLanes a, PairLanes b) { return {add16(a.rb, b.rb), add16(a.ga, b.ga)}; }
inline PairLanes sub16(PairLanes a, PairLanes b) { return {sub16(a.rb, b.rb), sub16(a.ga, b.ga)}; }
inline PairLanes as_error(PairLanes a) {
  return {shift_left16(a.rb, kErrorShift), shift_left16(a.ga, kErrorShift)};
}
inline PairLanes share_of(PairLanes a, int share) {
  return {mul_high16(a.rb, splat16(share)), mul_high16(a.ga, splat16(share))};
}
inline Ints dot16(PairLanes a, Pairs b) {
  return add(dot16(a.rb, splat(b.rb)), dot16(a.ga, splat(b.ga)));
}

inline Ints stirred(Ints hash) {
  const Ints salted = add(hash, splat(kStirSalt));
  const Ints turned = bit_or(shift_left(salted, 11), shift_right(salted, 21));
  return add(mul16(salted, splat(kStirFactors)), dot16(turned, splat(kStirFactors)));
}

void extend_hashes(std::int32_t* hashes, const std::int32_t* differences, int count) {
  for (int i = 0; i < count; i += kLanes) {
    store(hashes + i,
          add(stirred(load(hashes + i)), dot16(pairs_of(load(differences + i)), kHashFactors)));
  }
}

// A key is a cost above the number of an offer. No path that is alive costs kLostPath.
constexpr int kOfferBits = 9, kOfferMask = (1 << kOfferBits) - 1, kOffers = kMostCorners + 1;
constexpr int kDearestError = 1 << 17, kLostPath = 1 << 19;
static_assert(kOffers * kMostPaths <= 1 << kOfferBits);

inline Ints error_cost(PairLanes error, const PixelDemand& demand, float weight) {
  Floats sum = splat_float(0);
  for (int i = 0; i < 3; ++i) {
    const Floats axis = to_floats(dot16(error, demand.axes[i]));
    sum = add(sum, mul(axis, axis));
  }
  const Floats cover = to_floats(dot16(error.ga, splat(demand.axes[3].ga)));
  const Floats cost = times(add(sum, mul(cover, cover)), weight * kBit / kAxisUnit / kAxisUnit);
  return truncated(from_bits(min(bits_of(cost), bits_of(splat_float(kDearestError)))));
}

inline Floats low_halves(Ints a) { return to_floats(shift_signed(shift_left(a, 16), 16)); }
inline Floats high_halves(Ints a) { return to_floats(shift_signed(a, 16)); }

// In the low half, rounded down after `bias` is added.
inline Ints whole_steps(Floats error, int step, float bias) {
  constexpr int kLift = 1024;  // so that truncating rounds down
  const Floats count = times(error, 1 / static_cast<float>(step << kErrorShift));
  return bit_and(sub(truncated(plus(count, kLift + bias)), splat(kLift)), splat(0xFFFF));
}

// The first corner of the lattice's cell that holds a difference, and the nearest step of alpha.
inline PairLanes cell_of(PairLanes wanted, const Lattice& lattice) {
  const Floats red = sub(low_halves(wanted.rb), low_halves(wanted.ga));
  const float share =
      static_cast<float>(lattice.green) / static_cast<float>(lattice.red + lattice.green);
  const Floats level = add(low_halves(wanted.ga), times(red, share));
  const Ints reds = whole_steps(red, lattice.red + lattice.green, 0),
             greys = whole_steps(level, lattice.grey, 0),
             blues = whole_steps(sub(high_halves(wanted.rb), level), lattice.blue, 0),
             covers = whole_steps(high_halves(wanted.ga), lattice.grey, 0.5F);
  const Ints grey = splat16(lattice.grey);
  return {add16(mul16(join16(greys, greys), grey),
                mul16(join16(reds, blues), splat(halves(lattice.red, lattice.blue)))),
          sub16(mul16(join16(greys, covers), grey), mul16(reds, splat(lattice.green)))};
}

using PathWords = std::int32_t[kMostPaths + kPad];
using OfferWords = std::int32_t[kOffers * kMostPaths + kPad];

struct OpenPaths {
  PathWords costs;  // of the errors, and of all tokens but the last; the first path's is 0
  PathWords pixels, differences, hashes;
  PathWords lengths, distances;  // of the last token
  PathWords error_rb, error_ga;
  int count;
};

// Offer number kMostPaths x i + p is path p's by corner i, or by going on as it is.
struct PathOffers {
  OfferWords keys, costs, pixels, hashes, distances;
  PathWords lengths, guesses, carried_rb, carried_ga;  // of the paths
};

inline void put_offer(int at, PairLanes pixel, Ints hash, Ints before, PairLanes aim,
                      const PixelDemand& demand, PathOffers& offers) {
  store(offers.costs + at, add(before, error_cost(sub16(as_error(pixel), aim), demand, 1)));
  store(offers.pixels + at, bit_or(pixel.rb, shift_left(pixel.ga, 8)));
  store(offers.hashes + at, hash);
}

// Returns its key. `handicap` is the path's promise taken off 0, or off kLostPath if it is barred.
inline Ints rank_offer(int at, Ints distance, Ints handicap, const WindowView& window,
                       PathOffers& offers) {
  const Ints bit = bit_and(shift_right(bits_of(to_floats(add(distance, distance))), 23), splat(15));
  const Ints rank = add(add(load(offers.costs + at), look_up(window.distance_bits, bit)), handicap);
  const Ints key = add(shift_left(rank, kOfferBits), lane_numbers(at));
  store(offers.keys + at, key);
  store(offers.distances + at, distance);
  return key;
}

// Returns the least key of a token that ends here.
inline Ints make_offers(const OpenPaths& paths, int first, const PixelDemand& demand, int place,
                        const Lattice& lattice, const Pairs* corners, const WindowView& window,
                        const Beam& beam, PathOffers& offers) {
  const PairLanes sum = add16(pairs_of(load(paths.pixels + first)), splat_pairs(demand.above));
  const PairLanes guess = {shift_signed16(sum.rb, 1), shift_signed16(sum.ga, 1)};
  const PairLanes carried =
      add16(share_of({load(paths.error_rb + first), load(paths.error_ga + first)}, kAlongShare),
            splat_pairs(demand.carried));
  const Ints length = load(paths.lengths + first), longer = add(length, splat(1)),
             distance = load(paths.distances + first);
  store(offers.lengths + first, longer);
  store(offers.guesses + first, word_of(guess));
  store(offers.carried_rb + first, carried.rb);
  store(offers.carried_ga + first, carried.ga);

  // |e + c|^2 + w |e|^2 = (1 + w) (|e + c / (1 + w)|^2 + w |c / (1 + w)|^2)
  const PairLanes lead =
      sub16(carried,
            share_of(carried, static_cast<int>(65536 * kOwnErrorWeight / (1 + kOwnErrorWeight))));
  const PairLanes aim = sub16(as_error(splat_pairs(demand.color)), lead);
  const Ints before = add(load(paths.costs + first), error_cost(lead, demand, kOwnErrorWeight));
  const Ints priced = min(longer, splat(kShortTable - 1)), promise = look_up(beam.promise, priced);
  const PairLanes low = splat_pairs(demand.low), high = splat_pairs(demand.high);

  // A run, or a copy that is longer than the strings with slots, can only go on as it is.
  const Ints lost = splat(kLostPath), zero = splat(0), seen = splat(window.seen);
  const Ints is_run = if_equal(distance, splat(1), splat(-1), zero);
  const Ints is_set = if_less(length, splat(window.depth), is_run, splat(-1));
  const Ints position = splat(window.end + place);
  Ints next = load(paths.differences + first);
  if (less(length, splat(window.depth)) != kAllLanes) {
    const Ints source = bit_and(sub(position, distance), splat(kRingPixels - 1));
    next = if_equal(is_run, zero, gather(window.differences, source), next);
  }
  const Ints own = bit_or(word_of(add16(guess, pairs_of(next))), sub(splat(-1), seen));
  const PairLanes same = pairs_of(own);
  const Ints allowed =
      word_of({clamp16(same.rb, low.rb, high.rb), clamp16(same.ga, low.ga, high.ga)});
  const Ints can_go_on = if_less(splat(place), distance, is_set, is_run);
  const Ints is_barred = if_equal(own, allowed, if_equal(can_go_on, zero, lost, zero), lost);
  put_offer(kMostCorners * kMostPaths + first, same, zero, before, aim, demand, offers);
  Ints least = rank_offer(kMostCorners * kMostPaths + first, distance, sub(is_barred, promise),
                          window, offers);

  // The first path's run is only a proposal, so it may start any string too.
  const Ints barred = if_equal(length, zero, zero, bit_and(is_set, lost));
  const Ints prefix = stirred(load(paths.hashes + first)), start = sub(position, length);
  const bool is_free = demand.freedom == PixelDemand::kFree;
  const PairLanes cell =
      is_free ? add16(guess, cell_of(sub16(aim, as_error(guess)), lattice)) : guess;
  const PairLanes mask = pairs_of(seen);
  const int end = (is_free ? lattice.corners : 1) * kMostPaths;
  for (int at = first, i = 0; at < end; at += kMostPaths, ++i) {
    const PairLanes corner = add16(cell, splat_pairs(corners[i]));
    const PairLanes pixel = {clamp16(corner.rb, low.rb, high.rb),
                             clamp16(corner.ga, low.ga, high.ga)};
    const PairLanes step = sub16(pixel, guess);
    const Ints hash =
        add(prefix, dot16({bit_and(step.rb, mask.rb), bit_and(step.ga, mask.ga)}, kHashFactors));
    put_offer(at, pixel, hash, before, aim, demand, offers);
  }
  // In a loop of their own, more of these loads wait for memory at once.
  for (int at = first; at < end; at += kMostPaths) {
    store(offers.keys + at, gather(window.slots, bit_and(load(offers.hashes + at),
                                                         splat((1 << kStringSlotBits) - 1))));
  }
  const Ints known = sub(barred, promise), unknown = sub(lost, promise);
  for (int at = first; at < end; at += kMostPaths) {
    const Ints slot = load(offers.keys + at), hash = load(offers.hashes + at);
    const Ints back =
        bit_and(sub(start, shift_right(slot, kStringCheckBits)), splat(kPositionMask));
    const Ints mismatch =
        bit_and(sub(slot, shift_right(hash, kStringSlotBits)), splat((1 << kStringCheckBits) - 1));
    // The subtraction also rules out a distance of 0.
    const Ints beyond =
        bit_or(bit_and(sub(back, splat(1)), splat(kPositionMask)), shift_left(mismatch, 16));
    least = min(least, rank_offer(at, back, if_less(beyond, splat(window.reach), known, unknown),
                                  window, offers));
  }
  return add(least, shift_left(add(promise, look_up(window.length_bits, priced)), kOfferBits));
}

// The key of the first path's best literal.
inline std::int32_t best_literal(const PathOffers& offers, int corners, const WindowView& window) {
  const auto guess = static_cast<std::uint32_t>(offers.guesses[0]);
  std::int32_t least = INT32_MAX;
  for (int at = 0; at < corners * kMostPaths; at += kMostPaths) {
    const auto pixel = static_cast<std::uint32_t>(offers.pixels[at]);
    std::int32_t cost = offers.costs[at];
    for (int c = 0; c < 4; ++c)
      cost += window.literal_bits[c][((pixel >> 8 * c) - (guess >> 8 * c)) & 255];
    const std::int32_t key = cost * (1 << kOfferBits) + at;
    least = key < least ? key : least;
  }
  return least;
}

// Writes the least keys under `bound` in order, and returns how many there are, up to `most`.
inline int choose_offers(const PathOffers& offers, int paths, int corners, std::int32_t bound,
                         int most, std::int32_t* chosen) {
  OfferWords near;
  int count = 0;
  for (int i = 0; i <= corners; ++i) {
    const std::int32_t* keys = offers.keys + (i < corners ? i : kMostCorners) * kMostPaths;
    for (int first = 0; first < paths; first += kLanes) {
      const Ints own = load(keys + first);
      const unsigned taken = less(own, splat(bound));
      compress(near + count, own, taken);
      count += count_bits(taken);
    }
  }
  store(near + count, splat(INT32_MAX));
  for (int i = 0; i < count; ++i) {
    int place = 0;
    for (int other = 0; other < count; other += kLanes)
      place += count_bits(less(load(near + other), splat(near[i])));
    chosen[place < most ? place : most] = near[i];
  }
  return count < most ? count : most;
}

// The chosen offers become the paths. The first has ended its token, and may start a run.
inline void take_offers(const PathOffers& offers, const std::int32_t* chosen,
                        const PixelDemand& demand, const WindowView& window, const Beam& beam,
                        OpenPaths& paths, PathStep& step) {
  const Ints zero = splat(0), kept_error = splat(demand.freedom == PixelDemand::kFree ? -1 : 0);
  for (int first = 0; first < paths.count; first += kLanes) {
    const Ints lanes = lane_numbers(first);
    const Ints alive = if_less(lanes, splat(paths.count), splat(-1), zero);
    const Ints goes_on = if_equal(lanes, zero, zero, alive);
    const Ints offer = bit_and(bit_and(load(chosen + first), splat(kOfferMask)), alive);
    const Ints parent = bit_and(offer, splat(kMostPaths - 1));
    const Ints word = gather(offers.pixels, offer), back = gather(offers.distances, offer);
    const PairLanes pixel = pairs_of(word);
    const PairLanes own = as_error(sub16(pixel, splat_pairs(demand.color)));
    const PairLanes error = add16({mul_high16(shift_left16(own.rb, 2), splat(demand.passed_on.rb)),
                                   mul_high16(shift_left16(own.ga, 2), splat(demand.passed_on.ga))},
                                  {entry_word(offers.carried_rb, beam.paths, parent),
                                   entry_word(offers.carried_ga, beam.paths, parent)});
    const Ints cost = sub(gather(offers.costs, offer), splat(chosen[0] >> kOfferBits));
    store(paths.costs + first, if_equal(alive, zero, splat(kLostPath), bit_and(cost, goes_on)));
    store(paths.pixels + first, word);
    store(paths.differences + first,
          bit_and(word_of(sub16(pixel, pairs_of(entry_word(offers.guesses, beam.paths, parent)))),
                  splat(window.seen)));
    store(paths.hashes + first, bit_and(gather(offers.hashes, offer), goes_on));
    store(paths.lengths + first, bit_and(entry_word(offers.lengths, beam.paths, parent), goes_on));
    store(paths.distances + first, if_equal(goes_on, zero, splat(1), back));
    store(paths.error_rb + first, bit_and(error.rb, kept_error));
    store(paths.error_ga + first, bit_and(error.ga, kept_error));
    store(step.pixels + first, word);
    store(step.links + first, add(shift_left(back, kLinkShift), parent));
  }
}

void find_difference_paths(const PixelDemand* demands, int count, const PathStart& start,
                           const Lattice& lattice, const WindowView& window, const Beam& beam,
                           PathStep* trail) {
  Pairs corners[kMostCorners];
  for (int i = 0; i < kMostCorners; ++i) {
    const int grey = (i & 1) * lattice.grey, reds = i >> 1 & 1;
    corners[i] = {halves(grey + reds * lattice.red, grey + (i >> 2) * lattice.blue),
                  halves(grey - reds * lattice.green, 0)};
  }
  OpenPaths paths = {};
  PathOffers offers = {};
  PathWords chosen = {};
  for (int i = 1; i < kMostPaths; ++i) paths.costs[i] = kLostPath;
  paths.pixels[0] =
      static_cast<std::int32_t>(start.pixel.rb | static_cast<std::uint32_t>(start.pixel.ga) << 8);
  paths.differences[0] = start.difference;
  paths.distances[0] = start.may_run ? 1 : 0;
  paths.error_rb[0] = start.error.rb, paths.error_ga[0] = start.error.ga;
  paths.count = 1;

  for (int x = 0; x < count; ++x) {
    const PixelDemand& demand = demands[x];
    const bool is_free = demand.freedom == PixelDemand::kFree;
    const int used = is_free ? lattice.corners : 1;
    Ints least = splat(INT32_MAX);
    for (int first = 0; first < paths.count; first += kLanes) {
      least =
          min(least, make_offers(paths, first, demand, x, lattice, corners, window, beam, offers));
    }
    const std::int32_t copy = least_lane(least), literal = best_literal(offers, used, window);
    const std::int32_t best = chosen[0] = literal < copy ? literal : copy;
    paths.count = 1 + choose_offers(offers, paths.count, used, best + (beam.margin << kOfferBits),
                                    beam.paths - 1, chosen + 1);

    take_offers(offers, chosen, demand, window, beam, paths, trail[x]);
    if (literal < copy) trail[x].links[0] = 0;
  }
}

constexpr DifferenceKernels make_difference_kernels() {
  return {find_difference_paths, extend_hashes};
}
