#include "compress/score.hpp"

#include <algorithm>

#include "image/ssimulacra2.hpp"

namespace fewhue {
namespace {

constexpr std::int64_t kBlindSide = 8, kSmallSide = 64;
// A plain background raises the score. The subject alone may be this much under a goal, no more.
constexpr double kSubjectAllowance = 2.5;

}  // namespace

Score score_of(const Image& original, const Image& shown, Judge judge, Job& job) {
  const auto [whole, subject] = measure_ssimulacra2(original, shown, job, kSmallSide);
  if (judge == Judge::both) return {whole, std::min(whole, subject + kSubjectAllowance)};
  if (judge == Judge::subject) return {whole, subject};
  const std::int64_t side = std::min(original.width(), original.height());
  if (side < kBlindSide || side >= kSmallSide) return {whole, whole};
  const double lower = std::min(whole, measure_ssimulacra2(original, shown, job).whole);
  return {lower, lower};
}

}  // namespace fewhue
