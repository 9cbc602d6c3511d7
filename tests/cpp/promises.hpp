// What fewhue.hpp promises of a result, checked by brute force.
#pragma once

#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <vector>

#define REQUIRE(condition) ((condition) ? void() : fail(#condition, __FILE__, __LINE__))

[[noreturn]] inline void fail(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
  std::abort();
}

using Pixels = std::vector<fewhue::Color>;

// Equal for colours that look the same.
inline std::uint32_t look_of(fewhue::Color c) {
  return c.a == 0 ? 0 : std::uint32_t{c.a} << 24 | c.b << 16 | c.g << 8 | c.r;
}

inline std::set<std::uint32_t> looks_of(const Pixels& colors) {
  std::set<std::uint32_t> looks;
  for (const fewhue::Color c : colors) looks.insert(look_of(c));
  return looks;
}

inline bool all_opaque(const Pixels& colors) {
  return std::all_of(colors.begin(), colors.end(), [](fewhue::Color c) { return c.a == 255; });
}

inline int squared_error(fewhue::Color a, fewhue::Color b) {
  return (a.r - b.r) * (a.r - b.r) + (a.g - b.g) * (a.g - b.g) + (a.b - b.b) * (a.b - b.b);
}

inline bool on_grid(int level, int bits) {
  const int steps = (1 << bits) - 1;
  return level == ((level * steps + 127) / 255 * 510 + steps) / (2 * steps);
}

inline void require_counted(const fewhue::Result& result, std::size_t pixels) {
  REQUIRE(result.indices.size() == pixels);
  std::vector<std::int64_t> counts(result.palette.size());
  for (const std::uint8_t index : result.indices) {
    REQUIRE(index < counts.size());
    ++counts[index];
  }
  REQUIRE(counts == result.counts);
}

// Where the distance is plain: undithered opaque colours in RGB. At most some 500 pixels are tried.
inline void require_nearest(const Pixels& pixels, const fewhue::Options& options,
                            const fewhue::Result& result) {
  if (options.dither != fewhue::Dither::none || options.space != fewhue::Space::rgb) return;
  if (!all_opaque(pixels) || !all_opaque(result.palette)) return;
  for (std::size_t i = 0; i < pixels.size(); i += pixels.size() / 500 + 1) {
    const auto nearest = std::min_element(
        result.palette.begin(), result.palette.end(),
        [&](auto a, auto b) { return squared_error(a, pixels[i]) < squared_error(b, pixels[i]); });
    REQUIRE(nearest - result.palette.begin() == result.indices[i]);
  }
}

// `options.keep` must have no duplicates.
inline void require_designed(const fewhue::Palette& palette, const fewhue::Options& options) {
  const std::size_t kept = options.keep.size();
  REQUIRE(!palette.empty() && palette.size() <= static_cast<std::size_t>(options.colors));
  REQUIRE(looks_of(palette).size() == palette.size());
  REQUIRE(palette.size() >= kept);
  REQUIRE(std::equal(options.keep.begin(), options.keep.end(), palette.begin()));
  const auto rank = [](fewhue::Color c) { return c.a == 0 ? 0 : c.a < 255 ? 1 : 2; };
  for (std::size_t i = kept; i < palette.size(); ++i) {
    const fewhue::Color c = palette[i];
    REQUIRE(i == kept || rank(palette[i - 1]) <= rank(c));
    REQUIRE(on_grid(c.r, options.bits[0]) && on_grid(c.g, options.bits[1]));
    REQUIRE(on_grid(c.b, options.bits[2]) && on_grid(c.a, options.bits[3]));
  }
}

inline void require_quantized(const Pixels& pixels, const fewhue::Options& options,
                              const fewhue::Result& result) {
  require_designed(result.palette, options);
  require_counted(result, pixels.size());
  require_nearest(pixels, options, result);
  for (std::size_t i = options.keep.size(); i < result.counts.size(); ++i) {
    REQUIRE(result.counts[i] > 0);
  }
  REQUIRE(result.target_reached.has_value() == options.target_psnr.has_value());

  std::set<std::uint32_t> looks = looks_of(options.keep);
  for (std::size_t i = 0; i < pixels.size() && looks.size() <= 256; ++i) {
    looks.insert(look_of(pixels[i]));
  }
  const bool lossless = looks.size() <= static_cast<std::size_t>(options.colors) &&
                        options.bits == fewhue::Options().bits && !options.target_psnr;
  const bool keeps_alpha =
      options.colors >= 2 && (!options.target_psnr || result.counts.size() > 1);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const fewhue::Color shown = result.palette[result.indices[i]];
    if (lossless) REQUIRE(look_of(shown) == look_of(pixels[i]));
    if (keeps_alpha && (pixels[i].a == 0 || pixels[i].a == 255)) REQUIRE(shown.a == pixels[i].a);
  }
}

// `shown` is what the file decodes to, and `options.keep` must have no duplicates.
inline void require_compressed(const Pixels& pixels, const fewhue::CompressOptions& options,
                               const fewhue::Compressed& result, const Pixels& shown) {
  REQUIRE(shown.size() == pixels.size() && result.colors <= options.colors);
  REQUIRE(!options.max_bytes ||
          static_cast<std::int64_t>(result.bytes.size()) <= *options.max_bytes);
  REQUIRE(result.colors == 0 ? options.colors == 256 && !options.needs_palette
                             : looks_of(shown).size() <= static_cast<std::size_t>(result.colors));
  REQUIRE(!result.lossless || result.score == 100);
  if (options.quality && !options.max_bytes && options.colors == 256 && !options.needs_palette)
    REQUIRE(result.score >= *options.quality - 2.5);  // a photo on a page is judged without it
  const std::set<std::uint32_t> kept = looks_of(options.keep);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (result.lossless || kept.count(look_of(pixels[i])) != 0)
      REQUIRE(look_of(shown[i]) == look_of(pixels[i]));
    if (options.colors >= 2 && (pixels[i].a == 0 || pixels[i].a == 255))
      REQUIRE(shown[i].a == pixels[i].a);
  }
}
