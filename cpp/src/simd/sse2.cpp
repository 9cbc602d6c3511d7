// scalar.cpp says what each operation does.
#include "simd/kernels.hpp"

#if defined(FEWHUE_X86)
#include <emmintrin.h>

namespace fewhue {
namespace {

constexpr int kLanes = 4;
using Ints = __m128i;
using Floats = __m128;

inline Ints load(const void* p) { return _mm_loadu_si128(static_cast<const Ints*>(p)); }
inline void store(void* p, Ints a) { _mm_storeu_si128(static_cast<Ints*>(p), a); }
inline Ints splat(std::int32_t value) { return _mm_set1_epi32(value); }

inline Ints load_rgb(const std::uint8_t* p) {
  const Ints a = load(p);
  return _mm_unpacklo_epi64(_mm_unpacklo_epi32(a, _mm_srli_si128(a, 3)),
                            _mm_unpacklo_epi32(_mm_srli_si128(a, 6), _mm_srli_si128(a, 9)));
}
inline Ints load_rgba(const std::uint8_t* p) { return load(p); }
inline Ints load_bytes(const std::uint8_t* p) { return _mm_setr_epi32(p[0], p[1], p[2], p[3]); }
inline void store_bytes(std::uint8_t* p, Ints a) {
  const Ints words = _mm_packs_epi32(a, a);
  const int bytes = _mm_cvtsi128_si32(_mm_packus_epi16(words, words));
  std::memcpy(p, &bytes, sizeof bytes);
}
inline void transpose(Ints (&v)[kLanes]) {
  const Ints low01 = _mm_unpacklo_epi32(v[0], v[1]), high01 = _mm_unpackhi_epi32(v[0], v[1]);
  const Ints low23 = _mm_unpacklo_epi32(v[2], v[3]), high23 = _mm_unpackhi_epi32(v[2], v[3]);
  v[0] = _mm_unpacklo_epi64(low01, low23);
  v[1] = _mm_unpackhi_epi64(low01, low23);
  v[2] = _mm_unpacklo_epi64(high01, high23);
  v[3] = _mm_unpackhi_epi64(high01, high23);
}

inline Ints add(Ints a, Ints b) { return _mm_add_epi32(a, b); }
inline Ints sub(Ints a, Ints b) { return _mm_sub_epi32(a, b); }
inline Ints bit_and(Ints a, Ints b) { return _mm_and_si128(a, b); }
inline Ints bit_or(Ints a, Ints b) { return _mm_or_si128(a, b); }
inline Ints blend(Ints mask, Ints yes, Ints no) {
  return bit_or(bit_and(mask, yes), _mm_andnot_si128(mask, no));
}
inline Ints min(Ints a, Ints b) { return blend(_mm_cmplt_epi32(a, b), a, b); }
inline Ints max(Ints a, Ints b) { return blend(_mm_cmplt_epi32(a, b), b, a); }
inline Ints shift_left(Ints a, int n) { return _mm_slli_epi32(a, n); }
inline Ints shift_right(Ints a, int n) { return _mm_srli_epi32(a, n); }
inline Ints shift_signed(Ints a, int n) { return _mm_srai_epi32(a, n); }

inline unsigned signs(Ints a) {
  return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(a)));
}
inline unsigned equal(Ints a, Ints b) { return signs(_mm_cmpeq_epi32(a, b)); }
inline unsigned less(Ints a, Ints b) { return signs(_mm_cmplt_epi32(a, b)); }
inline Ints if_equal(Ints a, Ints b, Ints yes, Ints no) {
  return blend(_mm_cmpeq_epi32(a, b), yes, no);
}
inline Ints if_less(Ints a, Ints b, Ints yes, Ints no) {
  return blend(_mm_cmplt_epi32(a, b), yes, no);
}
inline std::int32_t least_lane(Ints a) {
  a = min(a, _mm_shuffle_epi32(a, 0x4E));
  return _mm_cvtsi128_si32(min(a, _mm_shuffle_epi32(a, 0xB1)));
}

inline Ints add16(Ints a, Ints b) { return _mm_add_epi16(a, b); }
inline Ints sub16(Ints a, Ints b) { return _mm_sub_epi16(a, b); }
inline Ints min16(Ints a, Ints b) { return _mm_min_epi16(a, b); }
inline Ints max16(Ints a, Ints b) { return _mm_max_epi16(a, b); }
inline Ints mul16(Ints a, Ints b) { return _mm_mullo_epi16(a, b); }
inline Ints mul_high16(Ints a, Ints b) { return _mm_mulhi_epi16(a, b); }
inline Ints shift_left16(Ints a, int n) { return _mm_slli_epi16(a, n); }
inline Ints shift_signed16(Ints a, int n) { return _mm_srai_epi16(a, n); }
inline Ints dot16(Ints a, Ints b) { return _mm_madd_epi16(a, b); }

inline Floats load_floats(const float* p) { return _mm_loadu_ps(p); }
inline void store(float* p, Floats a) { _mm_storeu_ps(p, a); }
inline Floats splat_float(float value) { return _mm_set1_ps(value); }
inline Floats add(Floats a, Floats b) { return _mm_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm_mul_ps(a, b); }
inline Floats div(Floats a, Floats b) { return _mm_div_ps(a, b); }
inline Floats square_root(Floats a) { return _mm_sqrt_ps(a); }
inline Floats to_floats(Ints a) { return _mm_cvtepi32_ps(a); }
inline Ints truncated(Floats a) { return _mm_cvttps_epi32(a); }
inline Ints bits_of(Floats a) { return _mm_castps_si128(a); }
inline Floats from_bits(Ints a) { return _mm_castsi128_ps(a); }

#include "simd/four_lanes.inl"
// Uses all of the above.
#include "simd/kernels/all.inl"

}  // namespace

const Kernels kSse2Kernels = make_kernels("sse2");
const DitheringKernels kSse2Dithering = kDithering;
const MoreKernels kSse2More = kMore;

}  // namespace fewhue
#endif
