#include "formats/png.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr std::int64_t kTailBytes = 2 * kPngChunkOverhead;  // what frames the pixels, and the end

PngLayout least_byte_layout(const Image& image, Job& job) {
  // A level is exact at a depth if it is its first bits repeated.
  Rgba opacity = kOpaqueBits, color = 0;
  std::array<Rgba, 3> inexact{};  // at 1, 2 and 4 bits
  RunOf<Rgba> run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    if (color != 0 && (opacity != kOpaqueBits || !image.has_alpha_channel())) return;
    image.read(start, count, run.data());
    for (int i = 0; i < count; ++i) {
      const Rgba pixel = run[i];
      opacity &= pixel;
      color |= (pixel ^ pixel >> 8) & 0xFFFF;
      inexact[0] |= (pixel ^ pixel >> 1) & 0x7F;
      inexact[1] |= (pixel ^ pixel >> 2) & 0x3F;
      inexact[2] |= (pixel ^ pixel >> 4) & 0x0F;
    }
  });
  const bool opaque = opacity == kOpaqueBits;
  PngLayout layout = {image.width(), image.height(), PngColorType::grey, 8};
  if (color != 0) {
    layout.type = opaque ? PngColorType::rgb : PngColorType::rgba;
  } else if (!opaque) {
    layout.type = PngColorType::grey_alpha;
  } else {
    layout.depth = 1 << (std::find(inexact.begin(), inexact.end(), 0U) - inexact.begin());
  }
  return layout;
}

// Whether each 16-bit sample is one byte twice, as 8 bits are scaled up.
bool is_really_8_bit(const Image& image, Job& job) {
  const Image high = image.bytes_of_samples(true), low = image.bytes_of_samples(false);
  bool same = true;
  RunOf<Rgba> first, second;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    if (!same) return;
    high.read(start, count, first.data());
    low.read(start, count, second.data());
    same = std::equal(first.begin(), first.begin() + count, second.begin());
  });
  return same;
}

}  // namespace

Bytes png_file(Bytes file, std::vector<Bytes> parts) {
  std::size_t size = file.size() + kPngChunkOverhead;
  for (const Bytes& part : parts) size += kPngChunkOverhead + part.size();
  file.reserve(size);
  for (Bytes& part : parts) append_png_chunk(file, "IDAT", std::exchange(part, {}));
  append_png_chunk(file, "IEND", {});
  return file;
}

PngLayout indexed_layout(int colors, std::int64_t width, std::int64_t height) {
  PngLayout layout = {width, height, PngColorType::indexed, 1};
  while (1 << layout.depth < colors) layout.depth *= 2;
  return layout;
}

Bytes indexed_png(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                  std::int64_t height, const std::vector<PngChunk>& chunks, Effort effort,
                  Job& job) {
  const PngLayout layout = indexed_layout(count_of(palette), width, height);
  Bytes head = png_head(layout, palette, chunks);
  return png_file(std::move(head), zlib_parts(indexed_rows(indices, layout), effort, job));
}

PngLayout least_layout(const Image& image, bool deep, Job& job) {
  if (!deep || !image.is_deep() || is_really_8_bit(image, job))
    return least_byte_layout(image, job);
  PngLayout layout = least_byte_layout(image.bytes_of_samples(true), job);
  // The bits of a colour type stand for colour and for alpha.
  layout.type = static_cast<PngColorType>(
      static_cast<int>(layout.type) |
      static_cast<int>(least_byte_layout(image.bytes_of_samples(false), job).type));
  layout.depth = 16;
  return layout;
}

PngLayout in_color(PngLayout layout) {
  layout.type = layout.channels() % 2 == 0 ? PngColorType::rgba : PngColorType::rgb;
  layout.depth = std::max(layout.depth, 8);
  return layout;
}

std::optional<PngLayout> with_color_key(const Image& image, PngLayout layout, Job& job) {
  if (layout.depth != 8 || layout.channels() % 2 != 0) return std::nullopt;
  const auto is_any = [&](auto test) {
    bool found = false;
    RunOf<Rgba> run;
    RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
      if (found) return;
      image.read(start, count, run.data());
      found = std::any_of(run.begin(), run.begin() + count, test);
    });
    return found;
  };
  Rgba key = kOpaqueBits;
  is_any([&](Rgba pixel) { return !is_opaque(key = pixel); });
  const auto is_misread = [key](Rgba pixel) {
    return is_opaque(pixel) ? pixel == (key | kOpaqueBits) : pixel != key;
  };
  if (alpha(key) != 0 || is_any(is_misread)) return std::nullopt;
  layout.type = layout.channels() == 2 ? PngColorType::grey : PngColorType::rgb;
  layout.key = unpack(key);
  return layout;
}

Profile profile_of(const Tags& tags, const std::vector<PngChunk>& chunks, bool is_grey_image) {
  constexpr std::size_t kColorSpaceField = 16;
  if (!tags.icc_profile.empty())
    return starts_with(tags.icc_profile, "GRAY", kColorSpaceField) ? Profile::grey : Profile::color;
  // A chunk is compressed, so it is taken to fit the image.
  if (!any_of(chunks, [](const PngChunk& c) { return c.type == "iCCP"; })) return Profile::none;
  return is_grey_image ? Profile::grey : Profile::color;
}

PlannedPng::PlannedPng(PlainRows rows, Bytes head, FilterPlan plan)
    : rows_(std::move(rows)), head_(std::move(head)), plan_(std::move(plan)) {}

std::optional<PlannedPng> PlannedPng::within(std::int64_t most_bytes, PlainRows rows,
                                             const Palette& palette,
                                             const std::vector<PngChunk>& chunks, Job& job) {
  Bytes head = png_head(rows.layout, palette, chunks);
  std::optional<FilterPlan> plan = plan_filters(rows, most_bytes - size_of(head) - kTailBytes, job);
  if (!plan) return std::nullopt;
  return PlannedPng(std::move(rows), std::move(head), std::move(*plan));
}

std::int64_t PlannedPng::estimated_size() const {
  return size_of(head_) + plan_.likely_bytes + kTailBytes;
}

Bytes PlannedPng::encode(Effort effort, Job& job) const {
  return png_file(head_, zlib_parts(filtered_rows(rows_, plan_.filters), effort, job));
}

DirectPng::DirectPng(const Image& image, const PngLayout& layout,
                     const std::vector<PngChunk>& chunks, Effort effort, Job& job)
    : png_(*PlannedPng::within(INT64_MAX, {image, layout}, {}, chunks, job)), effort_(effort) {}

}  // namespace fewhue
