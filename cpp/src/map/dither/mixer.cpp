#include "map/dither/mixer.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>

#include "base/util.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/light.hpp"

namespace fewhue {
namespace {

// Inks are chosen to differ little in colour, if much in lightness: a greyish green is then black,
// white and green, and not red and green. A larger palette has closer shades of each hue, which
// give a calmer pattern.
constexpr double kPrimariesChromaCost = 3, kShadesChromaCost = 0.8;
constexpr int kMostPrimaries = 8;
// Of the mixtures of such shades, the calmest has the least fourth power of their distances, which
// rules out a few dots of a distant one. Squared chroma counts so much there; more brings light
// dots.
constexpr double kCalmChromaShare = 0.4;
// An ink would only show as specks if it lay beyond the nearest entry's neighbours, and further
// than the square of the pixel's error over this many levels.
constexpr double kGapLevels = 4;

double squared_distance(const Vector3& a, const Vector3& b) {
  return dot(minus(a, b), minus(a, b));
}

Rgba color_of_node(int node) {
  if (node >= kFirstGreyNode) return pack(1, 1, 1, 0) * (node - kFirstGreyNode) | kOpaqueBits;
  return pack(level_of_step(node % kNodeSide), level_of_step(node / kNodeSide % kNodeSide),
              level_of_step(node / kNodeSide / kNodeSide), 255);
}

}  // namespace

InkMixer::InkMixer(const Mapping& m, const GreyGuard& guard, bool keeps_greys, Mapper& mapper,
                   Gamut* gamut)
    : palette_(m.palette),
      guard_(guard),
      mapper_(mapper),
      gamut_(gamut),
      linear_light_(m.options.linear_light),
      keeps_greys_(keeps_greys),
      mixtures_(kNodes) {
  assert(any_of(palette_, is_opaque));
  mixtures_[kNoNode].last_rank = halves(0, 1);
  for (const Rgba color : palette_) {
    values_.push_back(mixing_values(color, linear_light_));
    axes_.push_back(lightness_and_chroma(values_.back(), linear_light_));
  }
  close_.resize(palette_.size());
  around_.resize(palette_.size());
}

Rgba InkMixer::fitted(Rgba color) {
  std::array<Rgba, kPad> run = {color};
  const std::array<std::int32_t, kPad> plans{};
  if (gamut_ != nullptr) gamut_->fit(run.data(), plans.data(), 1);
  return run[0];
}

// The blend's points are entries.
Blend InkMixer::blend_for(Rgba color, bool greys_only) {
  const int nearest = mapper_.nearest(color);
  if (close_[nearest] == 0) {
    double least = 4.0 * kFullValue * kFullValue;
    for (int i = 0; i < count_of(palette_); ++i) {
      const double distance = squared_distance(values_[i], values_[nearest]);
      if (distance > 0 && is_opaque(palette_[i])) least = std::min(least, distance);
    }
    close_[nearest] = kNeighbourSquares * least;
  }
  const Vector3 wanted = mixing_values(color, linear_light_),
                centre = lightness_and_chroma(wanted, linear_light_);
  const double across_gap = squared_distance(wanted, values_[nearest]) / (16 * kGapLevels);
  const double reach = std::max(close_[nearest], across_gap * across_gap);
  const double cost = greys_only                             ? 0
                      : count_of(palette_) <= kMostPrimaries ? kPrimariesChromaCost
                                                             : kShadesChromaCost;
  std::array<int, kMaxColors> entry_at;
  int count = 0;
  for (int i = 0; i < count_of(palette_); ++i) {
    const bool allowed = squared_distance(values_[i], wanted) <= reach && is_opaque(palette_[i]) &&
                         (!greys_only || guard_.shows_greys(i));
    if (i != nearest && !allowed) continue;
    const Vector3 step = minus(axes_[i], centre);
    around_[count] = {step[0], cost * step[1], cost * step[2]};
    entry_at[count++] = i;
  }
  Blend blend = nearest_blend(around_.data(), count);
  if (count_of(palette_) > kMostPrimaries) {
    std::array<double, kMaxColors> costs;
    for (int i = 0; i < count; ++i) {
      const auto [lighter, u, v] = around_[i];
      const double squared = lighter * lighter + kCalmChromaShare * (u * u + v * v);
      costs[i] = squared * squared;
    }
    calm_blend(around_.data(), costs.data(), count, blend);
  }
  for (int i = 0; i < blend.count; ++i) blend.points[i] = entry_at[blend.points[i]];
  return blend;
}

Mixture InkMixer::solve(int node) {
  const Rgba own = color_of_node(node), color = node >= kFirstGreyNode ? own : fitted(own);
  // A node that is near grey itself stands for tinted pixels, and must keep its tint.
  const bool turned_grey =
      keeps_greys_ && chroma(own) > kGreyChroma && chroma(color) <= kGreyChroma;
  Blend blend = blend_for(color, node >= kFirstGreyNode || turned_grey);

  // Darkest first, so that patterns join up across a gradient. Unused places come before.
  std::array<int, 4> order = {0, 1, 2, 3};
  const auto lightness = [&](int i) { return i < blend.count ? axes_[blend.points[i]][0] : -1; };
  for (const int i : {1, 2, 3, 1, 2, 1}) {
    if (lightness(order[i]) < lightness(order[i - 1])) std::swap(order[i], order[i - 1]);
  }
  std::fill(blend.shares.begin() + blend.count, blend.shares.end(), 0);
  const auto main =
      std::max_element(blend.shares.begin(), blend.shares.end()) - blend.shares.begin();

  Mixture mixture{};
  std::array<int, 4> ends{};
  double share = 0;
  bool past_main = false;
  for (int k = 0; k < 4; ++k) {
    const int i = order[k];
    // A light entry's start must be negative. If it has no rank, the one before fills its place.
    const bool rankless = past_main && ends[k - 1] == 0;
    if (rankless) ends[k - 1] = -1;
    const Rgba entry = rankless ? channel(mixture.entries, k - 1) : blend.points[i];
    mixture.entries |= entry << 8 * k;
    past_main = past_main || i == main;
    share += blend.shares[i];
    ends[k] = round_to_int(share * kTileRanks) - (past_main ? kTileRanks : 0);
  }
  const double error = std::sqrt(
      squared_distance(mixing_values(color, linear_light_), values_[blend.points[main]]) / 3);
  mixture.first_ranks = halves(ends[0], ends[1]);
  mixture.last_rank = halves(ends[2], std::max(static_cast<int>(error), 1));
  return mixture;
}

void InkMixer::mix(const std::int32_t* nodes, const OrderedRun& run) {
  for (int done = 0; (done = dithering_kernels().ordered.pick_inks(mixtures_.data(), nodes, done,
                                                                   run)) < run.count;) {
    for (int i = done; i < std::min(done + kPad, run.count); ++i) {
      Mixture& mixture = mixtures_[nodes[i]];
      if (high_half(mixture.last_rank) == 0) mixture = solve(nodes[i]);
    }
  }
}

}  // namespace fewhue
