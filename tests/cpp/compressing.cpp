// Tests of compress() and its parts. They are built into `writers`, for its decoders.
#include <fewhue/fewhue.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/util.hpp"
#include "check.hpp"
#include "compress/blots.hpp"
#include "compress/dial.hpp"
#include "compress/look.hpp"
#include "compress/own_work.hpp"
#include "compress/row_search.hpp"
#include "decoders.hpp"
#include "scenes.hpp"

using namespace fewhue;

namespace {

ImageView view_of(const Decoded& file) {
  return {file.pixels.data(), file.width, file.height, Channels::rgba};
}

Colors random_colors(int count, std::uint32_t salt, bool translucent) {
  Colors colors;
  for (int i = 0; i < count; ++i)
    colors.push_back(without_hidden_color(scramble(scramble(salt + i)) |
                                          (translucent && i % 2 ? 0 : kOpaqueBits)));
  return colors;
}

double distance(const Point& a, const Point& b) {
  double sum = 0;
  for (int c = 0; c < 4; ++c) sum += 1.0 * (a[c] - b[c]) * (a[c] - b[c]);
  return std::sqrt(sum) / kFinePerLevel;
}

CHECK(the_look_space_follows_its_definition) {
  const Colors colors = random_colors(500, 1, false);
  const Points points = look_points(colors);
  for (int i = 0; i < points.size(); ++i) {
    double rgb[3];
    for (int c = 0; c < 3; ++c) {
      const double code = channel(colors[i], c) / 255.0;
      rgb[c] = code <= 0.04045 ? code / 12.92 : std::pow((code + 0.055) / 1.055, 2.4);
    }
    const auto cone = [&](double r, double g) {
      return 300 * std::cbrt(r * rgb[0] + g * rgb[1] + (1 - r - g) * rgb[2] + 0.003793);
    };
    const double l = cone(0.3, 0.622), m = cone(0.23, 0.692), s = cone(0.24342, 0.20477);
    const double expected[] = {(l + m) / 2 - 173.5, 3.5 * (l - m), 0.85 * (s - (l + m) / 2), 0};
    for (int c = 0; c < 4; ++c)
      REQUIRE(std::abs(1.0 * points[i][c] / kFinePerLevel - expected[c]) < 0.1);
  }
}

CHECK(nearest_looks_are_those_of_brute_force) {
  for (const bool translucent : {false, true}) {
    for (const int size : {1, 16, 17, 256}) {
      const Colors palette = random_colors(size, 7000, translucent),
                   pixels = random_colors(3000, 1, translucent);
      const Points entries = look_points(palette);
      Points points = look_points(pixels);
      std::vector<std::int32_t> rules(pixels.size() + kPad), found(rules.size());
      for (int i = 0; i < points.size(); ++i)
        rules[i] = is_opaque(pixels[i]) ? kOpaqueEntry : kAnyEntry;
      NearestLook(palette).find({points.xy.data(), points.zw.data(), rules.data()}, 1, 1,
                                points.size(), found.data());
      for (int i = 0; i < points.size(); ++i) {
        double least = std::numeric_limits<double>::max();
        for (int e = 0; e < size; ++e) {
          if (is_opaque(palette[e]) || !is_opaque(pixels[i]))
            least = std::min(least, distance(points[i], entries[e]));
        }
        REQUIRE(is_opaque(palette.at(found[i])) || !is_opaque(pixels[i]));
        REQUIRE(distance(points[i], entries[found[i]]) < least + 0.5);  // points are rounded
      }
    }
  }
}

// Whatever a bit is worth, and with tokens of any length.
CHECK(the_search_never_breaks_a_rule) {
  const Options defaults;
  for (const auto& [width, height] : {std::pair{1, 1}, {3, 70}, {70, 2}, {333, 40}, {33000, 2}}) {
    const Scene scene(width, height, true);
    Job job(defaults);
    const Image image(scene.view(), job);
    Colors palette = pack(design_palette(scene.view()));
    Colors fixed = {kClear};
    for (int i = 0; i < count_of(palette); i += 3) fixed.push_back(palette[i]);
    const Colors pixels = pack(scene.pixels);
    for (const double lambda : {kLeastLambda, 3.0, 250'000.0}) {
      FileBytes indices(pixels.size());
      choose_indices(image, {palette, fixed, lambda, kPhotoMasking},
                     lambda == 3 ? kBestSearch : kNormalSearch, job, indices.data());
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        REQUIRE(is_opaque(palette.at(indices[i])) || !is_opaque(pixels[i]));
        REQUIRE(palette[indices[i]] == pixels[i] || !contains(fixed, pixels[i]));
      }
    }
  }
}

CHECK(a_dial_finds_its_window_or_the_step_over_it) {
  const Dial::Goal goal = {-5.5, -5, -10, 10, 0.3, 20};
  Dial curved(goal, -9);
  double last = 0;
  while (const auto setting = curved.next()) curved.record(-std::exp(last = *setting));
  REQUIRE(curved.is_met() && std::exp(last) >= 5 && std::exp(last) <= 5.5);

  Dial stepped(goal, 9);
  while (const auto setting = stepped.next()) stepped.record(*setting < 2 ? -4 : -6);
  REQUIRE(stepped.is_stuck() && stepped.above().setting > 1.9 && stepped.below().setting < 2.1);

  Dial narrow({5, 5.001, -10, 10, 0.3, 20}, 0);
  while (const auto setting = narrow.next()) narrow.record(4.9999 - 0.3 * *setting);
  REQUIRE(narrow.is_met() || narrow.is_stuck());

  Dial out_of_reach(goal, 0);
  while (const auto setting = out_of_reach.next()) out_of_reach.record(-20 - (last = *setting));
  REQUIRE(!out_of_reach.is_met() && !out_of_reach.is_stuck() && last == goal.least);
}

CHECK(a_mark_moves_few_entries_little_and_is_rare_by_chance) {
  const Options defaults;
  Job job(defaults);
  FileBytes indices(200);
  for (std::uint32_t i = 0; i < 200; ++i) indices[i] = static_cast<std::uint8_t>(i % 40);
  int by_chance = 0;
  for (std::uint32_t salt = 0; salt < 30'000; ++salt) {
    const Colors palette = random_colors(9, 9 * salt, true);
    by_chance += mark_of_still(Image(palette, indices.data(), 9, 1), {}, job) ? 1 : 0;
  }
  REQUIRE(by_chance < 12);
  for (int quality = 0; quality <= 100; ++quality) {
    Colors palette = random_colors(40, 100 * quality, false);
    const Image image(palette, indices.data(), 20, 10);
    std::vector<Mover> movers;
    for (int i = 0; i < 10; ++i) movers.push_back({palette[i], 5});
    const Colors moved =
        marking_colors(sum_of(image, job), false, movers, palette, {quality, 256}).value();
    REQUIRE(count_of(moved) == kMostMovers);
    for (int i = 0; i < kMostMovers; ++i)
      REQUIRE(squared_distance(std::exchange(palette[i], moved[i]), moved[i]) <= 12);
    REQUIRE(mark_of_still(image, palette, job).value().quality == quality);
  }
}

// The search passes over most squares by a bound, which must never hide a blot.
CHECK(blots_are_those_of_brute_force) {
  const Options defaults;
  Job job(defaults);
  std::uint32_t salt = 0;
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 300}, {3, 2}, {41, 270}, {2100, 5}}) {
    for (const bool translucent : {false, true}) {
      Colors original, shown;
      for (int i = 0; i < width * height; ++i) {
        // Patches of one colour, each of which errs in one direction.
        const std::uint32_t patch = salt + i % width / 6 + 1000 * (i / width / 6);
        const Rgba color = random_colors(2, 2 * patch, translucent)[1] &
                           (patch % 3 == 0 ? 0xFF3F3F3FU : ~0U),
                   error = scramble(~patch);
        const auto moved = [&](int c) {
          return std::clamp(channel(color, c) + channel(error, c) % 13 - 6, 0, 255);
        };
        original.push_back(without_hidden_color(color));
        shown.push_back(
            without_hidden_color(pack(moved(0), moved(1), moved(2), translucent ? moved(3) : 255)));
      }
      salt += 1'000'000;
      const Image a(original.data(), width, height, width), b(shown.data(), width, height, width);
      std::map<std::pair<std::int64_t, std::int64_t>, float> expected, found;
      for (int y = -kBlotOverhang; y <= height - kBlotOverhang; ++y) {
        for (int x = -kBlotOverhang; x <= width - kBlotOverhang; ++x) {
          Square first, second;
          for (int i = 0; i < kBlotPixels; ++i) {
            const std::int64_t pixel = Blot{x, y, 0}.pixel(i, a);
            first[i] = original[pixel], second[i] = shown[pixel];
          }
          if (const float difference = difference_of(first, second); difference > 6) {
            float& worst = expected[{(x + 2) / kBlotSide, (y + 2) / kBlotSide}];
            worst = std::max(worst, difference);
          }
        }
      }
      for (const Blot& blot : find_blots(a, b, 6, job))
        found[{(blot.x + 2) / kBlotSide, (blot.y + 2) / kBlotSide}] = blot.difference;
      REQUIRE(found == expected && (width * height < 10000 || !found.empty()));
    }
  }
}

CHECK(compress_is_told_of_the_input_and_may_let_it_stay) {
  const Scene scene(120, 80);
  const Result own = quantize(scene.view());
  PngOptions best;
  best.effort = Effort::best;
  const FileBytes file = encode_png(own.palette, own.indices.data(), 120, 80, best);
  const Decoded decoded = decode_png(file);
  CompressOptions options;
  options.input = {file.data(), 20, own.palette, own.indices.data()};
  REQUIRE(compress(view_of(decoded), options).input_stays);
  options.input.size = file.size();
  const Compressed kept = compress(view_of(decoded), options);
  REQUIRE(kept.lossless && kept.bytes.size() <= file.size());
  REQUIRE(decode_png(kept.bytes).pixels == decoded.pixels);
  options.quality = 50;
  const Compressed lossy = compress(view_of(decoded), options);
  REQUIRE(!lossy.lossless && !lossy.input_stays && lossy.bytes.size() < file.size());
  REQUIRE(std::abs(lossy.score - ssimulacra2(view_of(decoded), view_of(decode_png(lossy.bytes)))) <
          1e-9);
}

CHECK(compress_keeps_its_promises_and_a_second_run_changes_nothing) {
  for (const bool alpha : {false, true}) {
    for (const std::optional<double> quality : {std::optional<double>(), {40.0}, {65.0}, {92.0}}) {
      const Scene scene(240, 160, alpha);
      CompressOptions options;
      options.quality = quality;
      options.keep = {{255, 0, 200}};
      const Compressed first = compress(scene.view(), options);
      const Decoded file = decode_png(first.bytes);
      require_compressed(scene.pixels, options, first, file.pixels);
      REQUIRE(!first.lossless);
      const double score = ssimulacra2(scene.view(), view_of(file));
      REQUIRE(!quality || (score >= *quality - 1 && score <= *quality + 3));
      REQUIRE(compress(view_of(file), options).lossless);
      options.input.bytes = first.bytes.data(), options.input.size = first.bytes.size();
      REQUIRE(compress(view_of(file), options).bytes == first.bytes);
    }
  }
}

CHECK(compress_fills_a_budget_or_says_what_would_fit) {
  const Scene scene(240, 160);
  CompressOptions options;
  for (const std::int64_t budget : {2500, 6000, 15000}) {
    options.max_bytes = budget;
    const auto size = static_cast<std::int64_t>(compress(scene.view(), options).bytes.size());
    REQUIRE(size <= budget && size >= budget * 9 / 10);
  }
  options.max_bytes = 60;
  REQUIRE_REFUSED(compress(scene.view(), options), "the smallest file");
  try {
    compress(scene.view(), options);
  } catch (const OverBudget& error) {
    options.max_bytes = error.smallest_bytes;
  }
  REQUIRE(size_of(compress(scene.view(), options).bytes) <= *options.max_bytes);
  options.max_bytes = 0;
  REQUIRE_REFUSED(compress(scene.view(), options), "max_bytes");
  options = {};
  options.quality = std::nan("");
  REQUIRE_REFUSED(compress(scene.view(), options), "quality");
}

}  // namespace
