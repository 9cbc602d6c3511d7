#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/color_set.hpp"
#include "base/util.hpp"
#include "map/index_counter.hpp"
#include "map/nearest.hpp"
#include "palette/entries.hpp"
#include "palette/request.hpp"
#include "survey/masses.hpp"
#include "survey/spots.hpp"

namespace fewhue {
namespace {

// The search for the best centres takes most of the time, in proportion to its sample. A step of
// k-means on the largest sample then removes most of a small sample's noise.
constexpr int kSamplesPerDominant = 1024, kLeastSamples = 1 << 12, kMostSamples = 1 << 15;

Options relevant(const Options& given) {
  Options options;
  options.colors = given.colors;
  options.space = given.space.value_or(Space::rgb);
  options.seed = given.seed;
  options.progress = given.progress;
  options.method_options = {{"effort", std::string("best")}};
  return options;
}

// About `count` colours, in proportion to their mass.
Colors sample_of(const WeightedColors& all, int count, std::uint64_t seed) {
  if (all.masses.empty()) {
    Random random(seed);
    const Spots spots = stratified_spots(count_of(all.colors), count, random);
    Colors sample(spots.at.size());
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = all.colors[spots.at[i]];
    return sample;
  }
  const double total = std::accumulate(all.masses.begin(), all.masses.end(), 0.0);
  std::vector<float> shares(all.masses.size());
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = static_cast<float>(all.masses[i] / total);
  return resample(all.colors, shares, count);
}

// The mass of the colours that are nearest to each entry.
std::vector<double> masses_won(const WeightedColors& all, const Colors& entries,
                               const WorkingSpace& space) {
  const std::vector<std::uint8_t> indices =
      Mapper(entries, space, count_of(all.colors)).map(all.colors);
  if (all.masses.empty()) {
    IndexCounter counter(count_of(entries));
    counter.add(indices.data(), count_of(indices));
    std::vector<std::int64_t> counts(entries.size());
    counter.add_to(counts);
    return {counts.begin(), counts.end()};
  }
  std::vector<double> masses(entries.size());
  for (std::size_t i = 0; i < indices.size(); ++i) masses[indices[i]] += all.masses[i];
  return masses;
}

Colors learn_entries(const WeightedColors& all, const Request& request, const WorkingSpace& space,
                     Job& job) {
  const int count = std::clamp(kSamplesPerDominant * request.colors, kLeastSamples, kMostSamples);
  const Colors none, sample = sample_of(all, count, request.seed);
  const Proposal proposal = request.method.design(
      {sample, 1, space, request.colors, none, request.settings, request.seed, job, none, nullptr});
  Colors entries;
  for (const Vec4& centre : proposal.centres) entries.push_back(space.color_at(centre));
  return entries;
}

}  // namespace

struct ColorTally::State {
  explicit State(const Options& given) : options(relevant(given)), request(options) {}

  Options options;
  Request request;
  Masses masses;
};

ColorTally::ColorTally(const Options& options) : state_(std::make_unique<State>(options)) {}
ColorTally::ColorTally(ColorTally&&) noexcept = default;
ColorTally& ColorTally::operator=(ColorTally&&) noexcept = default;
ColorTally::~ColorTally() = default;

void ColorTally::add(const ImageView& view) {
  Job job(state_->options);
  state_->masses.add(Image(view, job), job);
}

std::vector<DominantColor> ColorTally::dominant_colors() const {
  const Request& request = state_->request;
  WeightedColors spare;
  const WeightedColors& all = state_->masses.contents(spare);
  if (all.colors.empty()) return {};
  ColorSet distinct;
  distinct.add(all.colors.data(), count_of(all.colors));

  const WorkingSpace space(request.space, false);
  const Colors none, sample = sample_of(all, kMostSamples, request.seed);
  const EntryEditor editor(sample, space, none, request.grid);
  Colors entries = distinct.colors();
  if (count_of(entries) > request.colors) {
    Job job(state_->options);
    entries = learn_entries(all, request, space, job);
    editor.refit(entries);
  }

  // An entry without pixels makes way for a colour of the image, which has at least its own.
  std::vector<DominantColor> found;
  while (count_of(found) < std::min(request.colors, count_of(distinct.colors()))) {
    editor.top_up(entries, request.colors, distinct.colors(), request.seed);
    const std::vector<double> masses = masses_won(all, entries, space);
    const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
    found.clear();
    Colors used;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (masses[i] == 0) continue;
      found.push_back({unpack(entries[i]), masses[i] / total});
      used.push_back(entries[i]);
    }
    entries = std::move(used);
  }
  std::stable_sort(found.begin(), found.end(), [](const DominantColor& a, const DominantColor& b) {
    return a.share > b.share;
  });
  return found;
}

}  // namespace fewhue
