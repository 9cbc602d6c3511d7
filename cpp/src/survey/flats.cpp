#include "survey/flats.hpp"

#include <algorithm>
#include <cassert>

#include "base/util.hpp"

namespace fewhue {
namespace {

// Eight hits in 2048 make an area of about 0.4% of the image; one of 1% is all but never missed.
constexpr int kLooks = 2048, kLeastHits = 8;

void sort_by_area(Flats& flats) {
  std::sort(flats.begin(), flats.end(), [](const Flat& a, const Flat& b) {
    return a.pixels != b.pixels ? a.pixels > b.pixels : a.color < b.color;
  });
}

}  // namespace

Flats find_flats(const Image& image, const Spots& spots) {
  // An odd stride does not fall on the same columns in every row of a small image.
  const std::size_t stride = std::max<std::size_t>(spots.at.size() / kLooks, 8) | 1U;
  std::vector<std::int64_t> looks;
  looks.reserve(spots.at.size() / stride + 1);
  for (std::size_t i = 0; i < spots.at.size(); i += stride) looks.push_back(spots.at[i]);
  Colors hits = flat_colors_at(image, looks);
  std::sort(hits.begin(), hits.end());

  Flats flats;
  for (auto first = hits.begin(); first != hits.end();) {
    const auto end = std::upper_bound(first, hits.end(), *first);
    if (end - first >= kLeastHits) {
      flats.push_back({*first, static_cast<double>((end - first) * stride) * spots.pixels_each});
    }
    first = end;
  }
  sort_by_area(flats);
  return flats;
}

void merge_flats(Flats& into, const Flats& more) {
  for (const Flat& flat : more) {
    if (flat.color == kClear) continue;
    const auto same = std::find_if(into.begin(), into.end(),
                                   [&](const Flat& other) { return other.color == flat.color; });
    if (same == into.end()) {
      into.push_back(flat);
    } else {
      same->pixels += flat.pixels;
    }
  }
  sort_by_area(into);
  if (count_of(into) > kMaxColors) into.resize(kMaxColors);
}

bool is_drawing(const Flats& flats, double total_pixels) {
  double pixels = 0;
  for (const Flat& flat : flats) pixels += flat.pixels;
  return pixels >= kBackgroundShare * total_pixels;
}

Colors flats_to_pin(const Flats& flats, double total_pixels, int room) {
  assert(room > 0);
  const int most = room / 2;
  double least = total_pixels / room / 8;
  // With more flats than fit, as in a stepped ramp, only those that stand out are pinned.
  if (count_of(flats) > most) least = std::max(least, 3 * flats[most].pixels);
  Colors pinned;
  for (const Flat& flat : flats) {
    if (flat.pixels >= least && count_of(pinned) < most) pinned.push_back(flat.color);
  }
  return pinned;
}

}  // namespace fewhue
