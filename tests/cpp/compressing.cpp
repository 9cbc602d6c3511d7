// Tests of compress() and its parts. They are built into `writers`, for its decoders.
#include <fewhue/fewhue.hpp>

#include <cmath>
#include <limits>

#include "base/util.hpp"
#include "check.hpp"
#include "compress/dial.hpp"
#include "compress/look.hpp"
#include "compress/row_search.hpp"
#include "compress/signature.hpp"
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

  Dial out_of_reach(goal, 0);
  while (const auto setting = out_of_reach.next()) out_of_reach.record(-20 - (last = *setting));
  REQUIRE(!out_of_reach.is_met() && !out_of_reach.is_stuck() && last == goal.least);
}

CHECK(a_signature_moves_few_entries_little_and_is_rare_by_chance) {
  int by_chance = 0;
  for (std::uint32_t salt = 0; salt < 20'000; ++salt)
    by_chance += signed_grade(random_colors(9, 9 * salt, true)) ? 1 : 0;
  REQUIRE(by_chance > 5 && by_chance < 45);
  for (int grade = 0; grade < 8; ++grade) {
    const Colors before = random_colors(40, 100 * grade, false);
    Colors after = before;
    sign(after, {5, 6, 7, 8, 9}, grade);
    for (int i = 0; i < 40; ++i)
      REQUIRE(squared_distance(before[i], after[i]) <= (i >= 5 && i < 9 ? 12 : 0));
    std::reverse(after.begin(), after.end());
    REQUIRE(signed_grade(after) == grade);
  }
}

CHECK(compress_keeps_its_promises_and_a_second_run_changes_nothing) {
  for (const bool alpha : {false, true}) {
    for (const std::optional<double> quality : {std::optional<double>(), {40.0}, {65.0}}) {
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
  options.max_bytes = 0;
  REQUIRE_REFUSED(compress(scene.view(), options), "max_bytes");
  options = {};
  options.quality = std::nan("");
  REQUIRE_REFUSED(compress(scene.view(), options), "quality");
}

}  // namespace
