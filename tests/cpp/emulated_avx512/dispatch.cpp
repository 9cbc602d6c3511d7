// Takes the place of the static library's dispatch, and always picks the AVX-512 kernels, compiled
// here against the stand-in <immintrin.h>.
#include <immintrin.h>
#include <fewhue/fewhue.hpp>

#include "simd/kernels.hpp"

// With no compiler to recognise, the file asks for no target, and so runs on any x86 CPU.
#undef __clang__
#undef __GNUC__
#include "simd/avx512.cpp"

namespace fewhue {

const Kernels& kernels() { return kAvx512Kernels; }
const DitheringKernels& dithering_kernels() { return kAvx512Dithering; }
const MoreKernels& more_kernels() { return kAvx512More; }
std::string simd_level() { return kernels().name; }

}  // namespace fewhue
