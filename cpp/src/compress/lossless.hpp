// The smallest file that keeps a picture's pixels.
//
// A program may read those as numbers, so an indexed input keeps its indices and its whole palette,
// and a grey one stays grey, unless the caller asks for a palette of another size.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/png.hpp"
#include "image/image.hpp"

namespace fewhue {

class Lossless {
 public:
  // Borrows everything. The chunks are those of the options and of their tags.
  Lossless(const Image& image, const CompressOptions& options, const std::vector<PngChunk>& chunks,
           Job& job);

  // The picture's colours, without those under alpha 0; none if there are more than 256.
  const Colors& colors() const { return visible_; }
  bool is_grey() const { return layout_.channels() <= 2; }
  // The layout that holds the picture at 8 bits a sample without a palette.
  PngLayout direct_layout() const;
  bool may_have_palette() const { return profile_ != Profile::grey; }
  // Whether there is such a file in the format, with the colours that the options allow.
  bool exists() const { return has_indices() || is_direct_allowed(); }

  // The file, if it has at most so many bytes. That it has far more is found out quickly.
  std::optional<Compressed> within(std::int64_t most);
  // A far quicker guess at the same, for when a wrong no costs only a few bytes.
  bool is_hopeless(std::int64_t most) const;

 private:
  bool take_input_indices();
  bool find_indices(const Image& image);
  bool has_indices() const { return !palette_.empty(); }
  bool is_direct_allowed() const {
    return options_.format == Format::png && !options_.needs_palette;
  }
  const std::uint8_t* indices() const;
  std::vector<PlainRows> ways_to_store() const;
  // May have more than `most` bytes, but is not made if it would have far more.
  std::optional<Compressed> smallest_png(std::int64_t most);
  std::optional<Compressed> gif() const;

  const CompressOptions& options_;
  const std::vector<PngChunk>& chunks_;
  Job& job_;
  Image image_;  // with its hidden colours, if they are kept
  Profile profile_;
  PngLayout layout_;
  bool is_rounded_ = false;      // from 16 bits
  bool keeps_channels_ = false;  // of colour, though they are alike
  Colors visible_;
  Palette palette_;  // empty if the picture does not fit one
  Bytes indices_;    // empty if the input's serve
  std::int64_t too_few_bytes_ = 0;
};

}  // namespace fewhue
