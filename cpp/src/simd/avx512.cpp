// scalar.cpp says what each operation does, and avx2.cpp why the headers come first.
#include "simd/kernels.hpp"

#if defined(FEWHUE_X86)
#if defined(__GNUC__) && !defined(__clang__)
// GCC 12 warns about the deliberately undefined operands in its own header.
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include "simd/x86_intrinsics.hpp"

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,popcnt"))), \
                             apply_to = function)
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC target("avx512f,avx512bw,popcnt")
#endif

namespace fewhue {
namespace {

constexpr int kLanes = 16;
using Ints = __m512i;
using Floats = __m512;

inline Ints load(const void* p) { return _mm512_loadu_si512(p); }
inline void store(void* p, Ints a) { _mm512_storeu_si512(p, a); }
inline Ints splat(std::int32_t value) { return _mm512_set1_epi32(value); }

inline Ints load_rgb(const std::uint8_t* p) {
  static constexpr std::int32_t kWords[kLanes] = {0, 1, 2, 2, 3, 4,  5,  5,
                                                  6, 7, 8, 8, 9, 10, 11, 11};
  const Ints order = _mm512_broadcast_i32x4(_mm_setr_epi32(0x020100, 0x050403, 0x080706, 0x0B0A09));
  return _mm512_shuffle_epi8(_mm512_permutexvar_epi32(load(kWords), load(p)), order);
}
inline Ints load_rgba(const std::uint8_t* p) { return load(p); }
inline Ints load_bytes(const std::uint8_t* p) {
  return _mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p)));
}
inline void store_bytes(std::uint8_t* p, Ints a) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(p), _mm512_cvtepi32_epi8(a));
}
inline Ints gather(const void* words, Ints index) {
  return _mm512_i32gather_epi32(index, words, 4);
}
inline Ints look_up(const void* words, Ints index) {
  return _mm512_permutexvar_epi32(index, load(words));
}
// Compressing straight to memory is microcoded on AMD.
inline void compress(void* p, Ints a, unsigned bits) {
  store(p, _mm512_maskz_compress_epi32(static_cast<__mmask16>(bits), a));
}
// Four rounds of interleaving vector i with vector i + 8.
inline void transpose(Ints (&v)[kLanes]) {
  static constexpr std::int32_t kLow[kLanes] = {0, 16, 1, 17, 2, 18, 3, 19,
                                                4, 20, 5, 21, 6, 22, 7, 23};
  const Ints low = load(kLow), high = _mm512_add_epi32(low, splat(8));
  for (int round = 0; round < 4; ++round) {
    Ints mixed[kLanes];
    for (int i = 0; i < kLanes; i += 2) {
      mixed[i] = _mm512_permutex2var_epi32(v[i / 2], low, v[i / 2 + 8]);
      mixed[i + 1] = _mm512_permutex2var_epi32(v[i / 2], high, v[i / 2 + 8]);
    }
    for (int i = 0; i < kLanes; ++i) v[i] = mixed[i];
  }
}

inline __m128i by(int n) { return _mm_cvtsi32_si128(n); }
inline Ints add(Ints a, Ints b) { return _mm512_add_epi32(a, b); }
inline Ints sub(Ints a, Ints b) { return _mm512_sub_epi32(a, b); }
inline Ints min(Ints a, Ints b) { return _mm512_min_epi32(a, b); }
inline Ints max(Ints a, Ints b) { return _mm512_max_epi32(a, b); }
inline Ints bit_and(Ints a, Ints b) { return _mm512_and_si512(a, b); }
inline Ints bit_or(Ints a, Ints b) { return _mm512_or_si512(a, b); }
inline Ints shift_left(Ints a, int n) { return _mm512_sll_epi32(a, by(n)); }
inline Ints shift_right(Ints a, int n) { return _mm512_srl_epi32(a, by(n)); }
inline Ints shift_signed(Ints a, int n) { return _mm512_sra_epi32(a, by(n)); }

inline unsigned equal(Ints a, Ints b) { return _mm512_cmpeq_epi32_mask(a, b); }
inline unsigned less(Ints a, Ints b) { return _mm512_cmpgt_epi32_mask(b, a); }
inline int count_bits(unsigned bits) { return static_cast<int>(_mm_popcnt_u32(bits)); }
inline Ints if_equal(Ints a, Ints b, Ints yes, Ints no) {
  return _mm512_mask_blend_epi32(_mm512_cmpeq_epi32_mask(a, b), no, yes);
}
inline Ints if_less(Ints a, Ints b, Ints yes, Ints no) {
  return _mm512_mask_blend_epi32(_mm512_cmpgt_epi32_mask(b, a), no, yes);
}
// The lesser of each two neighbouring lanes: those of `a`, and then those of `b`.
inline Ints fold(Ints a, Ints b) {
  static constexpr std::int32_t kEven[kLanes] = {0,  2,  4,  6,  8,  10, 12, 14,
                                                 16, 18, 20, 22, 24, 26, 28, 30};
  const Ints even = load(kEven), odd = add(even, splat(1));
  return min(_mm512_permutex2var_epi32(a, even, b), _mm512_permutex2var_epi32(a, odd, b));
}
inline Ints least_lanes(Ints (&v)[kLanes]) {
  Ints eight[8], four[4], two[2];
  for (int i = 0; i < 8; ++i) eight[i] = fold(v[2 * i], v[2 * i + 1]);
  for (int i = 0; i < 4; ++i) four[i] = fold(eight[2 * i], eight[2 * i + 1]);
  for (int i = 0; i < 2; ++i) two[i] = fold(four[2 * i], four[2 * i + 1]);
  return fold(two[0], two[1]);
}
inline std::int32_t least_lane(Ints a) { return _mm512_reduce_min_epi32(a); }

inline Ints add16(Ints a, Ints b) { return _mm512_add_epi16(a, b); }
inline Ints sub16(Ints a, Ints b) { return _mm512_sub_epi16(a, b); }
inline Ints min16(Ints a, Ints b) { return _mm512_min_epi16(a, b); }
inline Ints max16(Ints a, Ints b) { return _mm512_max_epi16(a, b); }
inline Ints mul16(Ints a, Ints b) { return _mm512_mullo_epi16(a, b); }
inline Ints mul_high16(Ints a, Ints b) { return _mm512_mulhi_epi16(a, b); }
inline Ints shift_left16(Ints a, int n) { return _mm512_sll_epi16(a, by(n)); }
inline Ints shift_signed16(Ints a, int n) { return _mm512_sra_epi16(a, by(n)); }
inline Ints dot16(Ints a, Ints b) { return _mm512_madd_epi16(a, b); }

inline Floats load_floats(const float* p) { return _mm512_loadu_ps(p); }
inline void store(float* p, Floats a) { _mm512_storeu_ps(p, a); }
inline Floats splat_float(float value) { return _mm512_set1_ps(value); }
inline Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
inline Floats div(Floats a, Floats b) { return _mm512_div_ps(a, b); }
inline Floats square_root(Floats a) { return _mm512_sqrt_ps(a); }
inline Floats to_floats(Ints a) { return _mm512_cvtepi32_ps(a); }
inline Ints truncated(Floats a) { return _mm512_cvttps_epi32(a); }
inline Ints bits_of(Floats a) { return _mm512_castps_si512(a); }
inline Floats from_bits(Ints a) { return _mm512_castsi512_ps(a); }

#include "simd/kernels/all.inl"

constexpr Kernels kTable = make_kernels("avx512");

}  // namespace

const Kernels kAvx512Kernels = kTable;
const DitheringKernels kAvx512Dithering = kDithering;
const MoreKernels kAvx512More = kMore;

}  // namespace fewhue

#if defined(__clang__)
#pragma clang attribute pop
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#endif
