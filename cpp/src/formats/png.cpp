#include "formats/png.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

// The sample is this part of the rows, within these bounds in bytes. It is compressed once for each
// filter that is tried, so a larger one would estimate better and take that much longer.
constexpr std::int64_t kSampledPart = 32, kLeastSample = 1 << 15, kLargestSample = 1 << 18;
// A band's first row has nothing to copy from, so more and thinner bands would overestimate.
constexpr std::int64_t kLeastBands = 6, kMostBands = 24;
// Rows that shrink so many times, to so few bytes, get the best effort: gradients gain most from
// it. Looser limits would take in screenshots, which gain 2% in five times the time.
constexpr std::int64_t kPlainRatio = 25, kLargestPlainFile = 1 << 16;

Bytes finish_file(Bytes file, const ByteSource& rows, Effort effort, Job& job) {
  std::vector<Bytes> parts = zlib_parts(rows, effort, job);
  std::size_t size = file.size() + kPngChunkOverhead;
  for (const Bytes& part : parts) size += kPngChunkOverhead + part.size();
  file.reserve(size);
  for (Bytes& part : parts) append_png_chunk(file, "IDAT", std::exchange(part, {}));
  append_png_chunk(file, "IEND", {});
  return file;
}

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

// Compresses evenly spread bands of the rows, or all of them if they are few.
std::int64_t estimated_bytes(const ByteSource& rows, Job& job) {
  const std::int64_t size = std::clamp(rows.size / kSampledPart, kLeastSample, kLargestSample);
  const std::int64_t bands =
      rows.size <= 2 * size ? 1 : std::clamp(size / (2 * rows.stride), kLeastBands, kMostBands);
  std::int64_t band = bands == 1 ? rows.size : size / bands;
  // With whole rows, each band begins under the end of the last.
  const std::int64_t unit = band >= rows.stride ? rows.stride : 1;
  band = (band + unit / 2) / unit * unit;
  ByteSource sample = rows;
  sample.size = bands * band;
  sample.read = [&](std::int64_t start, int count, std::uint8_t* out) {
    for (int part = 0; count > 0; start += part, out += part, count -= part) {
      const std::int64_t first = (rows.size * (2 * (start / band) + 1) / bands - band) / 2;
      part = static_cast<int>(std::min<std::int64_t>(count, band - start % band));
      rows.read(first / unit * unit + start % band, part, out);
    }
  };
  std::int64_t compressed = 0;
  for (const Bytes& part : zlib_parts(sample, Effort::normal, job)) compressed += count_of(part);
  return compressed * rows.size / sample.size;
}

PngLayout indexed_layout(int colors, std::int64_t width, std::int64_t height) {
  PngLayout layout = {width, height, PngColorType::indexed, 1};
  while (1 << layout.depth < colors) layout.depth *= 2;
  return layout;
}

}  // namespace

std::int64_t estimated_index_bytes(int colors, const std::uint8_t* indices, std::int64_t width,
                                   std::int64_t height, Job& job) {
  const PngLayout layout = indexed_layout(colors, width, height);
  return estimated_bytes(indexed_rows(indices, layout), job);
}

Bytes indexed_png(const Palette& palette, const std::uint8_t* indices, std::int64_t width,
                  std::int64_t height, const std::vector<PngChunk>& chunks, Effort effort,
                  Job& job) {
  const PngLayout layout = indexed_layout(count_of(palette), width, height);
  Bytes head = png_head(layout, palette, chunks);
  return finish_file(std::move(head), indexed_rows(indices, layout), effort, job);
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

Profile profile_of(const Tags& tags, const std::vector<PngChunk>& chunks, bool is_grey_image) {
  constexpr std::size_t kColorSpaceField = 16;
  if (!tags.icc_profile.empty())
    return starts_with(tags.icc_profile, "GRAY", kColorSpaceField) ? Profile::grey : Profile::color;
  // A chunk is compressed, so it is taken to fit the image.
  if (!any_of(chunks, [](const PngChunk& c) { return c.type == "iCCP"; })) return Profile::none;
  return is_grey_image ? Profile::grey : Profile::color;
}

DirectPng::DirectPng(const Image& image, const PngLayout& layout,
                     const std::vector<PngChunk>& chunks, Effort effort, Job& job)
    : image_(image), effort_(effort), layout_(layout), head_(png_head(layout, {}, chunks)) {
  // Drawings and text repeat exactly, which filters spoil.
  for (const PngFilter filter : {PngFilter::adaptive, PngFilter::none}) weigh(filter, job);
}

void DirectPng::weigh(PngFilter filter, Job& job) {
  const std::int64_t size = static_cast<std::int64_t>(head_.size()) + 2 * kPngChunkOverhead +
                            estimated_bytes(direct_rows(image_, layout_, filter), job);
  if (estimated_size_ == 0 || size < estimated_size_) estimated_size_ = size, filter_ = filter;
}

Bytes DirectPng::encode(Job& job) {
  // One filter for all rows often leaves more repeats than the best for each.
  for (const PngFilter filter : {PngFilter::left, PngFilter::up}) weigh(filter, job);
  if (effort_ == Effort::best) {
    for (const PngFilter filter : {PngFilter::average, PngFilter::paeth}) weigh(filter, job);
  }
  const ByteSource rows = direct_rows(image_, layout_, filter_);
  const bool plain = estimated_size_ < std::min(rows.size / kPlainRatio, kLargestPlainFile);
  return finish_file(head_, rows, plain ? Effort::best : effort_, job);
}

}  // namespace fewhue
