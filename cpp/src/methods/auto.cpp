// fewhue's own method. It splits a sample into groups, refines their means by over-relaxed batch
// learning, moves the least useful centres into the worst clusters, and gives small accents an
// entry each. The efforts were tuned on the paper's eight images and confirmed on Kodak's.
#include <algorithm>
#include <optional>

#include "base/util.hpp"
#include "methods/auto/accents.hpp"
#include "methods/auto/clustering.hpp"
#include "methods/auto/hues.hpp"
#include "methods/method.hpp"

namespace fewhue {
namespace {

// Time grows in proportion to the samples, times the neighbours, times all the steps.
struct Effort {
  int base_samples, samples_per_color;
  int neighbours;               // the centres that each group searches
  int rounds, steps_per_round;  // centres are relocated between rounds
  int last_steps;               // after the accents are placed
  int plain_rounds;             // later ones try bolder relocations, and take back those that fail
};

// The eye does not see the last percent of squared error, which is all that RGB is asked for.
// clang-format off
//                                    base     samples  neigh-          steps    last   plain
//                                    samples  a color  bours   rounds  a round  steps  rounds
constexpr Effort kFastPerceptual   = {  2048,    6,      4,      0,      1,       2,     0};
constexpr Effort kFastRgb          = {  4096,   14,      6,      2,      2,       1,     2};
constexpr Effort kNormalPerceptual = {  8192,   48,      8,      2,      3,       2,     2};
constexpr Effort kNormalRgb        = { 12288,   96,     12,      3,      3,       3,     3};
constexpr Effort kBest             = {196608,  256,     16,     26,      7,      14,    10};
constexpr Effort kSparse           = {     0,    0,      4,      0,      1,       1,     0};
// clang-format on
// With fewer pixels for each entry, as in an icon, splitting leaves little to learn.
constexpr int kSparseSamplesPerColor = 20;

constexpr double kOverRelaxation = 1.9;  // from 2 on, a centre would swing about its mean
constexpr double kSettledLevels = 0.5;   // a smaller mean step is reported as converged
// A cluster with fewer samples, and farther than this from its neighbour, is an accent already.
constexpr int kAccentSamples = 8, kAccentLevels = 32;
// One entry in so many may go to an accent, and one centre in so many may move in a bold try.
constexpr int kEntriesPerAccent = 8, kCentresPerBoldMove = 8, kLeastBoldness = 2;
// A merge must cost less than this share of the error of the cluster that gets the centre.
constexpr double kSafeRelocation = 0.55, kBoldRelocation = 4;
// A larger palette has enough room for accents to do the same job.
constexpr int kMostColorsWithLostHues = 31;
constexpr int kMostColorsForInksAlone = 10;
constexpr int kStepsAfterTrade = 3;  // for the other centres to close the gap

enum Choice { kChoseFast, kChoseNormal, kChoseBest };

Effort effort_of(const Settings& settings, bool rgb) {
  switch (settings.integer("effort")) {
    case kChoseFast: return rgb ? kFastRgb : kFastPerceptual;
    case kChoseBest: return kBest;
    default: return rgb ? kNormalRgb : kNormalPerceptual;
  }
}

Effort effort_for(const Problem& problem) {
  const bool sparse = count_of(problem.sample) < kSparseSamplesPerColor * problem.colors;
  if (sparse && problem.settings.integer("effort") == kChoseNormal && !problem.space.is_rgb())
    return kSparse;
  return effort_of(problem.settings, problem.space.is_rgb());
}

Sampling sampling(const Settings& settings, int colors, Space space) {
  const Effort effort = effort_of(settings, space == Space::rgb);
  const int size = effort.base_samples + effort.samples_per_color * colors;
  // The census alone would double the fast effort's time.
  if (settings.integer("effort") == kChoseFast) return {size, true, false, std::nullopt};
  return {size, true, space == Space::perceptual, kSparseSamplesPerColor * colors, true};
}

class Learner {
 public:
  explicit Learner(const Problem& problem)
      : problem_(problem),
        effort_(effort_for(problem)),
        clustering_(problem.space.points(problem.sample), problem.colors,
                    problem.space.points(problem.fixed), effort_.neighbours, problem.space),
        random_(problem.seed),
        tolerance_(problem.settings.optional("tolerance")) {
    budget_ = static_cast<int>(
        problem.settings.optional("max_iterations")
            .value_or(effort_.rounds * effort_.steps_per_round + effort_.last_steps));
    effort_.last_steps = std::min(effort_.last_steps, budget_);
  }

  Proposal learn() {
    if (!problem_.start.empty()) adopt_start();
    const int main_budget = budget_ - effort_.last_steps;
    for (int round = 0; proposal_.iterations < main_budget && !settled_; ++round) {
      const int steps = std::min(effort_.steps_per_round, main_budget - proposal_.iterations);
      // Placed this early, the other centres have time to close the gaps that accents leave.
      if (round == effort_.plain_rounds - 1 && round > 1) place_accents();
      if (round >= effort_.plain_rounds && round > 0) {
        try_relocation(steps);
        continue;
      }
      if (round > 0) clustering_.relocate(kMaxColors, kSafeRelocation, 0, random_);
      run(steps);
    }
    place_accents();
    run(effort_.last_steps);
    trade_shades_for_hues();
    if (problem_.survey != nullptr && !problem_.survey->flats.empty())
      clustering_.snap_to_majorities();
    proposal_.centres = centres();
    return proposal_;
  }

 private:
  std::vector<Vec4> centres() {
    std::vector<Vec4> all;
    all.reserve(problem_.colors);
    for (int i = 0; i < clustering_.free_count(); ++i) {
      all.push_back(problem_.space.position(clustering_.clusters()[i].centre));
    }
    for (const Rgba accent : spare_accents_) all.push_back(problem_.space.position(accent));
    return all;
  }

  // The last step goes exactly to the means.
  void run(int steps) {
    clustering_.find_neighbours();
    for (int step = 1; step <= steps; ++step) {
      problem_.job.checkpoint(proposal_.iterations++, budget_);
      clustering_.assign();
      const double levels =
          clustering_.move(step == steps ? 1 : kOverRelaxation) / problem_.space.units_per_byte();
      if (problem_.history) proposal_.stages.push_back(centres());
      proposal_.converged = levels < tolerance_.value_or(kSettledLevels);
      settled_ = tolerance_ && proposal_.converged;
      if (settled_) {
        clustering_.move(1);
        return;
      }
    }
  }

  void try_relocation(int steps) {
    const Clustering::State before = clustering_.state;
    const double error = clustering_.error();
    clustering_.relocate(1 + random_.below(boldness_), kBoldRelocation, 1, random_);
    run(steps);
    if (clustering_.error() < error) return;
    clustering_.state = before;
    boldness_ = std::max(boldness_ * 3 / 4, kLeastBoldness);
  }

  // After a scene cut the start is worse than the groups' own means, and is given up.
  void adopt_start() {
    constexpr double kTolerated = 1.5;
    const Clustering::State cold = clustering_.state;
    const double cold_error = clustering_.error();
    const Points start = problem_.space.points(problem_.start);
    for (int i = 0; i < std::min(start.size(), clustering_.free_count()); ++i) {
      for (int c = 0; c < 4; ++c) clustering_.clusters()[i].centre[c] = start[i][c];
    }
    clustering_.find_neighbours();
    clustering_.assign();
    if (clustering_.error() > kTolerated * cold_error) clustering_.state = cold;
  }

  bool has_census() const { return problem_.survey != nullptr && !problem_.survey->census.empty(); }

  // In a drawing, an accent may be a mere blend where two lines cross. The trades find true inks.
  bool inks_need_all_room() const {
    const Survey& survey = *problem_.survey;
    return !problem_.space.is_rgb() && problem_.colors <= kMostColorsForInksAlone &&
           clustering_.free_count() == problem_.colors &&
           is_drawing(survey.flats, survey.visible_pixels);
  }

  void place_accents() {
    if (!has_census() || inks_need_all_room()) return;
    std::vector<Clustering::Cluster>& clusters = clustering_.clusters();
    const WorkingSpace& space = problem_.space;
    Colors palette;
    for (const auto& cluster : clusters)
      palette.push_back(space.color_at(space.position(cluster.centre)));
    for (const Rgba accent : spare_accents_) palette.push_back(accent);
    const int unfilled = problem_.colors - clustering_.free_count() - count_of(spare_accents_);
    Colors accents =
        find_accents(problem_.survey->census, palette, space, std::max(accent_room_, unfilled));
    for (int left = unfilled; left > 0 && !accents.empty(); --left, accents.pop_back()) {
      spare_accents_.push_back(accents.back());
    }
    if (accents.empty()) return;

    const Points points = space.points(accents);
    std::array<bool, kMaxColors> spared{};
    int placed = 0;
    for (const Clustering::Merge& merge : clustering_.cheapest_merges()) {
      if (placed == points.size()) break;
      const std::int64_t samples = clusters[merge.cluster].count;
      const int gap = squared_distance(palette[merge.cluster], palette[merge.neighbour]);
      const bool is_accent =
          samples > 0 && samples < kAccentSamples && gap > kAccentLevels * kAccentLevels;
      if (spared[merge.cluster] || is_accent) continue;
      spared[merge.neighbour] = true;
      clusters[merge.cluster].pin_at(points[placed++]);
      --accent_room_;
    }
  }

  void trade_shades_for_hues() {
    if (problem_.space.is_rgb() || !has_census()) return;
    const Survey& survey = *problem_.survey;
    std::vector<Clustering::Cluster>& clusters = clustering_.clusters();
    if (count_of(clusters) > kMostColorsWithLostHues || !spare_accents_.empty()) return;
    const HueFinder finder(survey.census, problem_.space,
                           is_drawing(survey.flats, survey.visible_pixels));
    for (int trades = 0; trades < clustering_.free_count(); ++trades) {
      Points palette(count_of(clusters));
      std::vector<bool> movable;
      for (int i = 0; i < palette.size(); ++i) {
        palette.set(i, clusters[i].point());
        movable.push_back(!clusters[i].pinned);
      }
      const std::optional<HueTrade> trade = finder.best_trade(palette, movable);
      if (!trade) return;
      clusters[trade->entry].pin_at(trade->hue);
      clustering_.find_neighbours();
      for (int step = 0; step < kStepsAfterTrade; ++step) {
        clustering_.assign();
        clustering_.move(1);
      }
    }
  }

  const Problem& problem_;
  Effort effort_;
  Clustering clustering_;
  Random random_;
  std::optional<double> tolerance_;
  bool settled_ = false;  // within the caller's tolerance
  int budget_ = 0;
  int accent_room_ = (problem_.colors + kEntriesPerAccent / 2) / kEntriesPerAccent;
  int boldness_ = std::max(problem_.colors / kCentresPerBoldMove,
                           kLeastBoldness);  // the most centres in one try
  Colors spare_accents_;                     // for entries that the sample had no use for
  Proposal proposal_;
};

Proposal design(const Problem& problem) { return Learner(problem).learn(); }

}  // namespace

Method auto_method() {
  OptionInfo effort;
  effort.name = "effort";
  effort.summary = "Time against quality";
  effort.choices = {"fast", "normal", "best"};
  effort.default_value = effort.choices[kChoseNormal];
  const OptionInfo tolerance = real_option("tolerance",
                                           "Stop when the centres move less than this many levels "
                                           "on average; unless given, all updates run",
                                           std::nullopt, 0, 255);
  const OptionInfo max_iterations =
      integer_option("max_iterations", "The most batch updates; the effort decides unless given",
                     std::nullopt, 1, 100000);
  return {{"auto",
           "The default: batch learning on a sample, with flat areas and small accents kept",
           "fewhue's own",
           true,
           {effort, tolerance, max_iterations}},
          design,
          {Space::perceptual, sampling, /*polish=*/true, /*stress_hue=*/true}};
}

}  // namespace fewhue
