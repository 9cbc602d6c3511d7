// How compress knows its own work, so that a second run changes no pixel.
//
// A lossy result carries a mark with the quality that was asked for. A still picture has it in its
// pixels, whose hashes add up to it, so it costs no byte and outlives any tool that keeps them. To
// make it, a few rare entries or pixels move by a level. One picture in ten thousand has a mark by
// chance, and is only kept lossless. An animation, and a picture with too little that may move,
// have it in a chunk.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/color.hpp"
#include "formats/bytes.hpp"
#include "image/image.hpp"

namespace fewhue {

struct Mark {
  int quality;  // 100 if none was asked for
  int colors;   // that the picture is known to keep within; more than any palette if it is not
};
Mark mark_for(std::optional<double> quality, int colors, bool needs_palette);
template <class AnyOptions>
Mark mark_for(const AnyOptions& options) {
  return mark_for(options.quality, options.colors, options.needs_palette);
}

// The one rule: work stays as it is unless the new request is the stricter.
inline bool is_finished(const std::optional<Mark>& done, const Mark& asked) {
  return done && done->quality <= asked.quality && done->colors <= asked.colors;
}

// `colors` are those of its pixels, if a palette could hold them, and else none.
std::optional<Mark> mark_of_still(const Image& image, const Colors& colors, Job& job);

// What a still's mark is read from: of its pixels, or of so many pixels of each colour.
std::uint64_t sum_of(const Image& image, Job& job);
std::uint64_t sum_of(const Colors& palette, const std::vector<std::int64_t>& counts);

// A colour that may move a little, and the number of pixels that would move with it.
struct Mover {
  Rgba color;
  std::int64_t pixels;
};
// New colours for the first few movers, which give a picture with that sum the mark. They differ
// from the other colours of `palette`, if there is one, and are grey in a grey image. Nothing if
// there are too few movers.
std::optional<Colors> marking_colors(std::uint64_t sum, bool is_grey, std::vector<Mover> movers,
                                     const Colors& palette, const Mark& mark);
// Together they must have far more places to go than there are sums.
constexpr int kMostMovers = 6, kMostGreyMovers = 16;

std::optional<Mark> mark_of_file(const InputFile& file);
// To a whole PNG, or to the last bytes of a GIF.
void add_mark(Bytes& file, Format format, const Mark& mark);

}  // namespace fewhue
