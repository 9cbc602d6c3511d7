// fewhue's own method. It splits a sample into groups, refines their means by over-relaxed batch
// learning, moves the least useful centres into the worst clusters, and gives small accents an
// entry each. The efforts were tuned on the paper's eight images and confirmed on Kodak's.
#include <algorithm>
#include <optional>

#include "base/util.hpp"
#include "methods/auto/accents.hpp"
#include "methods/auto/clustering.hpp"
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
// So many entries may go to accents, and one in so many besides.
constexpr int kFewAccents = 6, kEntriesPerAccent = 8;
// The shades of a drawing are mostly the soft edges of its inks, and count for so much beside them.
// With three times as much, screenshots gain 3 points at 8 colours, and more lines lose their hues.
constexpr double kDrawnShadeWeight = 1.0 / 24;
// After accents are placed, the other centres close the gaps, which may lose further ones.
constexpr int kMostAccentRounds = 6, kGapSteps = 3;
// So few centres often start in the wrong places, which costs a point, and their rounds are quick.
constexpr int kFewColors = 16, kFewColorsRounds = 3;
// One centre in so many may move in a bold try.
constexpr int kCentresPerBoldMove = 8, kLeastBoldness = 2;
// A merge must cost less than this share of the error of the cluster that gets the centre.
constexpr double kSafeRelocation = 0.55, kBoldRelocation = 4;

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
  Effort effort = effort_of(problem.settings, problem.space.is_rgb());
  if (problem.colors <= kFewColors && effort.rounds > 0) effort.rounds += kFewColorsRounds;
  return effort;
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
    for (int round = 1; place_accents() && round < kMostAccentRounds; ++round) close_gaps();
    run(effort_.last_steps);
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

  // Returns whether any centre has moved to one.
  bool place_accents() {
    if (!has_census()) return false;
    const WorkingSpace& space = problem_.space;
    Colors palette;
    for (const auto& cluster : clustering_.clusters())
      palette.push_back(space.color_at(space.position(cluster.centre)));
    append(palette, spare_accents_);
    AccentFinder finder(problem_.survey->census, space, palette);
    Accent accent = finder.best();
    const int most = problem_.colors + count_of(problem_.fixed);
    for (int size = count_of(palette); accent.worth > 0 && size < most; accent = finder.best()) {
      finder.set(size++, accent.color);
      spare_accents_.push_back(accent.color);
    }
    if (accent.worth == 0) return false;

    const int room = accent_room_;
    std::vector<Clustering::Merge> merges = clustering_.cheapest_merges();
    for (; accent.worth > 0 && accent_room_ > 0; accent = finder.best(), --accent_room_) {
      const std::optional<Clustering::Merge> merge = cheapest_for(accent, merges, finder);
      if (!merge) break;
      clustering_.clusters()[merge->cluster].pin_at(space.point(accent.color));
      finder.set(merge->cluster, accent.color);
      erase_where(merges, [&](const Clustering::Merge& other) {
        return other.cluster == merge->cluster || other.cluster == merge->neighbour;
      });
    }
    return accent_room_ < room;
  }

  // The centre whose loss would show least, if the accent is worth more. Its pixels go to its
  // neighbour or to the accent.
  std::optional<Clustering::Merge> cheapest_for(const Accent& accent,
                                                const std::vector<Clustering::Merge>& merges,
                                                const AccentFinder& finder) {
    const Point point = problem_.space.point(accent.color);
    const double unit = unit_of_cost();
    std::optional<Clustering::Merge> cheapest;
    double least = accent.worth;
    for (const Clustering::Merge& merge : merges) {
      const Clustering::Cluster& cluster = clustering_.clusters()[merge.cluster];
      const auto moving =
          static_cast<double>(cluster.count * squared_distance(cluster.point(), point));
      double cost = unit * std::min(merge.cost, moving);
      if (cost >= least) continue;
      cost += finder.loss(merge.cluster, accent.color);
      if (cost < least) least = cost, cheapest = merge;
    }
    return cheapest;
  }

  // What a squared unit of error in one sample is, as an accent's worth.
  double unit_of_cost() const {
    constexpr double kUnitsPerSquaredLevel = 16;
    const Survey& survey = *problem_.survey;
    double pixels = survey.visible_pixels;
    for (const Flat& flat : survey.flats)
      pixels -= contains(problem_.fixed, flat.color) ? flat.pixels : 0;
    const double each = std::max(pixels / count_of(problem_.sample), 1.0);
    return each / kUnitsPerSquaredLevel *
           (is_drawing(survey.flats, survey.visible_pixels) ? kDrawnShadeWeight : 1);
  }

  void close_gaps() {
    clustering_.find_neighbours();
    for (int step = 0; step < kGapSteps; ++step) {
      clustering_.assign();
      clustering_.move(1);
    }
  }

  const Problem& problem_;
  Effort effort_;
  Clustering clustering_;
  Random random_;
  std::optional<double> tolerance_;
  bool settled_ = false;  // within the caller's tolerance
  int budget_ = 0;
  int accent_room_ = kFewAccents + problem_.colors / kEntriesPerAccent;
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
          {Space::perceptual, sampling, /*polish=*/true}};
}

}  // namespace fewhue
