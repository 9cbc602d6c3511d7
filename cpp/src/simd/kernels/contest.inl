// The winner search of methods/shared/contest.hpp, which explains it. Uses learners.inl.

// The least key in each lane, and the next.
struct TwoLeast {
  Ints least, second;
  void offer(Ints key) {
    second = min(second, max(least, key));
    least = min(least, key);
  }
};

template <bool Translucent>
inline Ints shelved_key(const Neurons& neurons, int slot, const Place& point, Ints distance_mask) {
  return neuron_key(squared_length<Translucent>(offset(point, load_place(neurons, slot))),
                    distance_mask, load(neurons.index + slot));
}

template <bool Translucent>
inline void begin_round_on(const Shelf& shelf, const std::uint8_t* pixels, float lift,
                           Round& round) {
  const Neurons& neurons = shelf.neurons;
  const int window = shelf.window;
  const int last_start = ((neurons.count + kNeuronGroup - 1) & -kNeuronGroup) - window;
  const Ints index_mask = splat(index_mask_of(neurons));
  const Ints distance_mask = splat(~index_mask_of(neurons));

  // 1. Each pixel's window is centred on its projection.
  alignas(64) float along[kRound], below[kRound], above[kRound];
  int starts[kRound];
  for (int i = 0; i < kRound; i += kLanes) {
    const Floats down = splat_float(-lift);
    const Place point = offset(load_pixels(pixels + 4 * i), {down, down, down, down});
    store(round.pixel[0] + i, point.x);
    store(round.pixel[1] + i, point.y);
    store(round.pixel[2] + i, point.z);
    store(round.pixel[3] + i, point.w);
    store(along + i, dot<Translucent>(point, splat_place(shelf.axis)));
  }
  for (int i = 0; i < kRound; ++i) {
    const int near = shelf.slot_near[(static_cast<int>(along[i]) + kShelfBuckets) >> 1];
    const int centred = (near - (window - kLanes) / 2) & -kLanes;
    const int not_before = centred > 0 ? centred : 0;
    starts[i] = not_before < last_start ? not_before : last_start;
    below[i] = shelf.sorted_at[kNeuronGroup + starts[i] - 1];
    above[i] = shelf.sorted_at[kNeuronGroup + starts[i] + window];
  }

  unsigned sure = 0;
  for (int first = 0; first < kRound; first += kLanes) {
    // 2. Search the windows. No search waits for another.
    Ints least[kLanes], second[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      const int i = first + lane;
      const float x[4] = {round.pixel[0][i], round.pixel[1][i], round.pixel[2][i],
                          round.pixel[3][i]};
      const Place point = splat_place(x);
      const int start = starts[i];
      TwoLeast keys = {shelved_key<Translucent>(neurons, start, point, distance_mask),
                       splat(INT32_MAX)};
      for (int slot = start + kLanes; slot < start + window; slot += kLanes) {
        keys.offer(shelved_key<Translucent>(neurons, slot, point, distance_mask));
      }
      least[lane] = keys.least;
      second[lane] = keys.second;
    }

    // 3. With a pixel in each lane, the minima need no shuffles.
    transpose(least);
    transpose(second);
    TwoLeast keys = {least[0], second[0]};
    Ints others = keys.second;
    for (int lane = 1; lane < kLanes; ++lane) {
      keys.offer(least[lane]);
      others = min(others, second[lane]);
    }

    // 4. A neuron outside the window is at least as far as its projection. The margin covers
    // rounding.
    const Floats at = load_floats(along + first);
    const Floats margin = splat_float(shelf.drift + 0.05F);
    const Ints to_below = bits_of(sub(sub(at, load_floats(below + first)), margin));
    const Ints to_above = bits_of(sub(sub(load_floats(above + first), at), margin));
    const Floats clear = from_bits(max(min(to_below, to_above), splat(0)));
    const Ints outside = bit_and(bits_of(mul(clear, clear)), distance_mask);
    const Ints rival = min(min(keys.second, others), outside);
    round.window_misses += kLanes - count_bits(less(keys.least, outside));
    store(round.favourite + first, bit_and(keys.least, index_mask));
    store(round.key + first, keys.least);
    store(round.rival + first, rival);
    sure |= less(keys.least, rival) << first;
  }
  round.sure = sure;
}

void begin_round(const Shelf& shelf, const std::uint8_t* pixels, float lift, Round& round) {
  (shelf.neurons.translucent ? begin_round_on<true> : begin_round_on<false>)(shelf, pixels, lift,
                                                                             round);
}

// What a round knows of its pixels, in registers.
template <bool Translucent>
struct Standings {
  static constexpr int kVectors = kRound / kLanes;
  Ints key[kVectors], rival[kVectors], distance_mask;
  float drift;

  void read(const Shelf& shelf, const Round& round) {
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      key[v] = load(round.key + i);
      rival[v] = load(round.rival + i);
    }
    distance_mask = splat(~index_mask_of(shelf.neurons));
    drift = shelf.drift;
  }
  void write(Shelf& shelf, Round& round) const {
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      store(round.key + i, key[v]);
      store(round.rival + i, rival[v]);
    }
    shelf.drift = drift;
  }

  // Returns the pixels whose favourites are still sure.
  unsigned follow(const Shelf& shelf, const Round& round, int neuron, int slot, const float w[4]) {
    float along = w[0] * shelf.axis[0] + w[1] * shelf.axis[1] + w[2] * shelf.axis[2];
    if (Translucent) along += w[3] * shelf.axis[3];
    const float moved = along - shelf.sorted_at[kNeuronGroup + slot];
    if (moved * moved > drift * drift) drift = (moved < 0 ? -moved : moved) + kDriftHeadroom;

    const Place weight = splat_place(w);
    const Ints index = splat(neuron);
    unsigned sure = 0;
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      const Place point = {load_floats(round.pixel[0] + i), load_floats(round.pixel[1] + i),
                           load_floats(round.pixel[2] + i), load_floats(round.pixel[3] + i)};
      const Ints now =
          neuron_key(squared_length<Translucent>(offset(point, weight)), distance_mask, index);
      const Ints favourite = load(round.favourite + i);
      key[v] = if_equal(favourite, index, now, key[v]);
      rival[v] = if_equal(favourite, index, rival[v], min(rival[v], now));
      sure |= less(key[v], rival[v]) << i;
    }
    return sure;
  }

  // Levels added to a new record of drift, so that records are rare.
  static constexpr float kDriftHeadroom = 0.5F;
};

template <bool Translucent>
inline void follow_move_on(Shelf& shelf, int neuron, Round& round) {
  const int slot = shelf.slot_of[neuron];
  const auto& at = shelf.neurons.weight;
  const float weight[4] = {at[0][slot], at[1][slot], at[2][slot], at[3][slot]};
  Standings<Translucent> standings;
  standings.read(shelf, round);
  round.sure = standings.follow(shelf, round, neuron, slot, weight);
  standings.write(shelf, round);
}

void follow_move(Shelf& shelf, int neuron, Round& round) {
  (shelf.neurons.translucent ? follow_move_on<true> : follow_move_on<false>)(shelf, neuron, round);
}

template <bool Translucent>
inline int learn_routinely_on(Shelf& shelf, const Routine routine, int i, int count, Round& round) {
  constexpr int kAxes = Translucent ? 4 : 3;
  auto& at = shelf.neurons.weight;
  Standings<Translucent> standings;
  standings.read(shelf, round);
  unsigned sure = round.sure;
  for (; i < count && (sure >> i & 1U) != 0; ++i) {
    const int winner = round.favourite[i], slot = shelf.slot_of[winner];
    float w[4] = {at[0][slot], at[1][slot], at[2][slot], at[3][slot]};
    if (routine.bins != nullptr) {
      int bin = 0;
      for (int c = 0; c < kAxes; ++c) bin += routine.bin_parts[c][static_cast<int>(w[c]) & 255];
      if (routine.bins[bin] > 0) break;
    } else if (routine.wins_left != nullptr) {
      if (routine.wins_left[winner] == 1) break;
      --routine.wins_left[winner];
    }
    for (int c = 0; c < kAxes; ++c) at[c][slot] = w[c] += routine.rate * (round.pixel[c][i] - w[c]);
    sure = standings.follow(shelf, round, winner, slot, w);
  }
  round.sure = sure;
  standings.write(shelf, round);
  return i;
}

int learn_routinely(Shelf& shelf, const Routine& routine, int first, int count, Round& round) {
  return shelf.neurons.translucent ? learn_routinely_on<true>(shelf, routine, first, count, round)
                                   : learn_routinely_on<false>(shelf, routine, first, count, round);
}

int skip_settled(const Round& round, const std::int32_t* labels, float squared_reach, int first) {
  // A key lacks the low bits of its distance.
  const Ints reach = bit_and(bits_of(splat_float(squared_reach)), splat(-kMaxNeurons));
  unsigned settled = 0;
  for (int i = 0; i < kRound; i += kLanes) {
    settled |=
        (equal(load(round.favourite + i), load(labels + i)) & less(load(round.key + i), reach))
        << i;
  }
  const unsigned left = (settled & round.sure) >> first, run = left & ~(left + 1);
  for (int i = 0; i < kRound; i += kLanes) first += count_bits(run >> i & kAllLanes);
  return first;
}

template <bool Translucent>
inline void pull_shelved_on(Shelf& shelf, const float x[4], int winner, int radius, float rate) {
  Neurons& neurons = shelf.neurons;
  const Place target = splat_place(x), axis = splat_place(shelf.axis);
  const int count = neurons.count, last = winner + radius < count ? winner + radius : count - 1;
  const Floats one = splat_float(1);
  Ints drift = splat(0);
  for (int i = 0; i < count; i += kLanes) {
    const Ints index = load(neurons.index + i);
    const Ints inside = shift_signed(
        bit_and(sub(splat(winner - radius - 1), index), sub(index, splat(last + 1))), 31);
    const Floats d = sub(to_floats(index), splat_float(static_cast<float>(winner)));
    const Floats fraction =
        from_bits(bit_and(inside, bits_of(mul(splat_float(rate), div(one, add(one, mul(d, d)))))));
    pull_axis(neurons.weight[0] + i, target.x, fraction);
    pull_axis(neurons.weight[1] + i, target.y, fraction);
    pull_axis(neurons.weight[2] + i, target.z, fraction);
    if (Translucent) pull_axis(neurons.weight[3] + i, target.w, fraction);
    const Floats moved = sub(dot<Translucent>(load_place(neurons, i), axis),
                             load_floats(shelf.sorted_at + kNeuronGroup + i));
    drift = max(drift, bit_and(inside, bits_of(magnitude(moved))));
  }
  const Ints most = splat(-least_lane(sub(splat(0), drift)));
  float lanes[kLanes];
  store(lanes, from_bits(max(most, bits_of(splat_float(shelf.drift)))));
  shelf.drift = lanes[0];
}

void pull_shelved(Shelf& shelf, const float x[4], int winner, int radius, float rate) {
  (shelf.neurons.translucent ? pull_shelved_on<true> : pull_shelved_on<false>)(shelf, x, winner,
                                                                               radius, rate);
}
