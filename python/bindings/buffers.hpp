// Pixels, palettes and indices cross as buffers, so that nothing here needs NumPy.
#pragma once

#include <pybind11/pybind11.h>
#include <fewhue/fewhue.hpp>

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fewhue::bindings {

namespace py = pybind11;

inline Depth depth_of(const py::buffer_info& samples) {
  switch (samples.format.back()) {
    case 'B': return Depth::uint8;
    case 'H': return Depth::uint16;
    case 'f': return Depth::float32;
    case 'd': return Depth::float64;
    case 'i':
    case 'l':
    case 'q': return samples.itemsize == 4 ? Depth::int32 : Depth::int64;
    default: throw py::type_error("image samples must be uint8, uint16 or float");
  }
}

static_assert(sizeof(Color) == 4);

inline Palette to_palette(std::string_view rgba) {
  Palette palette(rgba.size() / sizeof(Color));
  if (!palette.empty())
    std::memcpy(static_cast<void*>(palette.data()), rgba.data(), palette.size() * sizeof(Color));
  return palette;
}

// A view that keeps its buffers alive. Grey with alpha may be padded to four, as Pillow stores it.
struct Pixels {
  Pixels(const py::buffer& buffer, Channels channels, const std::optional<py::buffer>& weight_map,
         const std::optional<py::buffer>& importance_map, std::string_view background)
      : samples(buffer.request()),
        view(samples.ptr, samples.shape.at(1), samples.shape.at(0), channels, depth_of(samples)) {
    view.row_stride = samples.strides[0];
    view.pixel_stride = samples.strides[1];
    if (samples.ndim == 3) view.channel_stride = samples.strides[2];
    if (channels == Channels::grey_alpha) view.channel_stride *= samples.shape.at(2) - 1;
    for (const Color color : to_palette(background)) view.background = color;
    if (weight_map) weights = weight_map->request();
    if (importance_map) importance = importance_map->request();
    view.importance = static_cast<const float*>(importance.ptr);
    view.weights = static_cast<const float*>(weights.ptr);
  }

  py::buffer_info samples, weights, importance;
  ImageView view;
};

// Borrowed values in packed rows.
template <class Value>
struct Rows {
  explicit Rows(const py::buffer& buffer) : rows(buffer.request()) {
    if (rows.ndim != 2 || !rows.item_type_is_equivalent_to<Value>() ||
        PyBuffer_IsContiguous(rows.view(), 'C') == 0)
      throw py::value_error("values must be packed unsigned integers of shape (H, W)");
  }
  const Value* data() const { return static_cast<const Value*>(rows.ptr); }
  std::int64_t width() const { return rows.shape[1]; }
  std::int64_t height() const { return rows.shape[0]; }

  py::buffer_info rows;
};
using Indices = Rows<std::uint8_t>;

// Faults on small pages would take a sixth of the time of mapping a very large image.
inline void prefer_huge_pages([[maybe_unused]] std::uint8_t* data,
                              [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  if (size < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % kHugePage;
  madvise(data + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

// A bytearray that is not yet filled.
struct Output {
  explicit Output(std::int64_t size) {
    if (PyByteArray_Resize(array.ptr(), size) != 0) throw py::error_already_set();
    data = reinterpret_cast<std::uint8_t*>(PyByteArray_AsString(array.ptr()));
    prefer_huge_pages(data, static_cast<std::size_t>(size));
  }

  py::bytearray array;
  std::uint8_t* data = nullptr;
};

template <class T>
py::bytes to_bytes(const std::vector<T>& values) {
  const auto size = static_cast<py::ssize_t>(values.size() * sizeof(T));
  PyObject* bytes = PyBytes_FromStringAndSize(reinterpret_cast<const char*>(values.data()), size);
  if (bytes == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(bytes);
}

}  // namespace fewhue::bindings
