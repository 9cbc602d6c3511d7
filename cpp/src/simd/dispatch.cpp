#include <fewhue/fewhue.hpp>

#include <cstdlib>
#include <string>
#include <vector>

#include "base/util.hpp"
#include "simd/kernels.hpp"

#if defined(FEWHUE_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(FEWHUE_X86)
#include <cpuid.h>
#endif

namespace fewhue {
namespace {

#if defined(FEWHUE_X86)
struct Registers {
  unsigned eax, ebx, ecx, edx;
};

Registers cpuid(int leaf) {
  Registers r{};
#if defined(_MSC_VER)
  __cpuidex(reinterpret_cast<int*>(&r), leaf, 0);
#else
  __cpuid_count(leaf, 0, r.eax, r.ebx, r.ecx, r.edx);
#endif
  return r;
}

// Which registers the operating system saves.
unsigned saved_state() {
#if defined(_MSC_VER) && !defined(__clang__)
  return static_cast<unsigned>(_xgetbv(0));
#else
  unsigned low = 0, high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#endif
}

bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }
#endif

// Slowest first.
std::vector<const Kernels*> supported() {
  std::vector<const Kernels*> sets = {&kScalarKernels};
#if defined(FEWHUE_X86)
  constexpr unsigned kPopcntXsaveAvx = 1U << 23 | 1U << 27 | 1U << 28, kAvx2 = 1U << 5;
  constexpr unsigned kAvx512FBw = 1U << 16 | 1U << 30, kYmmState = 0x06, kZmmState = 0xE6;
  sets.push_back(&kSse2Kernels);
  if (cpuid(0).eax < 7 || !has_all(cpuid(1).ecx, kPopcntXsaveAvx)) return sets;
  const unsigned features = cpuid(7).ebx, state = saved_state();
  if (has_all(features, kAvx2) && has_all(state, kYmmState)) sets.push_back(&kAvx2Kernels);
  if (has_all(features, kAvx2 | kAvx512FBw) && has_all(state, kZmmState)) {
    sets.push_back(&kAvx512Kernels);
  }
#elif defined(FEWHUE_NEON)
  sets.push_back(&kNeonKernels);
#endif
  return sets;
}

const Kernels* choose() {
  const std::vector<const Kernels*> sets = supported();
  const char* forced = std::getenv("FEWHUE_SIMD");
  if (forced == nullptr || *forced == '\0') return sets.back();
  std::string names;
  for (const Kernels* set : sets) {
    if (std::string(forced) == set->name) return set;
    names += (names.empty() ? "" : ", ") + std::string(set->name);
  }
  reject("FEWHUE_SIMD is '" + std::string(forced) + "', but this CPU runs only " + names);
}

}  // namespace

const Kernels& kernels() {
  static const Kernels* const chosen = choose();
  return *chosen;
}

const DitheringKernels& dithering_kernels() {
  [[maybe_unused]] const Kernels* const set = &kernels();
#if defined(FEWHUE_X86)
  if (set == &kAvx512Kernels) return kAvx512Dithering;
  if (set == &kAvx2Kernels) return kAvx2Dithering;
  if (set == &kSse2Kernels) return kSse2Dithering;
#elif defined(FEWHUE_NEON)
  if (set == &kNeonKernels) return kNeonDithering;
#endif
  return kScalarDithering;
}

const MoreKernels& more_kernels() {
  [[maybe_unused]] const Kernels* const set = &kernels();
#if defined(FEWHUE_X86)
  if (set == &kAvx512Kernels) return kAvx512More;
  if (set == &kAvx2Kernels) return kAvx2More;
  if (set == &kSse2Kernels) return kSse2More;
#elif defined(FEWHUE_NEON)
  if (set == &kNeonKernels) return kNeonMore;
#endif
  return kScalarMore;
}

std::string simd_level() { return kernels().name; }

}  // namespace fewhue
