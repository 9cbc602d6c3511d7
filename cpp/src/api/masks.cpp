// The public operations on pictures whose values a program may read as numbers.
#include "image/masks.hpp"

#include "base/color.hpp"
#include "base/util.hpp"
#include "formats/png_chunks.hpp"

namespace fewhue {
namespace {

void check_values(const void* values, std::int64_t width, std::int64_t height) {
  check_png_size(width, height);
  if (values == nullptr) reject("values are null");
}

}  // namespace

bool is_mask(const Palette& palette, const std::uint8_t* values, std::int64_t width,
             std::int64_t height, bool quality_given) {
  check_values(values, width, height);
  if (palette.size() > kMaxColors) reject("palette must have at most 256 entries");
  return has_mask_values(palette, values, width, height, quality_given);
}

std::vector<std::uint16_t> mask_labels(const std::uint16_t* values, std::int64_t width,
                                       std::int64_t height) {
  check_values(values, width, height);
  const Labels labels = flat_labels(values, width, height);
  return labels.cover_most ? labels.values : std::vector<std::uint16_t>();
}

}  // namespace fewhue
