// Turns a fuzzer's bytes into valid arguments for the public API.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>
#include <fewhue/fewhue.hpp>

#include <cmath>
#include <cstring>
#include <limits>

#include "promises.hpp"
#include "scenes.hpp"

class Choices : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  int between(int low, int high) { return ConsumeIntegralInRange(low, high); }
  // False once the bytes run out.
  bool one_in(int n) { return between(1, n) == n; }
  std::uint8_t byte() { return ConsumeIntegral<std::uint8_t>(); }

  double real(double low, double high) {
    const int step = between(0, 16);
    return step == 16 ? high : low + (high - low) * std::pow(step / 16.0, 3);
  }

  fewhue::Color color() { return {byte(), byte(), byte(), one_in(3) ? byte() : Scene::level(255)}; }

  fewhue::Palette palette(int most) {
    fewhue::Palette colors(between(1, one_in(4) ? most : std::min(most, 6)));
    const std::uint32_t salt = byte();
    for (std::uint32_t i = 0; i < colors.size(); ++i) {
      const std::uint32_t n = scramble(i * salt);
      const auto level = Scene::level<std::uint32_t>;
      colors[i] = i < 6 ? color() : fewhue::Color{level(n >> 8), level(n >> 16), level(n >> 24)};
    }
    return colors;
  }
};

// An image in any layout, in an allocation with no byte to spare, and the colours that it holds.
class FuzzedImage {
 public:
  FuzzedImage(Choices& choose, int width, int height) {
    view.width = width;
    view.height = height;
    view.channels = static_cast<fewhue::Channels>(choose.between(0, 5));
    view.depth = static_cast<fewhue::Depth>(choose.one_in(3) ? choose.between(0, 5) : 0);
    lay_out(choose);
    paint(choose);
    if (choose.one_in(5)) weigh(choose);
  }

  fewhue::ImageView view;
  Pixels pixels;

 private:
  int channel_count() const {
    return std::array{1, 2, 3, 4, 3, 4}[static_cast<int>(view.channels)];
  }
  int sample_size() const { return std::array{1, 2, 4, 8, 4, 8}[static_cast<int>(view.depth)]; }

  void lay_out(Choices& choose) {
    std::array<std::pair<std::ptrdiff_t*, std::int64_t>, 3> axes = {
        {{&view.channel_stride, channel_count()},
         {&view.pixel_stride, view.width},
         {&view.row_stride, view.height}}};
    if (choose.one_in(4)) std::swap(axes[choose.between(0, 2)], axes[choose.between(0, 2)]);
    std::ptrdiff_t span = sample_size(), origin = 0;
    for (const auto& [stride, steps] : axes) {
      const std::ptrdiff_t step =
          choose.one_in(16) ? 0 : span + (choose.one_in(6) ? choose.between(1, 5) : 0);
      *stride = choose.one_in(6) ? -step : step;
      if (*stride < 0) origin += step * (steps - 1);
      span += step * (steps - 1);
    }
    bytes_.resize(span);
    view.data = origin_ = bytes_.data() + origin;
  }

  std::uint8_t* address(std::int64_t pixel, int channel) {
    return origin_ + pixel / view.width * view.row_stride + pixel % view.width * view.pixel_stride +
           channel * view.channel_stride;
  }

  template <class Sample>
  void fill(const Pixels& colors, double scale) {
    const int channels = channel_count();
    for (std::size_t i = 0; i < colors.size(); ++i) {
      const fewhue::Color c = colors[i];
      const std::array levels = {c.r, channels == 2 ? c.a : c.g, c.b, c.a};
      for (int channel = 0; channel < channels; ++channel) {
        const auto sample = static_cast<Sample>(levels[channel] * scale / 255);
        std::memcpy(address(i, channel), &sample, sizeof sample);
      }
    }
    // Under a zero stride, later samples have replaced earlier ones.
    for (std::size_t i = 0; i < colors.size(); ++i) {
      std::array<std::uint8_t, 4> v = {0, 0, 0, 255};
      for (int channel = 0; channel < channels; ++channel) {
        Sample sample;
        std::memcpy(&sample, address(i, channel), sizeof sample);
        v[channel] = Scene::level(sample * 255.0 / scale + 0.5);
      }
      if (channels <= 2) v = {v[0], v[0], v[0], channels == 2 ? v[1] : v[3]};
      if (view.channels >= fewhue::Channels::bgr) std::swap(v[0], v[2]);
      pixels.push_back({v[0], v[1], v[2], v[3]});
    }
  }

  // A few colours in runs, each with its own share of grain.
  void paint(Choices& choose) {
    const fewhue::Palette base = choose.palette(300);
    const std::uint32_t run = 1U << choose.between(0, 10), rarity = 1U << choose.between(0, 8);
    const std::uint32_t grain = (1U << choose.between(0, 8)) - 1;
    const std::uint32_t alpha_grain = choose.one_in(3) ? choose.byte() : 0;
    Pixels colors(view.width * view.height);
    for (std::uint32_t i = 0; i < colors.size(); ++i) {
      const fewhue::Color c = base[(scramble(i / run) >> 8) % base.size()];
      const std::uint32_t n = (scramble(~i) >> 8) % rarity == 0 ? scramble(i + 1) : 0;
      colors[i] = {Scene::level(c.r ^ (n >> 24 & grain)), Scene::level(c.g ^ (n >> 16 & grain)),
                   Scene::level(c.b ^ (n >> 8 & grain)), Scene::level(c.a ^ (n & alpha_grain))};
    }
    switch (view.depth) {
      case fewhue::Depth::uint8: return fill<std::uint8_t>(colors, 255);
      case fewhue::Depth::uint16: return fill<std::uint16_t>(colors, 65535);
      case fewhue::Depth::float32: return fill<float>(colors, 1);
      case fewhue::Depth::float64: return fill<double>(colors, 1);
      case fewhue::Depth::int32: return fill<std::int32_t>(colors, 255);
      case fewhue::Depth::int64: return fill<std::int64_t>(colors, 255);
    }
  }

  void weigh(Choices& choose) {
    using Limits = std::numeric_limits<float>;
    const std::array values = {0.0F, 1.0F, 0.25F, 1e20F, Limits::denorm_min(), Limits::max()};
    const std::array pair = {values[choose.between(0, 5)], values[choose.between(0, 5)]};
    const int period = choose.between(1, 200);
    weights_.resize(pixels.size());
    for (std::size_t i = 0; i < pixels.size(); ++i) weights_[i] = pair[i % period == 0 ? 1 : 0];
    weights_[choose.byte() % pixels.size()] = values[choose.between(1, 5)];
    view.weights = weights_.data();
  }

  std::vector<std::uint8_t> bytes_;
  std::uint8_t* origin_ = nullptr;
  std::vector<float> weights_;
};

inline fewhue::OptionValue option_value(Choices& choose, const fewhue::OptionInfo& option) {
  if (!option.choices.empty()) {
    return option.choices[choose.between(0, static_cast<int>(option.choices.size()) - 1)];
  }
  const double value = choose.real(option.minimum, option.maximum);
  return option.integer ? std::floor(value) : value;
}

inline fewhue::Palette kept_colors(Choices& choose, const fewhue::Options& options) {
  fewhue::Palette keep;
  for (fewhue::Color c : choose.palette(options.colors)) {
    const std::array levels = {&c.r, &c.g, &c.b, &c.a};
    for (int i = 0; i < 4; ++i) {
      while (!on_grid(*levels[i], options.bits[i])) ++*levels[i];
    }
    if (looks_of(keep).count(look_of(c)) == 0) keep.push_back(c);
  }
  return keep;
}

inline fewhue::AnimationOptions fuzzed_options(Choices& choose) {
  static const std::vector<fewhue::MethodInfo> methods = fewhue::methods();
  const fewhue::MethodInfo& method =
      methods[choose.one_in(2) ? choose.between(0, static_cast<int>(methods.size()) - 1) : 0];
  fewhue::AnimationOptions options;
  options.method = method.name;
  for (const fewhue::OptionInfo& option : method.options) {
    if (choose.one_in(3)) options.method_options[option.name] = option_value(choose, option);
    if (option.name == "max_iterations" && !choose.one_in(16)) {
      options.method_options[option.name] = 1.0 * choose.between(1, 3);  // for more runs a second
    }
  }
  options.colors = choose.between(1, choose.one_in(4) ? 256 : 20);
  if (choose.one_in(5)) {
    for (int& bits : options.bits) bits = choose.between(1, 8);
  }
  if (choose.one_in(4)) options.keep = kept_colors(choose, options);
  if (method.warm_start && choose.one_in(4)) options.start = choose.palette(options.colors);
  if (choose.one_in(2)) options.space = static_cast<fewhue::Space>(choose.between(0, 1));
  if (choose.one_in(2)) options.dither = static_cast<fewhue::Dither>(choose.between(0, 4));
  if (choose.one_in(3)) options.dither_strength = choose.real(0, 1);
  if (choose.one_in(3)) options.slack = choose.real(0, 195075);
  options.linear_light = choose.one_in(4);
  options.seed = choose.one_in(4) ? choose.ConsumeIntegral<std::uint64_t>() : 0;
  options.threads = choose.between(0, 3);
  options.loop = choose.one_in(4) ? std::nullopt : std::optional(choose.between(0, 1) * 65535);
  return options;
}
