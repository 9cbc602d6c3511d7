// The module fewhue._core. Arguments arrive already put in order by fewhue/_api/arguments.py.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <fewhue/fewhue.hpp>

#include <exception>
#include <optional>
#include <string_view>
#include <utility>

#include "buffers.hpp"
#include "gil.hpp"
#include "tags.hpp"

namespace py = pybind11;
using namespace fewhue;
using namespace fewhue::bindings;

namespace {

template <class Map>
py::tuple mapped(const Pixels& image, Map map) {
  const Output indices(image.view.height * image.view.width);
  const Result result = without_gil([&] { return map(indices.data); });
  return py::make_tuple(to_bytes(result.palette), indices.array, to_bytes(result.counts),
                        to_bytes(result.tile_palettes), result.iterations, result.converged,
                        result.history, result.target_reached);
}

// What a still picture and an animation are asked for alike.
struct Goals {
  template <class CoreOptions>
  void copy_to(CoreOptions& options) const {
    options.quality = quality;
    options.least_quality = least_quality;
    options.max_bytes = max_bytes;
    options.lossless = lossless;
    options.needs_palette = colors.has_value();
    options.format = gif ? Format::gif : Format::png;
    const std::string_view bytes = original;
    options.input.bytes = reinterpret_cast<const std::uint8_t*>(bytes.data());
    options.input.size = bytes.size();
  }

  std::optional<double> quality, least_quality;
  std::optional<std::int64_t> max_bytes;
  std::optional<int> colors;
  bool lossless = false, gif = false;
  Effort effort = Effort::normal;
  py::bytes original;
};

// The caster knows only the plain variant.
using PlainOptions = std::map<std::string, std::variant<double, std::string>>;

py::object word(const std::optional<OptionValue>& value) {
  return value ? py::cast(std::get<std::string>(*value)) : py::none();
}

py::dict describe(const MethodInfo& method) {
  using py::literals::operator""_a;
  py::dict options;
  for (const OptionInfo& option : method.options) {
    const auto number = [&](double value) -> py::object {
      if (!option.choices.empty()) return py::none();
      return option.integer ? py::cast(static_cast<std::int64_t>(value)) : py::cast(value);
    };
    const double* numeric =
        option.default_value ? std::get_if<double>(&*option.default_value) : nullptr;
    options[option.name.c_str()] =
        py::dict("summary"_a = option.summary,
                 "default"_a = numeric != nullptr ? number(*numeric) : word(option.default_value),
                 "minimum"_a = number(option.minimum), "maximum"_a = number(option.maximum),
                 "integer"_a = option.integer, "choices"_a = option.choices);
  }
  return py::dict("summary"_a = method.summary, "reference"_a = method.reference,
                  "space"_a = py::cast(method.space).attr("name"),
                  "warm_start"_a = method.warm_start, "options"_a = options);
}

void bind_arguments(py::module_& m) {
  py::enum_<Channels>(m, "Channels")
      .value("grey", Channels::grey)
      .value("grey_alpha", Channels::grey_alpha)
      .value("rgb", Channels::rgb)
      .value("rgba", Channels::rgba)
      .value("bgr", Channels::bgr)
      .value("bgra", Channels::bgra);
  py::enum_<Effort>(m, "Effort").value("normal", Effort::normal).value("best", Effort::best);
  py::enum_<Space>(m, "Space").value("rgb", Space::rgb).value("perceptual", Space::perceptual);
  py::enum_<Alpha>(m, "Alpha")
      .value("blend", Alpha::blend)
      .value("binary", Alpha::binary)
      .value("independent", Alpha::independent);
  py::enum_<PaletteOrder>(m, "PaletteOrder")
      .value("lightness", PaletteOrder::lightness)
      .value("hue", PaletteOrder::hue)
      .value("count", PaletteOrder::count);
  py::enum_<Dither>(m, "Dither")
      .value("floyd-steinberg", Dither::floyd_steinberg)
      .value("atkinson", Dither::atkinson)
      .value("bayer", Dither::bayer)
      .value("blue-noise", Dither::blue_noise)
      .value("none", Dither::none);

  py::class_<Pixels>(m, "Pixels")
      .def(py::init<const py::buffer&, Channels, const std::optional<py::buffer>&,
                    const std::optional<py::buffer>&, std::string_view>());

  py::class_<Options>(m, "Options")
      .def(py::init(&interruptible_options))
      .def_readwrite("colors", &Options::colors)
      .def_property(
          "method", [](const Options& o) -> std::string { return o.method; },
          [](Options& o, std::string_view name) { o.method = name; })
      .def_property(
          "method_options",
          [](const Options& o) {
            return PlainOptions(o.method_options.begin(), o.method_options.end());
          },
          [](Options& o, const PlainOptions& given) {
            o.method_options = {given.begin(), given.end()};
          })
      .def_readwrite("history", &Options::history)
      .def_property(
          "start", [](const Options& o) { return to_bytes(o.start); },
          [](Options& o, std::string_view rgba) { o.start = to_palette(rgba); })
      .def_property(
          "keep", [](const Options& o) { return to_bytes(o.keep); },
          [](Options& o, std::string_view rgba) { o.keep = to_palette(rgba); })
      .def_readwrite("bits", &Options::bits)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("target_psnr", &Options::target_psnr)
      .def_readwrite("alpha", &Options::alpha)
      .def_readwrite("equal_weights", &Options::equal_weights)
      .def_readwrite("space", &Options::space)
      .def_readwrite("dither", &Options::dither)
      .def_readwrite("dither_strength", &Options::dither_strength)
      .def_readwrite("linear_light", &Options::linear_light)
      .def_readwrite("palettes", &Options::palettes)
      .def_readwrite("tile_width", &Options::tile_width)
      .def_readwrite("tile_height", &Options::tile_height)
      .def_readwrite("threads", &Options::threads);
}

void bind_stills(py::module_& m) {
  const py::call_guard<NoGil> no_gil;
  m.def("quantize", [](const Pixels& image, const Options& options) {
    return mapped(image, [&](std::uint8_t* out) { return quantize(image.view, options, out); });
  });
  m.def("remap", [](const Pixels& image, std::string_view rgba, const Options& options) {
    const Palette palette = to_palette(rgba);
    return mapped(image,
                  [&](std::uint8_t* out) { return remap(image.view, palette, options, out); });
  });
  m.def("importance", [](const Pixels& image, const Options& options) {
    return to_bytes(without_gil([&] { return importance(image.view, options); }));
  });
  m.def(
      "delta_e",
      [](const Pixels& a, const Pixels& b) {
        return delta_e(a.view, b.view, interruptible_options());
      },
      no_gil);
  m.def("ciede2000", &ciede2000);
  py::class_<Exclusive<PaletteDesigner>>(m, "PaletteDesigner")
      .def(py::init<const Options&>())
      .def("add", [](Exclusive<PaletteDesigner>& self,
                     const Pixels& image) { self.call(&PaletteDesigner::add, image.view); })
      .def("merge",
           [](Exclusive<PaletteDesigner>& self, Exclusive<PaletteDesigner>& other) {
             other.read(
                 [&](const PaletteDesigner& part) { self.call(&PaletteDesigner::merge, part); });
           })
      .def("save",
           [](Exclusive<PaletteDesigner>& self) {
             return to_bytes(self.read([](const PaletteDesigner& own) { return own.save(); }));
           })
      .def("load",
           [](Exclusive<PaletteDesigner>& self, std::string_view saved) {
             self.call(&PaletteDesigner::load, reinterpret_cast<const std::uint8_t*>(saved.data()),
                       saved.size());
           })
      .def("palette", [](Exclusive<PaletteDesigner>& self) {
        return to_bytes(self.call(&PaletteDesigner::palette));
      });
  py::class_<Exclusive<ColorTally>>(m, "ColorTally")
      .def(py::init<const Options&>())
      .def("add", [](Exclusive<ColorTally>& self,
                     const Pixels& image) { self.call(&ColorTally::add, image.view); })
      .def("dominant_colors", [](Exclusive<ColorTally>& self) {
        py::list found;
        for (const auto& [color, share] : self.call(&ColorTally::dominant_colors)) {
          found.append(py::make_tuple(py::make_tuple(color.r, color.g, color.b), share));
        }
        return found;
      });
  m.def(
      "difference",
      [](const Pixels& a, const Pixels& b) {
        const Difference d = difference(a.view, b.view, interruptible_options());
        return std::tuple(d.mae, d.mse, d.psnr);
      },
      no_gil);
  m.def(
      "ssimulacra2",
      [](const Pixels& a, const Pixels& b) {
        return ssimulacra2(a.view, b.view, interruptible_options());
      },
      no_gil);
}

// Binds a function from a palette, indices and further arguments to bytes.
template <class... More>
auto encoder(std::vector<std::uint8_t> (*encode)(const Palette&, const std::uint8_t*, std::int64_t,
                                                 std::int64_t, More...)) {
  return [encode](std::string_view rgba, const py::buffer& rows, More... more) {
    const Palette palette = to_palette(rgba);
    const Indices indices(rows);
    return to_bytes(without_gil([&] {
      return encode(palette, indices.data(), indices.width(), indices.height(), more...);
    }));
  };
}

void bind_files(py::module_& m) {
  m.def("pack_indices", encoder(pack_indices));
  m.def("encode_c_header", encoder(encode_c_header));
  m.def("encode_pbm", encoder(encode_pbm));
  m.def("encode_bmp", encoder(encode_bmp));
  m.def("sort_palette", [](std::string_view rgba, const py::buffer& rows, PaletteOrder order) {
    const Palette palette = to_palette(rgba);
    const Indices indices(rows);
    const Output sorted(indices.rows.size);
    const Result result = without_gil([&] {
      return sort_palette(palette, indices.data(), indices.width(), indices.height(), order,
                          sorted.data);
    });
    return py::make_tuple(to_bytes(result.palette), sorted.array, to_bytes(result.counts));
  });
  m.def("encode_png", [](std::string_view rgba, const py::buffer& rows, const Tags& tags,
                         int threads, Effort effort) {
    return encoder(encode_png)(rgba, rows, {effort, {}, threads, signal_checker(), tags});
  });
  m.def("encode_grey_png", [](const py::buffer& rows, const Tags& tags, int threads, int bits) {
    const Indices levels(rows);
    const PngOptions options = {Effort::normal, {}, threads, signal_checker(), tags};
    return to_bytes(without_gil([&] {
      return encode_grey_png(levels.data(), levels.width(), levels.height(), options, bits);
    }));
  });
  m.def("encode_gif", encoder(encode_gif));
  m.def("expand_indices", [](std::string_view rgba, const py::buffer& rows, bool alpha) {
    const Palette palette = to_palette(rgba);
    const Indices indices(rows);
    const Output pixels(indices.rows.size * (alpha ? 4 : 3));
    without_gil([&] {
      expand_indices(palette, indices.data(), indices.width(), indices.height(), alpha,
                     pixels.data);
    });
    return pixels.array;
  });
}

void bind_compress(py::module_& m) {
  py::class_<Goals>(m, "Goals")
      .def(py::init<>())
      .def_readwrite("quality", &Goals::quality)
      .def_readwrite("least_quality", &Goals::least_quality)
      .def_readwrite("max_bytes", &Goals::max_bytes)
      .def_readwrite("colors", &Goals::colors)
      .def_readwrite("lossless", &Goals::lossless)
      .def_readwrite("effort", &Goals::effort)
      .def_readwrite("gif", &Goals::gif)
      .def_readwrite("original", &Goals::original);
  py::class_<Verdict>(m, "Verdict")
      .def_readonly("score", &Verdict::score)
      .def_readonly("lossless", &Verdict::lossless);
  m.def(
      "compress",
      [](const Pixels& image, const Options& shared, const Goals& goals, const Tags& tags,
         std::string_view rgba, const std::optional<py::buffer>& rows) {
        CompressOptions options;
        goals.copy_to(options);
        options.colors = shared.colors;
        options.effort = goals.effort;
        options.keep = shared.keep;
        options.seed = shared.seed;
        options.threads = shared.threads;
        options.progress = shared.progress;
        options.tags = tags;
        const std::optional<Indices> indices(rows);
        options.input.palette = to_palette(rgba);
        options.input.indices = indices ? indices->data() : nullptr;
        const Compressed file = without_gil([&] { return compress(image.view, options); });
        return std::pair(to_bytes(file.bytes),
                         Verdict{file.score, file.lossless, file.input_stays});
      },
      py::arg(), py::arg(), py::arg(), py::arg(), py::kw_only(), py::arg("palette"),
      py::arg("indices"));
}

void bind_tags(py::module_& m) {
  m.def("with_tags", [](std::string_view file, const Tags& tags) {
    return to_bytes(without_gil([&] { return with_tags({file.begin(), file.end()}, tags); }));
  });
  m.def("rgb_space", &rgb_space, py::arg(), py::arg("tone_map") = false);
  py::class_<RgbSpace>(m, "RgbSpace")
      .def("is_srgb", &is_srgb)
      .def("convert_to_srgb",
           [](const RgbSpace& space, const py::bytearray& rgb) {
             const py::buffer_info pixels = py::buffer(rgb).request(true);
             const NoGil released;
             convert_to_srgb(static_cast<std::uint8_t*>(pixels.ptr), pixels.size / 3, space);
           })
      .def("deep_to_srgb", [](const RgbSpace& space, const py::buffer& rows) {
        const Rows<std::uint16_t> samples(rows);
        const Output srgb(samples.rows.size);
        without_gil(
            [&] { convert_to_srgb(samples.data(), samples.rows.size / 3, space, srgb.data); });
        return srgb.array;
      });
}

void bind_animation(py::module_& m) {
  using py::literals::operator""_a;
  using Encoder = Exclusive<AnimationEncoder>;
  py::class_<Encoder>(m, "AnimationEncoder")
      .def(py::init([](const Options& shared, const Goals& goals, const Tags& tags,
                       std::optional<int> loop, std::optional<double> slack, std::string_view rgba,
                       bool exact, bool merges_frames, bool compresses) {
             AnimationFileOptions options;
             static_cast<AnimationOptions&>(options) = {shared, slack, to_palette(rgba), loop};
             goals.copy_to(options);
             options.tags = tags;
             options.trade_exact_frames = !exact;
             options.merges_frames = merges_frames;
             options.compresses = compresses;
             return std::make_unique<Encoder>(options);
           }),
           py::arg(), py::arg(), py::arg(), py::kw_only(), "loop"_a, "slack"_a = py::none(),
           "palette"_a = py::bytes(), "exact"_a = true, "merges_frames"_a = false,
           "compresses"_a = false, py::keep_alive<1, 3>())
      .def("wants_frames", [](Encoder& self) { return self.call(&AnimationEncoder::wants_frames); })
      .def("verdict", [](Encoder& self) { return self.call(&AnimationEncoder::verdict); })
      .def("takes_passes", [](Encoder& self) { return self.call(&AnimationEncoder::takes_passes); })
      .def("is_done", [](Encoder& self) { return self.call(&AnimationEncoder::is_done); })
      .def("add",
           [](Encoder& self, const Pixels& frame, double milliseconds) {
             return to_bytes(self.call(&AnimationEncoder::add, frame.view, milliseconds));
           })
      .def("finish_pass",
           [](Encoder& self) { return to_bytes(self.call(&AnimationEncoder::finish_pass)); });
}

}  // namespace

// Options and Pixels are made for one call and never shared; all else that changes is Exclusive.
PYBIND11_MODULE(_core, m, py::mod_gil_not_used()) {
  // Has glibc allocate this thread's exception state now: it aborts if it cannot do so later.
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
  m.attr("__version__") = FEWHUE_VERSION;
  bind_arguments(m);
  bind_stills(m);
  bind_files(m);
  bind_compress(m);
  bind_tags(m);
  bind_animation(m);
  m.def("sample_image", [] {
    return py::make_tuple(std::pair(kSampleWidth, kSampleHeight),
                          to_bytes(without_gil(sample_image)));
  });
  m.def("simd_level", &simd_level);
  m.def("methods", [] {
    py::dict all;
    for (const MethodInfo& method : methods()) all[method.name.c_str()] = describe(method);
    return all;
  });
}
