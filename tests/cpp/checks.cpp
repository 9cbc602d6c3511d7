// Tests of the C++ API. `checks NAME` runs one; pytest finds the names in this file.
#include <fewhue/fewhue.hpp>

#include <cmath>
#include <map>
#include <string>
#include <thread>

#include "check.hpp"
#include "promises.hpp"
#include "scenes.hpp"

using namespace fewhue;

namespace {

Options with_colors(int colors) {
  Options options;
  options.colors = colors;
  return options;
}

bool same(const Result& a, const Result& b) {
  return a.palette == b.palette && a.indices == b.indices && a.counts == b.counts;
}

const Scene kSmall(61, 43);
Scene large_enough_for_threads(bool alpha = false) { return {1000, 810, alpha}; }

CHECK(every_method_keeps_the_promises) {
  for (const Scene& scene : {kSmall, Scene(61, 43, true), Scene(1, 1), Scene(1, 70, true)}) {
    for (const MethodInfo& method : methods()) {
      for (const int colors : {1, 2, 19}) {
        Options options = with_colors(colors);
        options.method = method.name;
        options.space = Space::rgb;
        require_quantized(scene.pixels, options, quantize(scene.view(), options));
      }
    }
  }
}

CHECK(rows_are_borrowed_if_they_are_evenly_spaced) {
  std::vector<const void*> rows;
  for (int y = 0; y < kSmall.height; ++y) rows.push_back(&kSmall.bytes[y * 3 * kSmall.width]);
  const auto view = [&] { return view_of_rows(rows.data(), kSmall.width, kSmall.height); };
  REQUIRE(view().data == rows[0] && !view().storage);
  std::vector<std::uint8_t> last(kSmall.bytes.end() - 3 * kSmall.width, kSmall.bytes.end());
  rows.back() = last.data();
  const ImageView copy = view();
  last = std::vector<std::uint8_t>();
  REQUIRE(difference(copy, kSmall.view()).mse == 0);
  rows.back() = nullptr;
  REQUIRE_REFUSED(view(), "null");
  REQUIRE_REFUSED(read_rows({}, 1, 1), "null");
}

CHECK(nearest_alpha_needs_no_room) {
  const Scene soft(61, 43, true);
  Options options = with_colors(2);
  options.keep = {{0, 0, 0}, {255, 255, 255}};
  REQUIRE_REFUSED(quantize(soft.view(), options), "no room");
  options.alpha = Alpha::nearest;
  for (int dither = 0; dither < 5; ++dither) {
    options.dither = static_cast<Dither>(dither);
    for (const Result& result :
         {quantize(soft.view(), options), remap(soft.view(), options.keep, options)}) {
      REQUIRE(result.palette == options.keep);
      require_counted(result, soft.pixels.size());
    }
  }
}

CHECK(errors_are_measured_and_can_be_aimed_at) {
  Options options;
  options.measure = options.fitted = true;
  PaletteDesigner designer(options);
  designer.add(kSmall.view());
  REQUIRE(designer.design(options).palette == designer.palette());
  const Design design = designer.design(options, 900);
  REQUIRE(design.mse <= 900 && design.mse > 700);

  const Result result = remap(kSmall.view(), design.palette, options);
  double sum = 0;
  int counted = 0;
  for (std::size_t i = 0; i < kSmall.pixels.size(); ++i) {
    const int error = squared_error(kSmall.pixels[i], result.palette[result.indices[i]]);
    sum += error;
    counted += error > 0 ? 1 : 0;
  }
  REQUIRE(std::abs(sum / counted / *result.mse - 1) < 0.03);
  REQUIRE(std::abs(design.mse / *result.mse - 1) < 0.03);
  REQUIRE(!quantize(kSmall.view()).mse);
  REQUIRE_REFUSED(designer.design(options, -1), "enough_mse");
  REQUIRE_REFUSED(designer.add_repeated(kSmall.view(), 0), "times");
}

CHECK(a_fitted_remap_dithers_as_quantize_does) {
  Options options = with_colors(12);
  options.dither = Dither::floyd_steinberg;
  const Result result = quantize(kSmall.view(), options);
  REQUIRE(!same(remap(kSmall.view(), result.palette, options), result));
  options.fitted = true;
  REQUIRE(same(remap(kSmall.view(), result.palette, options), result));
}

CHECK(bad_images_are_refused_by_cause) {
  const auto spoilt = [](auto field, auto value) {
    ImageView view = kSmall.view();
    view.*field = value;
    quantize(view);
  };
  REQUIRE_REFUSED(quantize(ImageView()), "empty");
  REQUIRE_REFUSED(spoilt(&ImageView::data, nullptr), "null");
  REQUIRE_REFUSED(spoilt(&ImageView::width, -1), "empty");
  REQUIRE_REFUSED(spoilt(&ImageView::height, INT64_MAX), "2^40");
  REQUIRE_REFUSED(spoilt(&ImageView::row_stride, PTRDIFF_MIN), "strides");
  REQUIRE_REFUSED(spoilt(&ImageView::channels, static_cast<Channels>(6)), "channels");
  REQUIRE_REFUSED(spoilt(&ImageView::depth, static_cast<Depth>(-1)), "depth");
  for (const float bad : {0.0F, -1.0F, NAN, INFINITY}) {
    const std::vector<float> weights(kSmall.pixels.size(), bad);
    REQUIRE_REFUSED(spoilt(&ImageView::weights, weights.data()), "weights");
  }
  for (const float bad : {1.5F, -0.1F, NAN}) {
    REQUIRE_REFUSED(quantize(ImageView(&bad, 1, 1, Channels::grey, Depth::float32)), "0..1");
  }
  REQUIRE_REFUSED(difference(kSmall.view(), Scene(3, 3).view()), "size");
  REQUIRE_REFUSED(ssimulacra2(kSmall.view(), Scene(3, 3).view()), "size");
}

CHECK(bad_options_are_refused_by_name) {
  const auto spoilt = [](auto field, auto value) {
    Options options = with_colors(2);
    options.*field = value;
    quantize(kSmall.view(), options);
  };
  using Given = decltype(Options::method_options);
  const Palette three = {{1, 1, 1}, {2, 2, 2}, {3, 3, 3}};
  REQUIRE_REFUSED(spoilt(&Options::colors, 0), "colors");
  REQUIRE_REFUSED(spoilt(&Options::colors, 257), "colors");
  REQUIRE_REFUSED(spoilt(&Options::method, "magic"), "magic");
  Options edited;
  edited.method.assign("wu");
  REQUIRE_REFUSED(quantize(kSmall.view(), edited), "in place");
  REQUIRE_REFUSED(spoilt(&Options::method_options, Given{{"zeal", 1.0}}), "zeal");
  REQUIRE_REFUSED(spoilt(&Options::method_options, Given{{"effort", 1.0}}), "effort");
  REQUIRE_REFUSED(spoilt(&Options::start, three), "start");
  REQUIRE_REFUSED(spoilt(&Options::keep, three), "keep");
  REQUIRE_REFUSED(spoilt(&Options::bits, std::array{8, 0, 8, 8}), "bits");
  REQUIRE_REFUSED(spoilt(&Options::target_psnr, NAN), "target_psnr");
  REQUIRE_REFUSED(spoilt(&Options::space, static_cast<Space>(2)), "space");
  REQUIRE_REFUSED(spoilt(&Options::dither, static_cast<Dither>(5)), "dither");
  REQUIRE_REFUSED(spoilt(&Options::dither_strength, 1.5), "dither_strength");
  REQUIRE_REFUSED(spoilt(&Options::threads, -1), "threads");
  REQUIRE_REFUSED(remap(kSmall.view(), {}), "palette");
  REQUIRE_REFUSED(remap(kSmall.view(), Palette(257)), "palette");
  REQUIRE_REFUSED(PaletteDesigner().palette(), "no images");
  REQUIRE_REFUSED(ColorTally{with_colors(0)}, "colors");
  REQUIRE_REFUSED(FrameMapper{AnimationOptions()}, "palette");
  REQUIRE_REFUSED(ApngEncoder{AnimationOptions()}, "palette");
  {
    AnimationOptions black;
    black.palette = {Color{}};
    const std::array<std::uint8_t, 6> two_pixels{};
    ApngEncoder apng(black);
    REQUIRE_REFUSED(apng.finish(), "no frames");
    REQUIRE_REFUSED(apng.add({two_pixels.data(), 2, 1}, -1), "duration");
    apng.add({two_pixels.data(), 2, 1}, 40);
    REQUIRE_REFUSED(apng.add({two_pixels.data(), 1, 2}, 1), "size");
    REQUIRE(!apng.finish().empty());
    REQUIRE_REFUSED(apng.finish(), "finished");
  }
}

CHECK(an_encoder_goes_on_after_a_refused_frame) {
  GifEncoder disturbed, calm;
  REQUIRE(disturbed.add(kSmall.view(), 40) == calm.add(kSmall.view(), 40));
  REQUIRE_REFUSED(disturbed.add(Scene(5, 5).view(), 40), "frame");
  REQUIRE_REFUSED(disturbed.add(kSmall.view(), NAN), "duration");
  const Scene next(kSmall.width, kSmall.height, false, 1);
  GifEncoder moved = std::move(disturbed);
  REQUIRE(moved.add(next.view(), 40) == calm.add(next.view(), 40));
  REQUIRE(moved.finish() == calm.finish());
}

CHECK(negative_strides_read_as_a_turned_copy) {
  const Scene scene(61, 43);
  const std::vector<std::uint8_t> backwards(scene.bytes.rbegin(), scene.bytes.rend());
  ImageView view = scene.view();
  view.data = &backwards.back();
  for (auto* stride : {&view.row_stride, &view.pixel_stride, &view.channel_stride}) *stride *= -1;
  REQUIRE(same(quantize(view), quantize(scene.view())));
}

CHECK(a_zero_stride_reads_as_repeated_rows) {
  const Scene row(300, 1);
  std::vector<std::uint8_t> repeated;
  for (int y = 0; y < 9; ++y) repeated.insert(repeated.end(), row.bytes.begin(), row.bytes.end());
  ImageView view(row.bytes.data(), row.width, 9);
  view.row_stride = 0;
  REQUIRE(same(quantize(view), quantize({repeated.data(), row.width, 9})));
}

CHECK(the_callers_buffer_is_filled_and_not_overrun) {
  constexpr std::size_t kMargin = 64;
  for (int dither = 0; dither <= 4; ++dither) {
    Options options = with_colors(16);
    options.dither = static_cast<Dither>(dither);
    const Result own = quantize(kSmall.view(), options);
    std::vector<std::uint8_t> buffer(own.indices.size() + 2 * kMargin, 0xEE), expected = buffer;
    std::copy(own.indices.begin(), own.indices.end(), &expected[kMargin]);
    REQUIRE(quantize(kSmall.view(), options, &buffer[kMargin]).indices.empty());
    REQUIRE(buffer == expected);
  }
}

// Progress rises to 1 on the calling thread, and stopping at a report ends the call there.
void require_progress(const Scene& scene, Options options) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<double> reports;
  options.progress = [&](double done) {
    REQUIRE(std::this_thread::get_id() == caller);
    reports.push_back(done);
    return true;
  };
  quantize(scene.view(), options);
  REQUIRE(reports.size() >= 3 && reports.front() >= 0 && reports.back() == 1);
  REQUIRE(std::is_sorted(reports.begin(), reports.end()));

  for (const double stop : {0.0, 0.25, 0.6, 1.0}) {
    int refusals = 0;
    options.progress = [&](double done) { return done < stop || ++refusals == 0; };
    REQUIRE(!thrown<Cancelled>([&] { quantize(scene.view(), options); }).empty());
    REQUIRE(refusals == 1);
  }
  options.progress = [](double done) { return done < 0.6 ? true : throw std::range_error("mine"); };
  REQUIRE(thrown<std::range_error>([&] { quantize(scene.view(), options); }) == "mine");
}

CHECK(each_method_reports_progress_and_can_be_cancelled) {
  for (const MethodInfo& method : methods()) {
    Options options = with_colors(8);
    options.method = method.name;
    require_progress(kSmall, options);
  }
  Options options;
  options.target_psnr = 25;
  require_progress(kSmall, options);
}

CHECK(threads_report_progress_and_can_be_cancelled) {
  const Scene scene = large_enough_for_threads();
  for (const Dither dither : {Dither::none, Dither::floyd_steinberg, Dither::blue_noise}) {
    Options options = with_colors(8);
    options.dither = dither;
    options.threads = 2;
    require_progress(scene, options);
  }
}

CHECK(every_operation_can_be_cancelled) {
  AnimationOptions options;
  options.progress = [](double) { return false; };
  options.palette = {{0, 0, 0}, {255, 255, 255}};
  const ImageView view = kSmall.view();
  REQUIRE(!thrown<Cancelled>([&] { design_palette(view, options); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { remap(view, options.palette, options); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { difference(view, view, options); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { ssimulacra2(view, view, options); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { ColorTally(options).add(view); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { GifEncoder(options).add(view, 40); }).empty());
  REQUIRE(!thrown<Cancelled>([&] { FrameMapper(options).add(view); }).empty());
}

CHECK(cancelling_a_gif_frame_at_any_report_throws) {
  int reports = 0, stop = -1;
  AnimationOptions options;
  options.colors = 8;
  options.progress = [&](double) { return reports++ != stop; };
  const auto encode = [&] { GifEncoder(options).add(kSmall.view(), 40); };
  encode();
  for (stop = reports - 1; stop >= 0; --stop) {
    reports = 0;
    REQUIRE(!thrown<Cancelled>(encode).empty());
  }
}

// The threads make the process's first calls, so they also meet in whatever is built on first use.
CHECK(threads_may_call_at_once) {
  const auto run_all = [] {
    std::vector<Result> results;
    for (const MethodInfo& method : methods()) {
      Options options = with_colors(8);
      options.method = method.name;
      options.dither = static_cast<Dither>(results.size() % 5);
      options.linear_light = results.size() % 2 == 1;
      results.push_back(quantize(kSmall.view(), options));
    }
    return results;
  };
  std::array<std::vector<Result>, 4> found;
  std::vector<std::thread> threads;
  for (auto& results : found) threads.emplace_back([&] { results = run_all(); });
  for (std::thread& thread : threads) thread.join();
  const std::vector<Result> alone = run_all();
  for (const auto& results : found) {
    REQUIRE(std::equal(alone.begin(), alone.end(), results.begin(), same));
  }
}

CHECK(threads_encode_the_same_gif) {
  const Scene scene = large_enough_for_threads(true);
  const auto encode = [&](int threads) {
    AnimationOptions options;
    options.colors = 16;
    options.dither = Dither::floyd_steinberg;
    options.threads = threads;
    GifEncoder encoder(options);
    return std::pair{encoder.add(scene.view(), 40), encoder.finish()};
  };
  REQUIRE(encode(1) == encode(2));
}

// An image that the progress callback rewrites: a repeatable stand-in for another thread's writes,
// which land between any two of the core's passes.
class ShiftingImage {
 public:
  ShiftingImage(std::uint32_t seed, int side)
      : state_(seed), floats_(seed % 4 == 0 ? side * side * 4 : 0), bytes_(side * side * 4) {
    view = floats_.empty() ? ImageView(bytes_.data(), side, side, Channels::rgba)
                           : ImageView(floats_.data(), side, side, Channels::rgba, Depth::float32);
    weights_.resize(seed % 3 == 0 ? side * side : 0);
    if (!weights_.empty()) view.weights = weights_.data();
    rewrite(false);
  }

  std::uint32_t pick(std::uint32_t count) { return (scramble(++state_ * 7919) >> 8) % count; }

  void rewrite(bool with_bad_values) {
    const std::uint32_t color_mask = std::array{0U, 0x80U, 0xFFU, 0xFFU}[pick(4)], alpha = pick(5);
    for (std::uint32_t i = 0; i < bytes_.size(); ++i) {
      const std::uint32_t n = scramble(i + state_) >> 24;
      bytes_[i] = Scene::level(i % 4 < 3 ? n & color_mask
                                         : std::array{0U, 255U, 100U, n, n % 2 * 255}[alpha]);
    }
    const std::array bad = {0.0F, NAN, INFINITY, -1.0F, 3e38F, 1e-40F};
    const float odd = with_bad_values && pick(2) == 0 ? bad[pick(6)] : 1;
    for (std::size_t i = 0; i < floats_.size(); ++i) floats_[i] = bytes_[i] / 255.0F * odd;
    std::fill(weights_.begin(), weights_.end(), odd);
  }

  ImageView view;

 private:
  std::uint32_t state_;
  std::vector<float> floats_, weights_;
  std::vector<std::uint8_t> bytes_;
};

void require_indices_in_range(ShiftingImage& image, AnimationOptions options) {
  const std::size_t pixels = image.view.width * image.view.height;
  Palette palette = {{0, 0, 0}, {200, 30, 90}, {9, 9, 9, 100}, {0, 0, 0, 0}};
  palette.resize(1 + image.pick(4));
  switch (image.pick(7)) {
    case 0: return require_counted(remap(image.view, palette, options), pixels);
    case 1: {
      ColorTally tally(options);
      tally.add(image.view);
      return REQUIRE(tally.dominant_colors().size() <= static_cast<std::size_t>(options.colors));
    }
    case 2: {
      options.palette = palette;
      FrameMapper mapper(options);
      for (int frame = 0; frame < 3; ++frame) {
        const Patch patch = mapper.add(image.view);
        REQUIRE(*std::max_element(patch.indices.begin(), patch.indices.end()) <
                mapper.palette().size());
      }
      return;
    }
    case 3: {
      if (image.pick(3) == 0) options.palette = palette;
      GifEncoder encoder(options);
      for (int frame = 0; frame < 3; ++frame) encoder.add(image.view, 40);
      return REQUIRE(encoder.finish().back() == ';');
    }
    default:
      if (image.pick(8) == 0) options.target_psnr = 20;
      require_counted(quantize(image.view, options), pixels);
  }
}

CHECK(a_researcher_gets_importance_history_and_delta_e) {
  for (const bool alpha : {false, true}) {
    const Scene scene(61, 43, alpha);
    ImageView view = scene.view();
    Options options = with_colors(200);
    options.method = "importance-som";
    options.method_options["max_iterations"] = 5;
    options.history = true;
    const Result usual = quantize(view, options);
    REQUIRE(usual.history.size() == 5 && usual.history.back() < usual.history.front());

    const std::vector<float> own = importance(view), none(own.size());
    view.importance = own.data();
    REQUIRE(same(quantize(view, options), usual));
    view.importance = none.data();
    REQUIRE(!same(quantize(view, options), usual));
    REQUIRE(delta_e(view, view) == 0);
  }
  REQUIRE(std::abs(ciede2000({50, 2.5, 0}, {73, 25, -18}) - 27.1492) < 1e-4);
}

CHECK(an_image_that_changes_during_a_call_does_no_harm) {
  const std::vector<MethodInfo> all = methods();
  int finished = 0;
  for (std::uint32_t round = 0; round < 1500; ++round) {
    ShiftingImage image(round, round % 25 == 0 ? 270 : 24);
    AnimationOptions options;
    options.colors = std::array{1, 2, 3, 16}[image.pick(4)];
    if (round % 25 != 0 && image.pick(2) == 0) {
      options.method = all[image.pick(static_cast<std::uint32_t>(all.size()))].name;
    }
    options.dither = static_cast<Dither>(image.pick(5));
    options.linear_light = image.pick(4) == 0;
    int rewrites = 0;
    options.progress = [&](double) {
      if (image.pick(3) == 0 && ++rewrites < 8) image.rewrite(true);
      return true;
    };
    const std::string refusal =
        thrown<std::invalid_argument>([&] { require_indices_in_range(image, options); });
    finished += refusal.empty() ? 1 : 0;
  }
  REQUIRE(finished > 750);
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  checks.at(argv[1])();
}
