// CIEDE2000, as G. Sharma, W. Wu and E. N. Dalal state it in Color Research and Application 30(1),
// 2005. Hues are unit vectors and not angles, so it needs nothing of a maths library.

inline Floats squared(Floats a) { return mul(a, a); }
inline Floats choose(Ints mask, Floats yes, Floats no) {
  return from_bits(if_equal(mask, splat(0), bits_of(no), bits_of(yes)));
}

inline Floats lab_curve(Floats t) {
  constexpr float kKnee = 216.0F / 24389;
  return choose(is_below(t, kKnee), plus(times(t, 841.0F / 108), 4.0F / 29),
                cube_root(from_bits(max(bits_of(t), bits_of(splat_float(kKnee))))));
}

// The shares of red and blue in X, Y and Z over the white's. Green has the rest, so greys are
// exact.
constexpr float kXyzShares[3][2] = {
    {0.4339499F, 0.1898403F}, {0.2126729F, 0.0721750F}, {0.0177566F, 0.8727755F}};

void to_lab(const std::uint32_t* pixels, int count, float background, LabRun& lab) {
  for (int i = 0; i < count; i += kLanes) {
    const Ints words = load(pixels + i);
    const Floats cover = unit_level(alpha_of(words));
    const Floats behind = times(sub(splat_float(1), cover), background);
    Floats rgb[3], xyz[3];
    for (int c = 0; c < 3; ++c) {
      rgb[c] = linear_light(add(mul(unit_level(shift_right(words, 8 * c)), cover), behind));
    }
    for (int c = 0; c < 3; ++c) {
      xyz[c] = lab_curve(add(add(rgb[1], times(sub(rgb[0], rgb[1]), kXyzShares[c][0])),
                             times(sub(rgb[2], rgb[1]), kXyzShares[c][1])));
    }
    store(lab.lightness + i, plus(times(xyz[1], 116), -16));
    store(lab.a + i, times(sub(xyz[0], xyz[1]), 500));
    store(lab.b + i, times(sub(xyz[1], xyz[2]), 200));
  }
}

// A vector in the plane of a* and b*.
struct Arrow {
  Floats x, y;
};
inline Floats length_of(const Arrow& v) { return square_root(add(squared(v.x), squared(v.y))); }
// Zero for a grey, whose hue does not count.
inline Arrow direction_of(const Arrow& v, Floats length) {
  const Floats inverse = div(splat_float(1), plus(length, 1e-20F));
  return {mul(v.x, inverse), mul(v.y, inverse)};
}
inline Arrow turned(const Arrow& v, const Arrow& by) {
  return {sub(mul(v.x, by.x), mul(v.y, by.y)), add(mul(v.x, by.y), mul(v.y, by.x))};
}

// sqrt(C^7 / (C^7 + 25^7)). The floor keeps out denormal numbers.
inline Floats vividness(Floats chroma) {
  const Floats c = plus(times(chroma, 1.0F / 25), 1e-5F), c2 = squared(c);
  const Floats c7 = mul(mul(squared(c2), c2), c);
  return square_root(div(c7, plus(c7, 1)));
}

// T = 1 - 0.17 cos(h - 30) + 0.24 cos 2h + 0.32 cos(3h + 6) - 0.20 cos(4h - 63), in degrees.
inline Floats hue_weight(const Arrow& h) {
  const Arrow h2 = turned(h, h), h3 = turned(h2, h), h4 = turned(h2, h2);
  const Floats first = add(times(h.x, -0.17F * 0.8660254F), times(h.y, -0.17F * 0.5F));
  const Floats third = add(times(h3.x, 0.32F * 0.9945219F), times(h3.y, -0.32F * 0.1045285F));
  const Floats fourth = add(times(h4.x, -0.2F * 0.4539905F), times(h4.y, -0.2F * 0.8910065F));
  return plus(add(add(first, times(h2.x, 0.24F)), add(third, fourth)), 1);
}

// sin(60 exp(-((h - 275) / 25)^2)), in degrees, by three Taylor series.
inline Floats blue_rotation(const Arrow& h) {
  // The squared angle from 275, in radians, is acos(1 - q)^2.
  const Floats q = plus(add(times(h.x, -0.0871557F), times(h.y, 0.9961947F)), 1);
  Floats angle2 = multiply_add(q, splat_float(16.0F / 1575), 1.0F / 35);
  angle2 =
      mul(multiply_add(multiply_add(multiply_add(angle2, q, 4.0F / 45), q, 1.0F / 3), q, 2), q);
  // exp(-16 y) is 1 / exp(y), squared four times.
  const Floats y = times(angle2, 5.2524902F / 16);
  Floats bell = multiply_add(multiply_add(y, splat_float(1.0F / 24), 1.0F / 6), y, 0.5F);
  bell = div(splat_float(1), multiply_add(multiply_add(bell, y, 1), y, 1));
  const Floats t = plus(times(squared(squared(squared(squared(bell)))), 1.0471976F), 1e-9F),
               t2 = squared(t);
  const Floats sine =
      multiply_add(multiply_add(t2, splat_float(-1.0F / 5040), 1.0F / 120), t2, -1.0F / 6);
  return mul(multiply_add(sine, t2, 1), t);
}

void lab_differences(const LabRun& first, const LabRun& second, int count, float* out) {
  for (int i = 0; i < count; i += kLanes) {
    // 1. The sign of the turn from one hue to the other. Of opposite hues, the lower turns forward.
    Arrow p = {load_floats(first.a + i), load_floats(first.b + i)};
    Arrow q = {load_floats(second.a + i), load_floats(second.b + i)};
    const Ints cross = bits_of(plus(sub(mul(p.x, q.y), mul(p.y, q.x)), 0));
    const Ints side = if_equal(bits_of(plus(p.y, 0)), splat(0), bits_of(p.x), bits_of(p.y));
    const Ints sign_bit = bit_and(if_equal(cross, splat(0), side, cross), splat(INT32_MIN));
    const Floats sign = from_bits(bit_or(sign_bit, bits_of(splat_float(1))));

    // 2. Stretch a* near grey, and take chroma and hue.
    const Floats stretch =
        plus(times(vividness(times(add(length_of(p), length_of(q)), 0.5F)), -0.5F), 1.5F);
    p.x = mul(p.x, stretch);
    q.x = mul(q.x, stretch);
    const Floats c1 = length_of(p), c2 = length_of(q), chroma = times(add(c1, c2), 0.5F);
    p = direction_of(p, c1);
    q = direction_of(q, c2);
    // The sum of the hues and the normal of their chord both point to the mean, and never vanish
    // together.
    const Arrow chord = {sub(q.x, p.x), sub(q.y, p.y)};
    const Arrow between = {add(add(p.x, q.x), mul(sign, chord.y)),
                           sub(add(p.y, q.y), mul(sign, chord.x))};
    const Arrow hue = direction_of(between, length_of(between));

    // 3. The three weighted differences.
    const Floats l1 = load_floats(first.lightness + i), l2 = load_floats(second.lightness + i);
    const Floats off_middle = squared(plus(times(add(l1, l2), 0.5F), -50));
    const Floats dl = div(
        sub(l2, l1), plus(div(times(off_middle, 0.015F), square_root(plus(off_middle, 20))), 1));
    const Floats dc = div(sub(c2, c1), plus(times(chroma, 0.045F), 1));
    const Floats arc = square_root(mul(mul(c1, c2), add(squared(chord.x), squared(chord.y))));
    const Floats dh = div(mul(sign, arc), plus(mul(times(chroma, 0.015F), hue_weight(hue)), 1));
    const Floats rotation = mul(times(vividness(chroma), 2), blue_rotation(hue));
    store(out + i, square_root(sub(add(add(squared(dl), squared(dc)), squared(dh)),
                                   mul(rotation, mul(dc, dh)))));
  }
}
