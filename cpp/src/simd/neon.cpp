// scalar.cpp says what each operation does.
#include "simd/kernels.hpp"

#if defined(FEWHUE_NEON)
#include <arm_neon.h>

namespace fewhue {
namespace {

constexpr int kLanes = 4;
// MSVC has one type for all vectors, so overloads need types of our own.
struct Ints {
  int32x4_t v;
};
struct Floats {
  float32x4_t v;
};

inline Ints from_bytes(uint8x16_t a) { return {vreinterpretq_s32_u8(a)}; }
inline Ints from16(int16x8_t a) { return {vreinterpretq_s32_s16(a)}; }
inline int16x8_t as16(Ints a) { return vreinterpretq_s16_s32(a.v); }

inline Ints load(const void* p) {
  return from_bytes(vld1q_u8(static_cast<const std::uint8_t*>(p)));
}
inline void store(void* p, Ints a) {
  vst1q_u8(static_cast<std::uint8_t*>(p), vreinterpretq_u8_s32(a.v));
}
inline Ints splat(std::int32_t value) { return {vdupq_n_s32(value)}; }

inline Ints load_rgb(const std::uint8_t* p) {
  static constexpr std::uint8_t kOrder[16] = {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11};
  return from_bytes(vqtbl1q_u8(vld1q_u8(p), vld1q_u8(kOrder)));
}
inline Ints load_rgba(const std::uint8_t* p) { return load(p); }
inline Ints load_bytes(const std::uint8_t* p) {
  const std::int32_t lanes[kLanes] = {p[0], p[1], p[2], p[3]};
  return load(lanes);
}
inline void store_bytes(std::uint8_t* p, Ints a) {
  const int16x4_t words = vmovn_s32(a.v);
  const std::int32_t bytes =
      vget_lane_s32(vreinterpret_s32_s8(vmovn_s16(vcombine_s16(words, words))), 0);
  std::memcpy(p, &bytes, sizeof bytes);
}
inline void transpose(Ints (&v)[kLanes]) {
  const int32x4x2_t even = vzipq_s32(v[0].v, v[2].v), odd = vzipq_s32(v[1].v, v[3].v);
  const int32x4x2_t low = vzipq_s32(even.val[0], odd.val[0]),
                    high = vzipq_s32(even.val[1], odd.val[1]);
  v[0] = {low.val[0]};
  v[1] = {low.val[1]};
  v[2] = {high.val[0]};
  v[3] = {high.val[1]};
}

// Unsigned, because compilers treat the signed forms as C arithmetic that must not overflow.
inline uint32x4_t as_unsigned(Ints a) { return vreinterpretq_u32_s32(a.v); }
inline Ints as_signed(uint32x4_t a) { return {vreinterpretq_s32_u32(a)}; }
inline Ints add(Ints a, Ints b) { return as_signed(vaddq_u32(as_unsigned(a), as_unsigned(b))); }
inline Ints sub(Ints a, Ints b) { return as_signed(vsubq_u32(as_unsigned(a), as_unsigned(b))); }
inline Ints min(Ints a, Ints b) { return {vminq_s32(a.v, b.v)}; }
inline Ints max(Ints a, Ints b) { return {vmaxq_s32(a.v, b.v)}; }
inline Ints bit_and(Ints a, Ints b) { return {vandq_s32(a.v, b.v)}; }
inline Ints bit_or(Ints a, Ints b) { return {vorrq_s32(a.v, b.v)}; }
inline Ints shift_left(Ints a, int n) { return {vshlq_s32(a.v, vdupq_n_s32(n))}; }
inline Ints shift_right(Ints a, int n) {
  return as_signed(vshlq_u32(as_unsigned(a), vdupq_n_s32(-n)));
}
inline Ints shift_signed(Ints a, int n) { return shift_left(a, -n); }

inline unsigned lane_bits(uint32x4_t mask) {
  static constexpr std::uint32_t kBits[kLanes] = {1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(mask, vld1q_u32(kBits)));
}
inline unsigned equal(Ints a, Ints b) { return lane_bits(vceqq_s32(a.v, b.v)); }
inline unsigned less(Ints a, Ints b) { return lane_bits(vcltq_s32(a.v, b.v)); }
inline Ints if_equal(Ints a, Ints b, Ints yes, Ints no) {
  return {vbslq_s32(vceqq_s32(a.v, b.v), yes.v, no.v)};
}
inline Ints if_less(Ints a, Ints b, Ints yes, Ints no) {
  return {vbslq_s32(vcltq_s32(a.v, b.v), yes.v, no.v)};
}
inline std::int32_t least_lane(Ints a) { return vminvq_s32(a.v); }

inline Ints add16(Ints a, Ints b) { return from16(vaddq_s16(as16(a), as16(b))); }
inline Ints sub16(Ints a, Ints b) { return from16(vsubq_s16(as16(a), as16(b))); }
inline Ints min16(Ints a, Ints b) { return from16(vminq_s16(as16(a), as16(b))); }
inline Ints max16(Ints a, Ints b) { return from16(vmaxq_s16(as16(a), as16(b))); }
inline Ints mul16(Ints a, Ints b) { return from16(vmulq_s16(as16(a), as16(b))); }
inline Ints low_products(Ints a, Ints b) {
  return {vmull_s16(vget_low_s16(as16(a)), vget_low_s16(as16(b)))};
}
inline Ints high_products(Ints a, Ints b) { return {vmull_high_s16(as16(a), as16(b))}; }
inline Ints mul_high16(Ints a, Ints b) {
  return from16(vuzp2q_s16(as16(low_products(a, b)), as16(high_products(a, b))));
}
inline Ints shift_left16(Ints a, int n) {
  return from16(vshlq_s16(as16(a), vdupq_n_s16(static_cast<std::int16_t>(n))));
}
inline Ints shift_signed16(Ints a, int n) { return shift_left16(a, -n); }
inline Ints dot16(Ints a, Ints b) {
  return {vpaddq_s32(low_products(a, b).v, high_products(a, b).v)};
}

inline Floats load_floats(const float* p) { return {vld1q_f32(p)}; }
inline void store(float* p, Floats a) { vst1q_f32(p, a.v); }
inline Floats splat_float(float value) { return {vdupq_n_f32(value)}; }
inline Floats add(Floats a, Floats b) { return {vaddq_f32(a.v, b.v)}; }
inline Floats sub(Floats a, Floats b) { return {vsubq_f32(a.v, b.v)}; }
inline Floats mul(Floats a, Floats b) { return {vmulq_f32(a.v, b.v)}; }
inline Floats div(Floats a, Floats b) { return {vdivq_f32(a.v, b.v)}; }
inline Floats square_root(Floats a) { return {vsqrtq_f32(a.v)}; }
inline Floats to_floats(Ints a) { return {vcvtq_f32_s32(a.v)}; }
inline Ints truncated(Floats a) { return {vcvtq_s32_f32(a.v)}; }
inline Ints bits_of(Floats a) { return {vreinterpretq_s32_f32(a.v)}; }
inline Floats from_bits(Ints a) { return {vreinterpretq_f32_s32(a.v)}; }

#include "simd/four_lanes.inl"
// Uses all of the above.
#include "simd/kernels/all.inl"

}  // namespace

const Kernels kNeonKernels = make_kernels("neon");
const DitheringKernels kNeonDithering = kDithering;
const MoreKernels kNeonMore = kMore;

}  // namespace fewhue
#endif
