// Chooses the pixels of a PNG without a palette for what they cost to store.
//
// 256 colours end at a score of 75 to 88 on most photos. With the Average filter, a PNG's bytes are
// each pixel's difference from the mean of its left and upper neighbours, as they were decoded. If
// those differences come from a small lattice, Deflate finds long repeats at any fineness.
//
// Each row is a beam search for the tokens with the least sum of error and bits, as in
// compress/row_search.hpp. A path knows its last pixel and the string that it is copying. It goes
// on with any of the lattice's nearest differences that makes a string in Deflate's window, which a
// hash table tells. New strings, runs and literals start from the best path that has just ended.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/png_chunks.hpp"
#include "image/image.hpp"

namespace fewhue {

struct DifferencePlan {
  PngLayout layout;     // of 8 bits, without a palette
  const Colors& fixed;  // pixels of these colours stay exact, as do alpha 0 and 255
  double lambda, masking_variance;  // see weights_for()
  double lattice_lambda;            // the one that the lattice's steps suit
  Effort effort;
  const std::uint8_t* exact = nullptr;  // optional, in packed rows: whether a pixel must stay exact
};

struct TrueColor {
  PngLayout layout;
  Bytes samples;                         // in packed rows
  std::vector<std::uint16_t> distances;  // for each pixel: how many pixels back it is copied from

  ImageView view() const;
};

TrueColor choose_differences(const Image& image, const DifferencePlan& plan, Job& job);

// The zlib stream of the filtered rows, in parts.
std::vector<Bytes> compressed_rows(const TrueColor& picture, Effort effort, Job& job);

}  // namespace fewhue
