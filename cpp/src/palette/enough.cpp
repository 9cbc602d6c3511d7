#include "palette/enough.hpp"

#include <algorithm>
#include <utility>

#include "base/portable_math.hpp"
#include "base/util.hpp"
#include "image/metrics.hpp"
#include "map/nearest.hpp"
#include "palette/entries.hpp"

namespace fewhue {
namespace {

// They give the error to within a few percent. More take longer in proportion.
constexpr std::size_t kJudges = 4096;
// For a palette that lacks some colour, though none of the judges.
constexpr double kLeastMse = 1e-3;
// The error falls as about this power of the colours: 2/3 if they fill a volume, and 2 on a line.
constexpr double kUsualPower = 0.9, kLeastPower = 0.5, kMostPower = 3;
// An error within this share of the goal ends the search. Nearer would take more designs.
constexpr double kNearEnough = 0.85;

double mse_of(const DesignedPalette& designed, const Survey& survey, Space space) {
  if (designed.lossless) return 0;
  Colors exact_flats;
  for (const Flat& flat : survey.flats) {
    if (flat.color != kClear && contains(designed.palette, flat.color))
      exact_flats.push_back(flat.color);
  }
  const Colors judges = thinned(survey.sample(exact_flats), kJudges);
  if (judges.empty()) return kLeastMse;
  const WorkingSpace working(space, true);
  const std::vector<std::int32_t> keys =
      nearest_keys(working.points(judges), entries_for(working.points(designed.palette)));
  const std::vector<std::uint8_t> indices(keys.begin(), keys.end());  // the low bytes
  const Image row(judges.data(), count_of(judges), 1, count_of(judges));
  return std::max(estimate_mse(row, designed.palette, indices.data()), kLeastMse);
}

}  // namespace

Design design_enough(const Survey& survey, const Request& request, double enough_mse, Job& job) {
  const auto attempt = [&](int colors) {
    job.begin_step();
    const DesignedPalette designed = design(survey, request, colors, job);
    return Design{public_palette(designed.palette, request),
                  mse_of(designed, survey, request.space)};
  };
  Design best = attempt(request.colors);
  if (enough_mse < kLeastMse) return best;

  // The secant method, on the logarithms of the colours and the error.
  const double aim = logarithm(enough_mse * (1 + kNearEnough) / 2);
  int least = std::max(fewest_colors(survey, request), 2), enough = count_of(best.palette);
  double size = logarithm(enough), error = logarithm(std::max(best.mse, kLeastMse));
  for (double power = kUsualPower; least < enough && best.mse < kNearEnough * enough_mse;) {
    const double guess = exponential(size + (error - aim) / power);
    const int colors = round_to_int(std::clamp<double>(guess, least, enough - 1));
    Design next = attempt(colors);
    const double next_size = logarithm(colors),
                 next_error = logarithm(std::max(next.mse, kLeastMse));
    power = std::clamp((error - next_error) / (next_size - size), kLeastPower, kMostPower);
    size = next_size, error = next_error;
    if (next.mse > enough_mse) {
      least = colors + 1;
    } else {
      enough = colors;
      best = std::move(next);
    }
  }
  return best;
}

}  // namespace fewhue
