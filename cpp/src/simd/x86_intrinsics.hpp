// The intrinsics of every instruction set that a kernel may use, whatever the baseline is.
#pragma once

#include <immintrin.h>

// Before version 19, clang-cl's <immintrin.h> leaves out all that /arch does not allow.
#if defined(_MSC_VER) && defined(__clang__) && __clang_major__ < 19
// clang-format off: each needs those before it
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
// clang-format on
#endif
