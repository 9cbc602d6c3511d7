#include "compress/true_color.hpp"

#include <array>

#include "base/util.hpp"
#include "compress/blots.hpp"
#include "formats/png_rows.hpp"

namespace fewhue {

Image TrueColor::image(Job& job) const {
  constexpr std::array kOrders = {Channels::grey, Channels::grey_alpha, Channels::rgb,
                                  Channels::rgba};
  return {{samples.data(), layout.width, layout.height, kOrders[layout.channels() - 1]}, job};
}

void TrueColor::put(std::int64_t pixel, Rgba color) {
  const int channels = layout.channels();
  for (int sample = 0; sample < channels; ++sample) {
    samples[pixel * channels + sample] =
        static_cast<std::uint8_t>(channel(color, channel_of_sample(sample, channels)));
  }
}

void mend(TrueColor& picture, const Image& original, double limit, Job& job) {
  const Image shown = picture.image(job);
  std::vector<Blot> blots = find_blots(original, shown, limit, job);
  for (int round = 0; round < kMostMendingRounds && !blots.empty(); ++round) {
    for (const Blot& blot : blots) {
      for (int i = 0; i < kBlotPixels; ++i) {
        const std::int64_t pixel = blot.pixel(i, original);
        Rgba color = 0;
        original.read(pixel, 1, &color);
        if (color != kClear) picture.put(pixel, color);
      }
    }
    blots = find_blots_near(blots, original, shown, limit, job);
  }
}

void mark(TrueColor& picture, const Image& original, const Mark& mark, Job& job) {
  const Image shown = picture.image(job);
  std::vector<Mover> movers;
  std::vector<std::int64_t> places;
  RunOf<Rgba> wanted, own;
  for (std::int64_t end = shown.size(); end > 0 && count_of(movers) < kMostGreyMovers;
       end -= kRun) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kRun, end));
    original.read(end - count, count, wanted.data());
    shown.read(end - count, count, own.data());
    for (int i = count - 1; i >= 0; --i) {
      if (own[i] == wanted[i] || own[i] == kClear) continue;
      movers.push_back({own[i], 1});
      places.push_back(end - count + i);
    }
  }
  const std::optional<Colors> moved =
      marking_colors(sum_of(shown, job), shown.is_grey(), movers, {}, mark);
  for (int i = 0; moved && i < count_of(*moved); ++i) picture.put(places[i], (*moved)[i]);
  picture.is_marked = moved.has_value();
}

std::vector<Bytes> compressed_rows(const TrueColor& picture, Effort effort, Job& job) {
  const Image shown = picture.image(job).with_hidden_colors();
  ByteSource rows = direct_rows(shown, picture.layout, PngFilter::average);
  const std::int64_t width = picture.layout.width, stride = rows.stride;
  const int channels = picture.layout.channels();
  rows.differences = false;  // The hints take the place of the wider search.
  rows.copy_distances = [&](std::int64_t start, int count, std::uint16_t* out) {
    std::int64_t y = start / stride, x = start % stride;
    for (std::int64_t column = (x - 1) / channels, sample = (x - 1) % channels; count-- > 0;) {
      if (x == 0) {
        *out++ = 0;
        column = sample = 0;
      } else {
        // Each row that a copy reaches over has a byte for its filter.
        const int back = picture.distances[y * width + column];
        const int rows_up =
            back > column ? static_cast<int>(back - column - 1) / static_cast<int>(width) + 1 : 0;
        *out++ = static_cast<std::uint16_t>(back * channels + rows_up);
        if (++sample == channels) sample = 0, ++column;
      }
      if (++x == stride) x = 0, ++y;
    }
  };
  return zlib_parts(rows, effort, job);
}

}  // namespace fewhue
