#include "animation/stress.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/util.hpp"
#include "compress/search_plan.hpp"

namespace fewhue {
namespace {

// What is added to a weight of 1 where little moves; half of it where the mean change, in levels,
// is kHalfMotion times the root of lambda; and more where nothing does, as it gets no second
// chance.
constexpr double kStillStress = 0.5;
constexpr double kHalfMotion = 1;
constexpr double kFrozenStress = 0.5;

int sum_of_differences(const Rgba* a, const Rgba* b, int count) {
  const auto *x = reinterpret_cast<const unsigned char*>(a),
             *y = reinterpret_cast<const unsigned char*>(b);
  int sum = 0;
  for (int i = 0; i < 4 * count; ++i) sum += std::abs(x[i] - y[i]);
  return sum;
}

}  // namespace

Bytes stress_of(const Screen& screen, const Rect& rect, const Rgba* next, double lambda) {
  const std::int64_t stride = screen.whole().width();
  const Rgba* now = screen.source_at(screen.whole());
  const double half = kHalfMotion * std::sqrt(lambda);
  Bytes stress;
  for (std::int64_t top = rect.top; top < rect.bottom; top += kStressSide) {
    const auto rows = static_cast<int>(std::min<std::int64_t>(kStressSide, rect.bottom - top));
    for (std::int64_t left = rect.left; left < rect.right; left += kStressSide) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kStressSide, rect.right - left));
      int sum = 0;
      for (int row = 0; row < rows && next != nullptr; ++row) {
        const std::int64_t at = (top + row) * stride + left;
        sum += count == kStressSide ? sum_of_differences(now + at, next + at, kStressSide)
                                    : sum_of_differences(now + at, next + at, count);
      }
      const double motion = next == nullptr ? 1 : sum / (3.0 * rows * count * half);
      const double factor =
          1 + kStillStress / (1 + motion * motion) + (motion == 0 ? kFrozenStress : 0);
      stress.push_back(
          static_cast<std::uint8_t>(std::min(round_to_int(kUnitStress * factor), 255)));
    }
  }
  return stress;
}

}  // namespace fewhue
