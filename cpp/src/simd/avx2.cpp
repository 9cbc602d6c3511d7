// scalar.cpp says what each operation does. Every header comes before the target pragma, so that
// no inline function that baseline code shares is compiled for AVX2.
#include "simd/kernels.hpp"

#if defined(FEWHUE_X86)
#include "simd/x86_intrinsics.hpp"

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,popcnt"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC target("avx2,popcnt")
#endif

namespace fewhue {
namespace {

constexpr int kLanes = 8;
using Ints = __m256i;
using Floats = __m256;

// For each set of lanes, those lanes in order.
struct LaneOrders {
  alignas(32) std::int32_t of[256][kLanes];
};
constexpr LaneOrders lane_orders() {
  LaneOrders orders{};
  for (int bits = 0; bits < 256; ++bits) {
    for (int lane = 0, count = 0; lane < kLanes; ++lane) {
      if ((bits >> lane & 1) != 0) orders.of[bits][count++] = lane;
    }
  }
  return orders;
}
constexpr LaneOrders kLaneOrders = lane_orders();

inline Ints load(const void* p) { return _mm256_loadu_si256(static_cast<const Ints*>(p)); }
inline void store(void* p, Ints a) { _mm256_storeu_si256(static_cast<Ints*>(p), a); }
inline Ints splat(std::int32_t value) { return _mm256_set1_epi32(value); }

inline Ints load_rgb(const std::uint8_t* p) {
  const Ints both = _mm256_inserti128_si256(
      load(p), _mm_loadu_si128(reinterpret_cast<const __m128i*>(p + 12)), 1);
  return _mm256_shuffle_epi8(both, _mm256_setr_epi32(0x020100, 0x050403, 0x080706, 0x0B0A09,
                                                     0x020100, 0x050403, 0x080706, 0x0B0A09));
}
inline Ints load_rgba(const std::uint8_t* p) { return load(p); }
inline Ints load_bytes(const std::uint8_t* p) {
  return _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(p)));
}
inline void store_bytes(std::uint8_t* p, Ints a) {
  const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
  const long long bytes = _mm_cvtsi128_si64(_mm_packus_epi16(words, words));
  std::memcpy(p, &bytes, sizeof bytes);
}
// vpgatherdd is slower than plain loads on AMD, and on Intel with the Downfall microcode.
inline Ints gather(const void* words, Ints index) {
  const auto* table = static_cast<const std::int32_t*>(words);
  alignas(32) volatile std::uint32_t at[kLanes];
  *reinterpret_cast<volatile Ints*>(at) = index;
  const Ints a = _mm256_blend_epi32(splat(table[at[0]]), splat(table[at[1]]), 0x02);
  const Ints b = _mm256_blend_epi32(splat(table[at[2]]), splat(table[at[3]]), 0x08);
  const Ints c = _mm256_blend_epi32(splat(table[at[4]]), splat(table[at[5]]), 0x20);
  const Ints d = _mm256_blend_epi32(splat(table[at[6]]), splat(table[at[7]]), 0x80);
  return _mm256_blend_epi32(_mm256_blend_epi32(a, b, 0x0C), _mm256_blend_epi32(c, d, 0xC0), 0xF0);
}
inline Ints choose_by_sign(Ints sign, Ints yes, Ints no) {
  return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(no), _mm256_castsi256_ps(yes),
                                              _mm256_castsi256_ps(sign)));
}
inline Ints look_up(const void* words, Ints index) {
  const auto* table = static_cast<const std::int32_t*>(words);
  return choose_by_sign(_mm256_slli_epi32(index, 28),
                        _mm256_permutevar8x32_epi32(load(table + kLanes), index),
                        _mm256_permutevar8x32_epi32(load(table), index));
}
inline void compress(void* p, Ints a, unsigned bits) {
  store(p, _mm256_permutevar8x32_epi32(a, load(kLaneOrders.of[bits])));
}
inline void transpose(Ints (&v)[kLanes]) {
  Ints fours[kLanes];  // within each half
  for (int i = 0; i < kLanes; i += 4) {
    const Ints low01 = _mm256_unpacklo_epi32(v[i], v[i + 1]),
               low23 = _mm256_unpacklo_epi32(v[i + 2], v[i + 3]);
    const Ints high01 = _mm256_unpackhi_epi32(v[i], v[i + 1]),
               high23 = _mm256_unpackhi_epi32(v[i + 2], v[i + 3]);
    fours[i] = _mm256_unpacklo_epi64(low01, low23);
    fours[i + 1] = _mm256_unpackhi_epi64(low01, low23);
    fours[i + 2] = _mm256_unpacklo_epi64(high01, high23);
    fours[i + 3] = _mm256_unpackhi_epi64(high01, high23);
  }
  for (int i = 0; i < 4; ++i) {
    v[i] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
    v[i + 4] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
  }
}

inline Ints add(Ints a, Ints b) { return _mm256_add_epi32(a, b); }
inline Ints sub(Ints a, Ints b) { return _mm256_sub_epi32(a, b); }
inline Ints min(Ints a, Ints b) { return _mm256_min_epi32(a, b); }
inline Ints max(Ints a, Ints b) { return _mm256_max_epi32(a, b); }
inline Ints bit_and(Ints a, Ints b) { return _mm256_and_si256(a, b); }
inline Ints bit_or(Ints a, Ints b) { return _mm256_or_si256(a, b); }
inline Ints shift_left(Ints a, int n) { return _mm256_slli_epi32(a, n); }
inline Ints shift_right(Ints a, int n) { return _mm256_srli_epi32(a, n); }
inline Ints shift_signed(Ints a, int n) { return _mm256_srai_epi32(a, n); }

inline unsigned signs(Ints a) {
  return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(a)));
}
inline unsigned equal(Ints a, Ints b) { return signs(_mm256_cmpeq_epi32(a, b)); }
inline unsigned less(Ints a, Ints b) { return signs(_mm256_cmpgt_epi32(b, a)); }
inline int count_bits(unsigned bits) { return static_cast<int>(_mm_popcnt_u32(bits)); }
inline Ints if_equal(Ints a, Ints b, Ints yes, Ints no) {
  return _mm256_blendv_epi8(no, yes, _mm256_cmpeq_epi32(a, b));
}
inline Ints if_less(Ints a, Ints b, Ints yes, Ints no) {
  return choose_by_sign(_mm256_cmpgt_epi32(b, a), yes, no);
}
inline Ints least_lanes(Ints (&v)[kLanes]) {
  Ints twos[4], fours[2];
  for (int i = 0; i < 4; ++i)
    twos[i] = min(_mm256_unpacklo_epi32(v[2 * i], v[2 * i + 1]),
                  _mm256_unpackhi_epi32(v[2 * i], v[2 * i + 1]));
  for (int i = 0; i < 2; ++i)
    fours[i] = min(_mm256_unpacklo_epi64(twos[2 * i], twos[2 * i + 1]),
                   _mm256_unpackhi_epi64(twos[2 * i], twos[2 * i + 1]));
  return min(_mm256_blend_epi32(fours[0], fours[1], 0xF0),
             _mm256_permute2x128_si256(fours[0], fours[1], 0x21));
}
inline std::int32_t least_lane(Ints a) {
  __m128i half = _mm_min_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
  half = _mm_min_epi32(half, _mm_shuffle_epi32(half, 0x4E));
  return _mm_cvtsi128_si32(_mm_min_epi32(half, _mm_shuffle_epi32(half, 0xB1)));
}

inline Ints add16(Ints a, Ints b) { return _mm256_add_epi16(a, b); }
inline Ints sub16(Ints a, Ints b) { return _mm256_sub_epi16(a, b); }
inline Ints min16(Ints a, Ints b) { return _mm256_min_epi16(a, b); }
inline Ints max16(Ints a, Ints b) { return _mm256_max_epi16(a, b); }
inline Ints mul16(Ints a, Ints b) { return _mm256_mullo_epi16(a, b); }
inline Ints mul_high16(Ints a, Ints b) { return _mm256_mulhi_epi16(a, b); }
inline Ints shift_left16(Ints a, int n) { return _mm256_slli_epi16(a, n); }
inline Ints shift_signed16(Ints a, int n) { return _mm256_srai_epi16(a, n); }
inline Ints dot16(Ints a, Ints b) { return _mm256_madd_epi16(a, b); }

inline Floats load_floats(const float* p) { return _mm256_loadu_ps(p); }
inline void store(float* p, Floats a) { _mm256_storeu_ps(p, a); }
inline Floats splat_float(float value) { return _mm256_set1_ps(value); }
inline Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
inline Floats div(Floats a, Floats b) { return _mm256_div_ps(a, b); }
inline Floats square_root(Floats a) { return _mm256_sqrt_ps(a); }
inline Floats to_floats(Ints a) { return _mm256_cvtepi32_ps(a); }
inline Ints truncated(Floats a) { return _mm256_cvttps_epi32(a); }
inline Ints bits_of(Floats a) { return _mm256_castps_si256(a); }
inline Floats from_bits(Ints a) { return _mm256_castsi256_ps(a); }

#include "simd/kernels/all.inl"

// Built at compile time: an initializer would run AVX2 code on any CPU.
constexpr Kernels kTable = make_kernels("avx2");

}  // namespace

const Kernels kAvx2Kernels = kTable;
const DitheringKernels kAvx2Dithering = kDithering;
const MoreKernels kAvx2More = kMore;

}  // namespace fewhue

#if defined(__clang__)
#pragma clang attribute pop
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#endif
