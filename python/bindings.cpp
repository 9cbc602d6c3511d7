// The only file that knows pybind11. Arguments arrive already put in order by fewhue/_arguments.py.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <fewhue/fewhue.hpp>

#include <chrono>
#include <cstring>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

namespace py = pybind11;
using namespace fewhue;

namespace {

using Bytes = py::array_t<std::uint8_t, py::array::c_style>;
using Weights = py::array_t<float, py::array::c_style>;

// A view that keeps its arrays alive.
struct Pixels {
  Pixels(py::array samples, Channels channels, Depth depth, std::optional<Weights> importance)
      : array(std::move(samples)),
        weights(std::move(importance)),
        view(array.data(), array.shape(1), array.shape(0), channels, depth) {
    view.row_stride = array.strides(0);
    view.pixel_stride = array.strides(1);
    if (array.ndim() == 3) view.channel_stride = array.strides(2);
    if (weights) view.weights = weights->data();
  }

  py::array array;
  std::optional<Weights> weights;
  ImageView view;
};

static_assert(sizeof(Color) == 4);

Palette to_palette(const Bytes& rgba) {
  Palette palette(static_cast<std::size_t>(rgba.size()) / sizeof(Color));
  if (!palette.empty())
    std::memcpy(static_cast<void*>(palette.data()), rgba.data(), palette.size() * sizeof(Color));
  return palette;
}

// Copies by hand: NumPy's own copy lets go of the GIL, and does not take it back by take_gil().
template <class T>
py::array_t<T, py::array::c_style> array_of(py::array::ShapeContainer shape, const void* values) {
  py::array_t<T, py::array::c_style> array(std::move(shape));
  if (array.size() > 0)
    std::memcpy(array.mutable_data(), values, static_cast<std::size_t>(array.nbytes()));
  return array;
}

Bytes to_array(const Palette& palette) {
  return array_of<std::uint8_t>({palette.size(), sizeof(Color)}, palette.data());
}

// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack,
// which aborts in C++ frames. The thread sleeps instead until the process is gone.
void take_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// Releases the GIL for its lifetime.
class NoGil {
 public:
  NoGil() : outer_(std::exchange(innermost_, this)) {}
  NoGil(const NoGil&) = delete;
  NoGil& operator=(const NoGil&) = delete;
  ~NoGil() {
    innermost_ = outer_;
    take_gil(state_);
  }

  // Runs Python's signal handlers, and throws what they raise.
  static void check_signals() {
    if (innermost_ == nullptr) return;
    take_gil(innermost_->state_);
    std::optional<py::error_already_set> raised;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    PyEval_SaveThread();
    if (raised) throw std::move(*raised);
  }

 private:
  static inline thread_local NoGil* innermost_ = nullptr;  // a signal handler may call us again
  NoGil* const outer_;
  PyThreadState* const state_ = PyEval_SaveThread();
};

// Lets Ctrl-C through. Taking the GIL at every checkpoint would stall behind other threads.
auto signal_checker() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](double) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return true;
    NoGil::check_signals();
    last = Clock::now();
    return true;
  };
}

Options interruptible_options() {
  Options options;
  options.progress = signal_checker();
  return options;
}

template <class Work>
auto without_gil(Work work) {
  const NoGil released;
  return work();
}

template <class Map>
py::tuple mapped(const Pixels& image, Map map) {
  Bytes indices({image.view.height, image.view.width});
  std::uint8_t* const out = indices.mutable_data();
  const Result result = without_gil([&] { return map(out); });
  return py::make_tuple(to_array(result.palette), indices,
                        array_of<std::int64_t>({result.counts.size()}, result.counts.data()),
                        result.iterations, result.converged, result.target_reached);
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
    options[option.name.c_str()] = py::dict(
        "summary"_a = option.summary,
        "default"_a = numeric != nullptr ? number(*numeric) : py::cast(option.default_value),
        "minimum"_a = number(option.minimum), "maximum"_a = number(option.maximum),
        "integer"_a = option.integer, "choices"_a = option.choices);
  }
  return py::dict("summary"_a = method.summary, "reference"_a = method.reference,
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
  py::enum_<Depth>(m, "Depth")
      .value("uint8", Depth::uint8)
      .value("uint16", Depth::uint16)
      .value("float32", Depth::float32)
      .value("float64", Depth::float64);
  py::enum_<Space>(m, "Space").value("rgb", Space::rgb).value("perceptual", Space::perceptual);
  py::enum_<Dither>(m, "Dither")
      .value("none", Dither::none)
      .value("floyd_steinberg", Dither::floyd_steinberg)
      .value("atkinson", Dither::atkinson)
      .value("bayer", Dither::bayer)
      .value("blue_noise", Dither::blue_noise);

  py::class_<Pixels>(m, "Pixels")
      .def(py::init<py::array, Channels, Depth, std::optional<Weights>>());

  py::class_<Options>(m, "Options")
      .def(py::init(&interruptible_options))
      .def_readwrite("colors", &Options::colors)
      .def_readwrite("method", &Options::method)
      .def_readwrite("method_options", &Options::method_options)
      .def_property(
          "start", [](const Options& o) { return to_array(o.start); },
          [](Options& o, const Bytes& rgba) { o.start = to_palette(rgba); })
      .def_property(
          "keep", [](const Options& o) { return to_array(o.keep); },
          [](Options& o, const Bytes& rgba) { o.keep = to_palette(rgba); })
      .def_readwrite("bits", &Options::bits)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("target_psnr", &Options::target_psnr)
      .def_readwrite("space", &Options::space)
      .def_readwrite("dither", &Options::dither)
      .def_readwrite("dither_strength", &Options::dither_strength)
      .def_readwrite("linear_light", &Options::linear_light)
      .def_readwrite("threads", &Options::threads);
}

void bind_stills(py::module_& m) {
  const py::call_guard<NoGil> no_gil;
  m.def("quantize", [](const Pixels& image, const Options& options) {
    return mapped(image, [&](std::uint8_t* out) { return quantize(image.view, options, out); });
  });
  m.def("remap", [](const Pixels& image, const Bytes& rgba, const Options& options) {
    const Palette palette = to_palette(rgba);
    return mapped(image,
                  [&](std::uint8_t* out) { return remap(image.view, palette, options, out); });
  });
  py::class_<PaletteDesigner>(m, "PaletteDesigner")
      .def(py::init<const Options&>())
      .def(
          "add", [](PaletteDesigner& self, const Pixels& image) { self.add(image.view); }, no_gil)
      .def("palette", [](const PaletteDesigner& self) {
        return to_array(without_gil([&] { return self.palette(); }));
      });
  py::class_<ColorTally>(m, "ColorTally")
      .def(py::init<const Options&>())
      .def(
          "add", [](ColorTally& self, const Pixels& image) { self.add(image.view); }, no_gil)
      .def("dominant_colors", [](const ColorTally& self) {
        py::list found;
        for (const auto& [color, share] : without_gil([&] { return self.dominant_colors(); })) {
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

py::bytes to_bytes(const std::vector<std::uint8_t>& data) {
  return {reinterpret_cast<const char*>(data.data()), data.size()};
}

void bind_animation(py::module_& m) {
  py::class_<AnimationOptions>(m, "AnimationOptions")
      .def(py::init([](const Options& options, std::optional<double> slack, std::optional<int> loop,
                       const std::optional<Bytes>& rgba) {
        return AnimationOptions{options, slack, rgba ? to_palette(*rgba) : Palette{}, loop};
      }));
  py::class_<GifEncoder>(m, "GifEncoder")
      .def(py::init<const AnimationOptions&>())
      .def("add",
           [](GifEncoder& self, const Pixels& frame, double milliseconds) {
             return to_bytes(without_gil([&] { return self.add(frame.view, milliseconds); }));
           })
      .def("finish",
           [](GifEncoder& self) { return to_bytes(without_gil([&] { return self.finish(); })); });
  py::class_<FrameMapper>(m, "FrameMapper")
      .def(py::init<const AnimationOptions&>())
      .def("add",
           [](FrameMapper& self, const Pixels& frame) {
             const Patch patch = without_gil([&] { return self.add(frame.view); });
             return py::make_tuple(
                 patch.x, patch.y,
                 array_of<std::uint8_t>({patch.height, patch.width}, patch.indices.data()));
           })
      .def("palette", [](const FrameMapper& self) { return to_array(self.palette()); });
}

}  // namespace

PYBIND11_MODULE(_core, m) {
  // Has glibc allocate this thread's exception state now: it aborts if it cannot do so later.
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
  m.attr("__version__") = FEWHUE_VERSION;
  bind_arguments(m);
  bind_stills(m);
  bind_animation(m);
  m.def("simd_level", &simd_level);
  m.def("methods", [] {
    py::dict all;
    for (const MethodInfo& method : methods()) all[method.name.c_str()] = describe(method);
    return all;
  });
}
