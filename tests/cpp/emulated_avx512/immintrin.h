// Stands in for the compiler's header: AVX-512 in portable code, from SIMDe.
#pragma once
#pragma GCC system_header

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

// SIMDe 0.7 lacks the rest, which follow Intel's descriptions.
using __mmask16 = simde__mmask16;

namespace emulated {

using Lanes = std::array<std::int32_t, 16>;
using Reals = std::array<float, 16>;
using Bytes = std::array<std::uint8_t, 16>;

template <class To, class From>
To cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <class To, class From>
To convert_each(const From& from) {
  To to;
  std::copy(from.begin(), from.end(), to.begin());
  return to;
}

inline __m512i gather(__m512i index, const void* base, std::ptrdiff_t scale) {
  Lanes lanes = cast<Lanes>(index);
  for (auto& lane : lanes) std::memcpy(&lane, static_cast<const char*>(base) + lane * scale, 4);
  return cast<__m512i>(lanes);
}

inline __m512i shift_signed(__m512i a, __m128i count) {
  const auto bits = std::min<std::uint64_t>(cast<std::array<std::uint64_t, 2>>(count)[0], 31);
  Lanes lanes = cast<Lanes>(a);
  for (auto& lane : lanes) lane >>= bits;
  return cast<__m512i>(lanes);
}

inline std::int32_t least(__m512i a) {
  const Lanes lanes = cast<Lanes>(a);
  return *std::min_element(lanes.begin(), lanes.end());
}

inline __m128i narrow(__m512i a) { return cast<__m128i>(convert_each<Bytes>(cast<Lanes>(a))); }
inline __m512i widen(__m128i a) { return cast<__m512i>(convert_each<Lanes>(cast<Bytes>(a))); }
inline __m512 to_floats(__m512i a) { return cast<__m512>(convert_each<Reals>(cast<Lanes>(a))); }
inline __m512i truncate(__m512 a) { return cast<__m512i>(convert_each<Lanes>(cast<Reals>(a))); }

}  // namespace emulated

#define _mm512_i32gather_epi32 emulated::gather
#define _mm512_sra_epi32 emulated::shift_signed
#define _mm512_reduce_min_epi32 emulated::least
#define _mm512_cvtepi32_epi8 emulated::narrow
#define _mm512_cvtepu8_epi32 emulated::widen
#define _mm512_cvtepi32_ps emulated::to_floats
#define _mm512_cvttps_epi32 emulated::truncate
#define _mm_popcnt_u32 __builtin_popcount

// SIMDe 0.7.4 gives this alias the wrong arguments.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
