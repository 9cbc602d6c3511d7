#include "survey/spots.hpp"

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kBatch = 256;

// Calls visit(first, count, cross) for batches of spots. Of `cross`, the first kArms hold their
// colours, and those `reach` to the left, right, top and bottom.
template <int kArms, class Visit>
void for_each_cross(const Image& image, const std::vector<std::int64_t>& at, int reach,
                    Visit visit) {
  std::array<std::array<std::ptrdiff_t, kBatch>, 5> offsets;
  std::array<std::array<Rgba, kBatch + kPad>, 5> colors{};
  const Rgba* const cross[5] = {colors[0].data(), colors[1].data(), colors[2].data(),
                                colors[3].data(), colors[4].data()};
  const std::int64_t width = image.width(), height = image.height();
  const std::ptrdiff_t across = image.offset(1, 0), down = image.offset(0, 1);
  std::int64_t y = 0, row_start = 0;
  for (int first = 0; first < count_of(at); first += kBatch) {
    const int count = std::min(kBatch, count_of(at) - first);
    for (int i = 0; i < count;) {
      if (at[first + i] - row_start >= width) {
        y = at[first + i] / width;
        row_start = y * width;
      }
      const std::ptrdiff_t row = y * down;
      const std::ptrdiff_t above = y >= reach ? reach * down : 0;
      const std::ptrdiff_t below = y + reach < height ? reach * down : 0;
      for (std::int64_t x = 0; i < count && (x = at[first + i] - row_start) < width; ++i) {
        const std::ptrdiff_t centre = row + x * across;
        offsets[0][i] = centre;
        if (kArms == 1) continue;
        offsets[1][i] = centre - (x >= reach ? reach * across : 0);
        offsets[2][i] = centre + (x + reach < width ? reach * across : 0);
        if (kArms == 3) continue;
        offsets[3][i] = centre - above;
        offsets[4][i] = centre + below;
      }
    }
    for (int arm = 0; arm < kArms; ++arm) {
      image.gather(offsets[arm].data(), count, colors[arm].data());
    }
    visit(first, count, cross);
  }
}

// Calls visit(pixel number, weight) for each visible pixel that has weight.
template <class Visit>
void for_each_weight(const Image& image, Job& job, Visit visit) {
  RunOf<Rgba> pixels;
  pixels.fill(kOpaqueBits);
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    if (image.has_alpha_channel()) image.read(start, count, pixels.data());
    const float* weights = image.weights() + start;
    for (int i = 0; i < count; ++i) {
      const float weight = weights[i];
      if (weight > 0 && pixels[i] != kClear) visit(start + i, weight);
    }
  });
}

}  // namespace

Spots stratified_spots(std::int64_t total, int count, Random& random) {
  assert(total >= 0 && count > 0);
  Spots spots;
  spots.at.resize(static_cast<std::size_t>(std::min<std::int64_t>(total, count)));
  if (total <= count) {
    std::iota(spots.at.begin(), spots.at.end(), 0);
    return spots;
  }
  const auto step = (static_cast<std::uint64_t>(total) << 12) / static_cast<std::uint64_t>(count);
  std::uint64_t stratum = 0, jitter = random.next();
  for (std::int64_t& at : spots.at) {
    jitter = jitter * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
    at = static_cast<std::int64_t>((stratum + ((jitter >> 52) * step >> 12)) >> 12);
    stratum += step;
  }
  spots.pixels_each = static_cast<double>(total) / count;
  return spots;
}

Spots uniform_spots(const Image& image, int count, Random& random) {
  return stratified_spots(image.size(), count, random);
}

Spots foreground_spots(const Image& image, const std::array<Rgba, 4>& background, int count,
                       Random& random, Job& job) {
  RunOf<Rgba> pixels{};
  RunOf<std::int32_t> positions{};
  const auto find = [&](std::int64_t start) {
    const auto length = static_cast<int>(std::min<std::int64_t>(kRun, image.size() - start));
    image.read(start, length, pixels.data());
    return kernels().pixel.find_foreground(pixels.data(), length, background.data(),
                                           positions.data());
  };
  std::vector<std::uint16_t> run_counts;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int) {
    run_counts.push_back(static_cast<std::uint16_t>(find(start)));
  });

  // Draw ranks among the foreground, and read again only the runs that hold one.
  Spots spots = stratified_spots(
      std::accumulate(run_counts.begin(), run_counts.end(), std::int64_t{0}), count, random);
  auto next = spots.at.begin();
  std::int64_t before = 0, start = 0;
  for (const int in_run : run_counts) {
    if (next != spots.at.end() && *next < before + in_run) {
      // Fewer than before only if another thread is writing to the image.
      const int found = find(start);
      for (; next != spots.at.end() && *next < before + in_run; ++next) {
        *next = start + (found == in_run ? positions[*next - before] : 0);
      }
    }
    before += in_run;
    start += kRun;
  }
  return spots;
}

Spots weighted_spots(const Image& image, int count, Random& random, Job& job) {
  assert(image.weights() != nullptr);
  double total = 0;
  float least = std::numeric_limits<float>::max();
  std::int64_t weighted = 0;
  for_each_weight(image, job, [&](std::int64_t, float weight) {
    total += weight;
    least = std::min(least, weight);
    ++weighted;
  });
  Spots spots;
  if (weighted == 0) return spots;
  // More spots than give the lightest pixel one of its own would add nothing.
  if (total / least < count) count = std::max(1, round_to_int(total / least));
  spots.at.reserve(count);
  spots.pixels_each = static_cast<double>(weighted) / count;
  const double step = total / count;
  double sum = 0, next = random.uniform() * step;
  for_each_weight(image, job, [&](std::int64_t at, float weight) {
    for (sum += weight; next < sum && count_of(spots.at) < count;) {
      spots.at.push_back(at);
      next = (count_of(spots.at) + random.uniform()) * step;
    }
  });
  return spots;
}

Probes probe(const Image& image, const std::vector<std::int64_t>& at, bool with_roughness) {
  assert(std::is_sorted(at.begin(), at.end()) && (at.empty() || at.back() < image.size()));
  Probes probes;
  probes.colors.reserve(at.size());
  const auto keep = [&](int, int count, const Rgba* const* cross) {
    probes.colors.insert(probes.colors.end(), cross[0], cross[0] + count);
  };
  if (!with_roughness) {
    for_each_cross<1>(image, at, 0, keep);
    return probes;
  }
  // Along the row alone: the rows above and below would triple the cache misses, for little gain.
  probes.roughness.resize(at.size() + kPad);
  for_each_cross<3>(image, at, 1, [&](int first, int count, const Rgba* const* cross) {
    keep(first, count, cross);
    const Rgba* const along_row[5] = {cross[0], cross[1], cross[2], cross[1], cross[2]};
    kernels().pixel.roughness(along_row, count, &probes.roughness[first]);
  });
  probes.roughness.resize(at.size());
  return probes;
}

Colors flat_colors_at(const Image& image, const std::vector<std::int64_t>& at) {
  Colors flat;
  for_each_cross<5>(image, at, 2, [&](int, int count, const Rgba* const* cross) {
    for (int i = 0; i < count; ++i) {
      Rgba differs = 0;
      for (int arm = 1; arm < 5; ++arm) differs |= cross[arm][i] ^ cross[0][i];
      if (differs == 0) flat.push_back(cross[0][i]);
    }
  });
  return flat;
}

}  // namespace fewhue
