#include "map/independent.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "base/util.hpp"
#include "map/alpha.hpp"
#include "map/remap.hpp"

namespace fewhue {
namespace {

// Some of a palette's entries, and their places in it.
struct Part {
  Colors colors;
  std::vector<std::uint8_t> places;
};

// A layer with no entries of its own may take any.
Part part_for(Layer layer, const Palette& palette) {
  Part own, all;
  for (int i = 0; i < count_of(palette); ++i) {
    const Rgba color = pack(palette[i].r, palette[i].g, palette[i].b, palette[i].a);
    const auto add_to = [&](Part& part) {
      part.colors.push_back(layer == Layer::translucent ? color : color | kOpaqueBits);
      part.places.push_back(static_cast<std::uint8_t>(i));
    };
    add_to(all);
    if (layer_of(color) == layer) add_to(own);
  }
  return own.colors.empty() ? all : own;
}

constexpr int kCacheBits = 12;  // With more, the cache would outgrow the processor's first.
int slot_of(Rgba color) { return static_cast<int>(home_slot(color, kCacheBits)); }

void map_translucent(const Image& layer, const Part& part, Job& job, std::uint8_t* indices) {
  const auto entries = entries_for(straight_points(part.colors.data(), count_of(part.colors)));
  RangeQueue queue(layer.size(), job);
  job.run(job.workers_for(layer.size()), [&](int) {
    RunOf<Rgba> pixels;
    RunOf<int> places;
    // Shadows and glows repeat a few colours. The other layers read as clear, and keep their index.
    std::array<Rgba, 1 << kCacheBits> known{};
    std::array<std::uint8_t, 1 << kCacheBits> index_of{};
    queue.drain(kRun, [&](std::int64_t start, int count) {
      layer.read(start, count, pixels.data());
      int found = 0;
      for (int i = 0; i < count; ++i) {
        const Rgba color = pixels[i];
        if (color == kClear) continue;
        if (const int slot = slot_of(color); known[slot] == color) {
          indices[start + i] = index_of[slot];
        } else {
          places[found] = i;
          pixels[found++] = color;
        }
      }
      if (found == 0) return;
      const auto nearest = nearest_entries(straight_points(pixels.data(), found), entries);
      for (int i = 0; i < found; ++i) {
        const int slot = slot_of(pixels[i]);
        known[slot] = pixels[i];
        index_of[slot] = indices[start + places[i]] = part.places[nearest[i]];
      }
    });
  });
}

void add_clear_copies(Palette& palette) {
  if (2 * count_of(palette) > kMaxColors)
    reject("palette has no clear entry, and independent alpha has no room to add a copy of each");
  for (const Color c : Palette(palette)) palette.push_back({c.r, c.g, c.b, 0});
}

}  // namespace

Points straight_points(const Rgba* colors, int count) {
  Points points(count);
  for (int i = 0; i < count; ++i) {
    const auto at = [&](int c) { return channel(colors[i], c) - 128; };
    points.set(i, {at(0), at(1), at(2), at(3)});
  }
  return points;
}

std::vector<std::uint8_t> nearest_entries(const Points& points, const std::vector<Entry>& entries) {
  const std::vector<std::int32_t> keys = nearest_keys(points, entries);
  std::vector<std::uint8_t> nearest(points.size());
  for (int i = 0; i < points.size(); ++i) nearest[i] = static_cast<std::uint8_t>(keys[i] & 255);
  return nearest;
}

std::vector<std::int64_t> map_layers(Image image, Palette& palette, Space space, bool fitted,
                                     const Options& options, Job& job, std::uint8_t* indices) {
  check_palette_size(palette);
  cut_alpha_for_palette(image, palette);
  const AlphaKinds kinds = image.alpha_kinds(job);
  if (kinds.clear && !has_clear_entry(palette)) add_clear_copies(palette);
  std::fill_n(indices, image.size(), std::uint8_t{0});
  std::vector<std::uint8_t> own;
  for (const Layer layer : kLayers) {
    if (!has_layer(kinds, layer)) continue;
    const Image pixels = image.only(layer);
    Part part = part_for(layer, palette);
    if (layer == Layer::translucent) {
      map_translucent(pixels, part, job, indices);
      continue;
    }
    // The other layers read as clear, and so take an entry that is added for them.
    const bool shared = kinds.translucent || (kinds.clear && kinds.opaque);
    if (shared) part.colors.push_back(kClear);
    if (!is_palette(part.colors))
      reject("the image has opaque pixels, but palette has no opaque entry");
    own.resize(static_cast<std::size_t>(image.size()));
    const WorkingSpace working(space, shared);
    map_image({pixels, part.colors, working, options, job, own.data(), fitted}, options.dither);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] < part.places.size()) indices[i] = part.places[own[i]];
    }
  }
  return count_indices(indices, image.size(), count_of(palette));
}

}  // namespace fewhue
