// Maths libraries round exp and log differently, and learning would magnify that. These use only
// operations that IEEE 754 defines exactly, and are good to about nine digits.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

namespace fewhue {

constexpr double kLn2 = 0.6931471805599453;

// For x up to 700.
inline double exponential(double x) {
  if (x < -700) return 0;
  const double octaves = std::floor(x / kLn2 + 0.5), rest = x - octaves * kLn2;
  double series = 1;
  for (int n = 8; n > 0; --n) series = 1 + series * (rest / n);
  const auto bits = static_cast<std::uint64_t>(1023 + static_cast<int>(octaves)) << 52;
  double scale = 0;  // 2^octaves, several times as fast as ldexp
  std::memcpy(&scale, &bits, sizeof scale);
  return series * scale;
}

// For x > 0.
inline double logarithm(double x) {
  int octaves = 0;
  const double mantissa = std::frexp(x, &octaves), s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int n = 17; n > 0; n -= 2) series = 1.0 / n + series * s * s;
  return octaves * kLn2 + 2 * s * series;
}

// factor x base^exponent for an exponent under 1, to nearly all digits, by repeated square roots.
inline double times_fractional_power(double factor, double base, double exponent) {
  for (int bit = 0; bit < 48; ++bit) {
    base = std::sqrt(base);
    exponent *= 2;
    if (exponent >= 1) factor *= base, exponent -= 1;
  }
  return factor;
}

inline double portable_log2(double x) { return logarithm(x) / kLn2; }
inline double portable_exp2(double x) { return exponential(x * kLn2); }

}  // namespace fewhue
