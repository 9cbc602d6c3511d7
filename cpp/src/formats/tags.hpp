// Tags as the chunks of a PNG, and their text as the blocks of a GIF.
#pragma once

#include <fewhue/fewhue.hpp>

#include <vector>

#include "formats/bytes.hpp"

namespace fewhue {

// Those of the tags, and then `others`.
std::vector<PngChunk> png_chunks(const Tags& tags, const std::vector<PngChunk>& others = {});

// Comments, and XMP with the trailer that lets decoders skip it.
Bytes gif_text_blocks(const Tags& tags);

}  // namespace fewhue
