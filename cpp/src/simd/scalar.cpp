// One lane: the definition of every operation, and the path for CPUs without a vector unit.
#include <cmath>

#include "simd/kernels.hpp"

namespace fewhue {
namespace {

constexpr int kLanes = 1;
using Ints = std::int32_t;  // 32-bit lanes; the operations named ...16 see two halves in each
using Floats = float;

std::uint32_t as_unsigned(Ints a) { return static_cast<std::uint32_t>(a); }
Ints as_signed(std::uint32_t a) { return static_cast<Ints>(a); }

Ints load(const void* p) {
  Ints a;
  std::memcpy(&a, p, sizeof a);
  return a;
}
void store(void* p, Ints a) { std::memcpy(p, &a, sizeof a); }
Ints splat(std::int32_t value) { return value; }

// Three or four bytes a lane, the first lowest. load_rgb may read 4 kLanes bytes, and leaves the
// top byte of each lane undefined.
Ints load_rgb(const std::uint8_t* p) { return p[0] | p[1] << 8 | p[2] << 16; }
Ints load_rgba(const std::uint8_t* p) { return load_rgb(p) | as_signed(std::uint32_t{p[3]} << 24); }
// One byte a lane; stored lanes must be 0..255.
Ints load_bytes(const std::uint8_t* p) { return *p; }
void store_bytes(std::uint8_t* p, Ints a) { *p = static_cast<std::uint8_t>(a); }
Ints gather(const void* words, Ints index) { return load(static_cast<const Ints*>(words) + index); }
// The same from a table of kShortTable words, which stays in registers.
Ints look_up(const void* words, Ints index) { return gather(words, index); }
// Stores the lanes whose bit is set side by side, followed by anything up to kLanes.
void compress(void* p, Ints a, unsigned /*bits*/) { store(p, a); }

// Exchanges lane j of vector i with lane i of vector j.
void transpose(Ints (& /*square*/)[kLanes]) {}

// Arithmetic wraps.
Ints add(Ints a, Ints b) { return as_signed(as_unsigned(a) + as_unsigned(b)); }
Ints sub(Ints a, Ints b) { return as_signed(as_unsigned(a) - as_unsigned(b)); }
Ints min(Ints a, Ints b) { return a < b ? a : b; }
Ints max(Ints a, Ints b) { return a > b ? a : b; }
Ints bit_and(Ints a, Ints b) { return a & b; }
Ints bit_or(Ints a, Ints b) { return a | b; }
Ints shift_left(Ints a, int n) { return as_signed(as_unsigned(a) << n); }
Ints shift_right(Ints a, int n) { return as_signed(as_unsigned(a) >> n); }
Ints shift_signed(Ints a, int n) { return a >> n; }

// A bit for each lane, and how many are set.
unsigned equal(Ints a, Ints b) { return a == b ? 1 : 0; }
unsigned less(Ints a, Ints b) { return a < b ? 1 : 0; }
int count_bits(unsigned bits) { return static_cast<int>(bits); }
Ints if_equal(Ints a, Ints b, Ints yes, Ints no) { return a == b ? yes : no; }
Ints if_less(Ints a, Ints b, Ints yes, Ints no) { return a < b ? yes : no; }
std::int32_t least_lane(Ints a) { return a; }
// Lane i is the least lane of vector i.
Ints least_lanes(Ints (&square)[kLanes]) { return square[0]; }

Ints add16(Ints a, Ints b) {
  return halves(low_half(a) + low_half(b), high_half(a) + high_half(b));
}
Ints sub16(Ints a, Ints b) {
  return halves(low_half(a) - low_half(b), high_half(a) - high_half(b));
}
Ints min16(Ints a, Ints b) {
  return halves(min(low_half(a), low_half(b)), min(high_half(a), high_half(b)));
}
Ints max16(Ints a, Ints b) {
  return halves(max(low_half(a), low_half(b)), max(high_half(a), high_half(b)));
}
Ints mul16(Ints a, Ints b) {
  return halves(low_half(a) * low_half(b), high_half(a) * high_half(b));
}
Ints mul_high16(Ints a, Ints b) {
  return halves((low_half(a) * low_half(b)) >> 16, (high_half(a) * high_half(b)) >> 16);
}
Ints shift_left16(Ints a, int n) { return halves(low_half(a) * (1 << n), high_half(a) * (1 << n)); }
Ints shift_signed16(Ints a, int n) { return halves(low_half(a) >> n, high_half(a) >> n); }
Ints dot16(Ints a, Ints b) { return add(low_half(a) * low_half(b), high_half(a) * high_half(b)); }

// Floats round after every operation: there is no fused multiply-add.
Floats load_floats(const float* p) { return *p; }
void store(float* p, Floats a) { *p = a; }
Floats splat_float(float value) { return value; }
Floats add(Floats a, Floats b) { return a + b; }
Floats sub(Floats a, Floats b) { return a - b; }
Floats mul(Floats a, Floats b) { return a * b; }
Floats div(Floats a, Floats b) { return a / b; }
Floats square_root(Floats a) { return std::sqrt(a); }
Floats to_floats(Ints a) { return static_cast<Floats>(a); }
Ints truncated(Floats a) { return static_cast<Ints>(a); }  // must fit
Ints bits_of(Floats a) { return load(&a); }
Floats from_bits(Ints a) {
  Floats value;
  std::memcpy(&value, &a, sizeof value);
  return value;
}

#include "simd/kernels/all.inl"

}  // namespace

const Kernels kScalarKernels = make_kernels("scalar");
const DitheringKernels kScalarDithering = kDithering;
const MoreKernels kScalarMore = kMore;

}  // namespace fewhue
