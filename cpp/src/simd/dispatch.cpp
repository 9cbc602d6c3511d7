#include <fewhue/fewhue.hpp>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <string>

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

// The tables of one kind, for each instruction set, slowest first.
#if defined(FEWHUE_X86)
#define FEWHUE_TABLES(kind) \
  std::array { &kScalar##kind, &kSse2##kind, &kAvx2##kind, &kAvx512##kind }
#elif defined(FEWHUE_NEON)
#define FEWHUE_TABLES(kind) \
  std::array { &kScalar##kind, &kNeon##kind }
#else
#define FEWHUE_TABLES(kind) \
  std::array { &kScalar##kind }
#endif

constexpr auto kSets = FEWHUE_TABLES(Kernels);

// How many of the sets this CPU runs.
std::size_t supported() {
#if defined(FEWHUE_X86)
  constexpr unsigned kPopcntXsaveAvx = 1U << 23 | 1U << 27 | 1U << 28, kAvx2 = 1U << 5;
  constexpr unsigned kAvx512FBw = 1U << 16 | 1U << 30, kYmmState = 0x06, kZmmState = 0xE6;
  if (cpuid(0).eax < 7 || !has_all(cpuid(1).ecx, kPopcntXsaveAvx)) return 2;
  const unsigned features = cpuid(7).ebx, state = saved_state();
  if (!has_all(features, kAvx2) || !has_all(state, kYmmState)) return 2;
  if (!has_all(features, kAvx512FBw) || !has_all(state, kZmmState)) return 3;
#endif
  return kSets.size();
}

std::size_t choose() {
  const std::size_t count = supported();
  const char* forced = std::getenv("FEWHUE_SIMD");
  if (forced == nullptr || *forced == '\0') return count - 1;
  std::string names;
  for (std::size_t set = 0; set < count; ++set) {
    if (std::string(forced) == kSets[set]->name) return set;
    names += (names.empty() ? "" : ", ") + std::string(kSets[set]->name);
  }
  reject("FEWHUE_SIMD is '" + std::string(forced) + "', but this CPU runs only " + names);
}

std::size_t chosen() {
  static const std::size_t set = choose();
  return set;
}

}  // namespace

// Each names its own tables, so that a program links only the kinds that it calls.
const Kernels& kernels() { return *kSets[chosen()]; }
const DitheringKernels& dithering_kernels() { return *FEWHUE_TABLES(Dithering)[chosen()]; }
const MoreKernels& more_kernels() { return *FEWHUE_TABLES(More)[chosen()]; }

std::string simd_level() { return kernels().name; }

}  // namespace fewhue
