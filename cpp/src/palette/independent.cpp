// The layers share out the entries by one greedy split of all their samples, always of the box with
// the most squared error. The clear and the opaque layer are then designed as opaque pictures are.
// The translucent one, for which no working space leaves colour unweighted, gets plain k-means.
#include "palette/independent.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/util.hpp"
#include "map/independent.hpp"

namespace fewhue {
namespace {

constexpr int kMostSamples = 1 << 14;  // of each layer; the time grows with it
constexpr int kRefits = 8;             // steps of k-means

struct Sums {
  std::int64_t count = 0;
  std::array<std::int64_t, 4> sum{}, squares{};

  void add(Rgba color) {
    ++count;
    for (int c = 0; c < 4; ++c) {
      const std::int64_t level = channel(color, c);
      sum[c] += level;
      squares[c] += level * level;
    }
  }
  // The squared error along one channel, times the count.
  std::int64_t spread(int c) const { return count * squares[c] - sum[c] * sum[c]; }
  Rgba mean() const {
    const auto at = [&](int c) { return static_cast<int>((sum[c] + count / 2) / count); };
    return pack(at(0), at(1), at(2), at(3));
  }
};

struct Box {
  Box(Layer own, Colors members, double mass_each)
      : layer(own), colors(std::move(members)), mass(mass_each) {
    for (const Rgba color : colors) sums.add(color);
    for (int c = 0; c < 4; ++c) {
      error += mass * static_cast<double>(sums.spread(c)) / static_cast<double>(sums.count);
      if (sums.spread(c) > sums.spread(axis)) axis = c;
    }
  }

  Layer layer;
  Colors colors;
  double mass, error = 0;
  Sums sums;
  int axis = 0;
};

void split_worst(std::vector<Box>& boxes, int count) {
  while (count_of(boxes) < count) {
    Box& worst = *std::max_element(boxes.begin(), boxes.end(),
                                   [](const Box& a, const Box& b) { return a.error < b.error; });
    if (worst.error == 0) return;
    Colors low = std::move(worst.colors);
    const std::int64_t mean = worst.sums.sum[worst.axis] / worst.sums.count;
    const auto middle = std::partition(
        low.begin(), low.end(), [&](Rgba color) { return channel(color, worst.axis) <= mean; });
    Colors high(middle, low.end());
    low.erase(middle, low.end());
    Box other(worst.layer, std::move(high), worst.mass);
    worst = Box(worst.layer, std::move(low), worst.mass);
    boxes.push_back(std::move(other));
  }
}

// With each colour that the survey has listed, so that rare ones get the entries that are left.
Colors sample_of(const Survey& survey) {
  Colors sample = survey.sample();
  if (count_of(sample) > kMostSamples)
    sample = resample(sample, std::vector<float>(sample.size(), 1), kMostSamples);
  append(sample, survey.distinct.colors());
  erase_where(sample, [](Rgba color) { return color == kClear; });
  return sample;
}

Colors refitted(Colors entries, const Colors& sample, const Grid& grid, Job& job) {
  const Points points = straight_points(sample.data(), count_of(sample));
  for (int step = 0; step < kRefits; ++step) {
    job.checkpoint(0);
    const auto nearest =
        nearest_entries(points, entries_for(straight_points(entries.data(), count_of(entries))));
    std::vector<Sums> members(entries.size());
    for (std::size_t i = 0; i < sample.size(); ++i) members[nearest[i]].add(sample[i]);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (members[i].count > 0) entries[i] = members[i].mean();
    }
  }
  // A grid may make an entry clear, which must not cost it its colour.
  for (Rgba& entry : entries)
    entry = (grid.snap(entry | kOpaqueBits) & ~kOpaqueBits) | (grid.snap(entry) & kOpaqueBits);
  return entries;
}

}  // namespace

void survey_layers(std::vector<Survey>& surveys, const Image& image, Job& job) {
  const AlphaKinds kinds = image.alpha_kinds(job);
  for (const Layer layer : kLayers) {
    if (has_layer(kinds, layer)) surveys[static_cast<int>(layer)].add(image.only(layer), job);
  }
}

DesignedPalette design_layers(const std::vector<Survey>& surveys, const Request& request,
                              Job& job) {
  // 1. Share out the entries. Kept colours that the opaque layer has anyway cost none.
  const Survey& opaque = surveys[static_cast<int>(Layer::opaque)];
  const Colors keep = pack(request.keep);
  std::vector<Box> boxes;
  for (const Layer layer : kLayers) {
    const Survey& survey = surveys[static_cast<int>(layer)];
    Colors sample = sample_of(survey);
    const double mass = std::max(survey.visible_pixels, 1.0) / std::max(count_of(sample), 1);
    if (&survey == &opaque) erase_where(sample, [&](Rgba color) { return contains(keep, color); });
    if (!sample.empty()) boxes.emplace_back(layer, std::move(sample), mass);
  }
  if (const int least = count_of(boxes) + count_of(keep); request.colors < least) {
    reject(
        "independent alpha needs entries for clear, translucent and opaque pixels apart: raise "
        "colors to " +
        std::to_string(least));
  }
  if (!boxes.empty()) split_worst(boxes, request.colors - count_of(keep));

  // 2. Design each layer.
  DesignedPalette all = {keep, false, 0, true};
  for (const Layer layer : kLayers) {
    const Survey& survey = surveys[static_cast<int>(layer)];
    Colors entries;
    for (const Box& box : boxes) {
      if (box.layer == layer) entries.push_back(box.sums.mean());
    }
    if (entries.empty()) continue;
    if (layer == Layer::translucent) {
      entries = refitted(entries, sample_of(survey), request.grid, job);
    } else {
      Request own = request;
      own.maps_plainly = false;
      if (layer == Layer::clear) own.keep.clear();
      // The other layers read as clear, and would take an entry.
      const int count = count_of(entries) + count_of(own.keep) + (survey.alpha.clear ? 1 : 0);
      const DesignedPalette designed = design(survey, own, std::min(count, kMaxColors), job);
      entries = designed.palette;
      erase_where(entries, [](Rgba color) { return color == kClear; });
      all.iterations = std::max(all.iterations, designed.iterations);
      all.converged = all.converged && designed.converged;
    }
    for (Rgba entry : entries) {
      if (layer == Layer::clear) entry &= ~kOpaqueBits;
      if (!contains(all.palette, entry)) all.palette.push_back(entry);
    }
  }
  return all;
}

}  // namespace fewhue
