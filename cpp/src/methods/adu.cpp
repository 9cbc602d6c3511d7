// M. E. Celebi, S. Hwang and Q. Wen, "Color quantization using the adaptive distributing units
// algorithm", The Imaging Science Journal 62(2), 2014, after Uchiyama and Arbib. Nothing was tuned.
#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/util.hpp"
#include "methods/shared/contest.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

Proposal design(const Problem& problem) {
  const std::vector<Pixel> pixels = problem.space.pixels(problem.sample);
  const auto rate = static_cast<float>(problem.settings.number("rate"));
  const auto wins_to_split =
      static_cast<int>(problem.settings.optional("wins").value_or(400 * std::sqrt(problem.colors)));

  Tally all;
  for (const Pixel pixel : pixels) all.add(pixel);
  Contest units(problem, {all.mean()}, kLift);
  std::vector<std::int32_t> wins_left(problem.colors, wins_to_split);
  const Routine routine = {rate, nullptr, nullptr, wins_left.data()};
  Random random(problem.seed);
  // Drawn ahead, so that the cache misses overlap.
  std::vector<Pixel> drawn(wins_to_split);

  // With very few colours, 2 colors - 3 iterations would end at the last split.
  Training training(problem, std::max(2 * problem.colors - 3, problem.colors + 2));
  while (training.goes_on(units.weights(), units.size() == problem.colors)) {
    for (Pixel& pixel : drawn) pixel = pixels[random.below(count_of(pixels))];
    units.present(drawn, training, &routine, [&](int /*pixel*/, const Vec4& x, int winner) {
      units.pull(x, winner, rate);
      if (--wins_left[winner] > 0) return;
      wins_left[winner] = wins_to_split;
      if (units.size() < problem.colors) units.append(units[winner]);
    });
  }
  return training.result();
}

}  // namespace

Method adu_method() {
  return {{"adu", "Competitive learning from one unit; a unit that wins often splits in two",
           "Celebi, Hwang and Wen, 2014", false,
           with_stopping(
               {real_option("rate", "How far the winner moves toward a pixel", 0.015, 0.0001, 1),
                integer_option("wins",
                               "The wins at which a unit splits, and the pixels in an iteration; "
                               "400 sqrt(colors) unless given",
                               std::nullopt, 1, 100000)},
               0, std::nullopt)},
          design};
}

}  // namespace fewhue
