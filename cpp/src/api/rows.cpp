// Images whose rows come by pointer or from a callback.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/util.hpp"

namespace fewhue {

ImageView read_rows(const std::function<void(std::int64_t, void*)>& fill, std::int64_t width,
                    std::int64_t height, Channels channels, Depth depth) {
  ImageView view(nullptr, width, height, channels, depth);
  if (!fill) reject("the function that fills the rows is null");
  const std::int64_t size = view.pixel_stride * width * height;
  if (size > PTRDIFF_MAX / 2) throw std::bad_alloc();
  const std::shared_ptr<std::uint8_t[]> pixels(new std::uint8_t[static_cast<std::size_t>(size)]);
  for (std::int64_t y = 0; y < height; ++y) fill(y, pixels.get() + y * view.row_stride);
  view.data = pixels.get();
  view.storage = pixels;
  return view;
}

ImageView view_of_rows(const void* const* rows, std::int64_t width, std::int64_t height,
                       Channels channels, Depth depth) {
  ImageView view(nullptr, width, height, channels, depth);
  if (rows == nullptr || std::find(rows, rows + height, nullptr) != rows + height)
    reject("a row of the image is null");
  const auto gap_before = [rows](std::int64_t y) {
    return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(rows[y]) -
                                       reinterpret_cast<std::uintptr_t>(rows[y - 1]));
  };
  for (std::int64_t y = 2; y < height; ++y) {
    if (gap_before(y) == gap_before(1)) continue;
    const auto size = static_cast<std::size_t>(view.row_stride);
    return read_rows([&](std::int64_t at, void* row) { std::memcpy(row, rows[at], size); }, width,
                     height, channels, depth);
  }
  view.data = rows[0];
  if (height > 1) view.row_stride = gap_before(1);
  return view;
}

}  // namespace fewhue
