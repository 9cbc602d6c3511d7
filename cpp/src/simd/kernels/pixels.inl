inline Ints swap_red_blue(Ints pixels) {
  const Ints both = red_blue(pixels);
  return bit_or(sub(pixels, both), bit_or(shift_left(both, 16), shift_right(both, 16)));
}

inline void unpack_vector(const std::uint8_t* bytes, const Packing& packing, std::uint32_t* out) {
  const Ints loaded = packing.stride == 3 ? load_rgb(bytes) : load_rgba(bytes);
  const Ints pixels = bit_or(loaded, shift_left(splat(packing.alpha ? 0 : 255), 24));
  store(out, packing.blue_first ? swap_red_blue(pixels) : pixels);
}

void unpack(const std::uint8_t* bytes, int count, Packing packing, std::uint32_t* out) {
  const std::ptrdiff_t stride = packing.stride;
  const std::ptrdiff_t spare =
      stride * (count - 1) + (packing.alpha ? 4 : 3) - std::ptrdiff_t{4} * kLanes;
  int done = 0;
  if (spare >= 0) {  // the last vector that stays within the pixels overlaps the one before
    const auto last = static_cast<int>(stride == 3 ? spare / 3 : spare / 4);
    for (; done < last; done += kLanes) unpack_vector(bytes + stride * done, packing, out + done);
    unpack_vector(bytes + stride * last, packing, out + last);
    done = last + kLanes;
  }
  const int red = packing.blue_first ? 2 : 0;
  for (; done < count; ++done) {
    const std::uint8_t* p = bytes + stride * done;
    const std::uint32_t a = packing.alpha ? p[3] : 255U;
    out[done] = static_cast<std::uint32_t>(p[red] | p[1] << 8 | p[2 - red] << 16) | a << 24;
  }
}

void join_planes(const std::uint8_t* const planes[3], int count, std::uint32_t* out) {
  const std::uint8_t *red = planes[0], *green = planes[1], *blue = planes[2];
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Ints rb = bit_or(load_bytes(red + i), shift_left(load_bytes(blue + i), 16));
    store(out + i, bit_or(rb, shift_left(bit_or(load_bytes(green + i), splat(255 << 16)), 8)));
  }
  for (; i < count; ++i) out[i] = 0xFF000000U | red[i] | green[i] << 8 | blue[i] << 16;
}

void settle_alpha(std::uint32_t* pixels, int count, int cut) {
  const int least = cut > 0 ? cut : 1;
  const std::uint32_t raise = cut > 0 ? 0xFF000000U : 0;
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Ints p = load(pixels + i);
    const Ints visible = shift_signed(sub(splat(least - 1), alpha_of(p)), 31);
    store(pixels + i, bit_and(bit_or(p, splat(static_cast<std::int32_t>(raise))), visible));
  }
  for (; i < count; ++i) {
    pixels[i] = static_cast<int>(pixels[i] >> 24) < least ? 0 : pixels[i] | raise;
  }
}

int alpha_kinds(const std::uint32_t* pixels, int count) {
  unsigned clear = 0, translucent = 0, opaque = 0;
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Ints a = alpha_of(load(pixels + i));
    const unsigned none = equal(a, splat(0)), full = equal(a, splat(255));
    clear |= none;
    opaque |= full;
    translucent |= kAllLanes ^ (none | full);
  }
  for (; i < count; ++i) {
    const std::uint32_t a = pixels[i] >> 24;
    (a == 0 ? clear : a == 255 ? opaque : translucent) = 1;
  }
  return (clear != 0 ? 1 : 0) | (translucent != 0 ? 2 : 0) | (opaque != 0 ? 4 : 0);
}

void to_points(const Transform& transform, const std::uint32_t* pixels, int count, std::int32_t* xy,
               std::int32_t* zw) {
  const Transform t = transform;  // a copy cannot alias the output
  for (int i = 0; i < count; i += kLanes) {
    Ints first, second;
    to_point(t, load(pixels + i), first, second);
    store(xy + i, first);
    store(zw + i, second);
  }
}

void distances(const Transform& transform, const std::uint32_t* a, const std::uint32_t* b,
               int count, std::int32_t* out) {
  const Transform t = transform;
  if (t.bend == 0 && !t.translucent) {  // plain RGB, at 4 units a level
    for (int i = 0; i < count; i += kLanes) {
      const Ints p = load(a + i), q = load(b + i), rb = sub16(red_blue(p), red_blue(q));
      const Ints g = shift_left(sub16(green_alpha(p), green_alpha(q)), 16);
      store(out + i, shift_left(add(dot16(rb, rb), dot16(g, g)), 4));
    }
    return;
  }
  for (int i = 0; i < count; i += kLanes) {
    Ints a_xy, a_zw, b_xy, b_zw;
    to_point(t, load(a + i), a_xy, a_zw);
    to_point(t, load(b + i), b_xy, b_zw);
    const Ints xy = sub16(a_xy, b_xy), zw = sub16(a_zw, b_zw);
    store(out + i, add(dot16(xy, xy), dot16(zw, zw)));
  }
}

Differences differences(const std::uint32_t* a, const std::uint32_t* b, int count) {
  Ints absolute = splat(0), squared = splat(0), common = splat(-1);
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = if_less(lane_numbers(i), splat(count), load(a + i), splat(-1));
    const Ints q = if_less(lane_numbers(i), splat(count), load(b + i), splat(-1));
    const Ints rb = sub16(red_blue(p), red_blue(q));
    const Ints g = shift_left(sub16(green_alpha(p), green_alpha(q)), 16);
    absolute = add(absolute, dot16(add16(abs16(rb), abs16(g)), splat16(1)));
    squared = add(squared, add(dot16(rb, rb), dot16(g, g)));
    common = bit_and(common, bit_and(p, q));
  }
  return {lane_sum(absolute), lane_sum(squared), equal(alpha_of(common), splat(255)) == kAllLanes};
}

// Four times the luma, and four times the alpha.
inline Ints luma_alpha(const std::uint32_t* pixels) {
  const Ints p = load(pixels);
  return add(dot16(red_blue(p), splat16(1)), mul16(green_alpha(p), splat(halves(2, 4))));
}

void roughness(const std::uint32_t* const cross[5], int count, std::int32_t* out) {
  const std::uint32_t *centre = cross[0], *left = cross[1], *right = cross[2];
  const std::uint32_t *up = cross[3], *down = cross[4];
  for (int i = 0; i < count; i += kLanes) {
    const Ints twice = shift_left16(luma_alpha(centre + i), 1);
    const Ints across = abs16(sub16(add16(luma_alpha(left + i), luma_alpha(right + i)), twice));
    const Ints along = abs16(sub16(add16(luma_alpha(up + i), luma_alpha(down + i)), twice));
    store(out + i, shift_right(dot16(add16(across, along), splat16(1)), 2));
  }
}

int find_foreground(const std::uint32_t* pixels, int count, const std::uint32_t background[4],
                    std::int32_t* positions) {
  Ints colors[4];
  for (int b = 0; b < 4; ++b) colors[b] = splat(static_cast<std::int32_t>(background[b]));
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    unsigned known = equal(p, colors[0]);
    if (known == kAllLanes) continue;
    known |= equal(p, colors[1]) | equal(p, colors[2]) | equal(p, colors[3]);
    const unsigned bits = ~known & live_lanes(count - i);
    compress(positions + found, lane_numbers(i), bits);
    found += count_bits(bits);
  }
  return found;
}

int find_run_starts(const std::uint32_t* pixels, int count, std::uint32_t first,
                    std::uint32_t second, std::int32_t* positions) {
  const Ints a = splat(static_cast<std::int32_t>(first)),
             b = splat(static_cast<std::int32_t>(second));
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    unsigned bits = equal(p, a) | equal(p, b);
    if (bits == 0) continue;
    bits &= ~equal(p, load(pixels + i - 1)) & live_lanes(count - i);
    compress(positions + found, lane_numbers(i), bits);
    found += count_bits(bits);
  }
  return found;
}

int find_rare(const std::uint32_t* pixels, int count, const std::int32_t* rare,
              std::uint32_t* out) {
  int found = 0;
  for (int i = 0; i < count; i += kLanes) {
    const Ints p = load(pixels + i);
    const Ints cell = bit_or(dot16(bit_and(shift_right(p, 4), splat16(15)), splat(halves(1, 256))),
                             bit_and(shift_right(p, 8), splat(0xF0)));
    // The sign bit is the top bit of alpha.
    const unsigned bits = less(bit_and(p, gather(rare, cell)), splat(0)) & live_lanes(count - i);
    compress(out + found, p, bits);
    found += count_bits(bits);
  }
  return found;
}

constexpr PixelKernels make_pixel_kernels() {
  PixelKernels k{};
  k.unpack = unpack;
  k.join_planes = join_planes;
  k.differences = differences;
  k.settle_alpha = settle_alpha;
  k.alpha_kinds = alpha_kinds;
  k.to_points = to_points;
  k.distances = distances;
  k.roughness = roughness;
  k.find_foreground = find_foreground;
  k.find_run_starts = find_run_starts;
  k.find_rare = find_rare;
  return k;
}
