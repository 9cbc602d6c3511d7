#include "formats/tags.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/util.hpp"
#include "formats/gif_format.hpp"
#include "formats/zlib_stream.hpp"

namespace fewhue {
namespace {

constexpr std::string_view kXmp = "XML:com.adobe.xmp";
// A longer notice may have come compressed, inside XMP, and would make its file grow.
constexpr std::size_t kLongestPlainText = 128;
constexpr std::size_t kLongestKeyword = 79;
constexpr std::size_t kMasteringDisplayBytes = 24, kLightLevelsBytes = 8;
constexpr double kFixedPoint = 100000, kInchesPerMetre = 1 / 0.0254;

template <class Numbers>
PngChunk numbers_chunk(const std::string& type, const Numbers& numbers, double scale) {
  PngChunk chunk = {type, {}};
  for (const double number : numbers) {
    const double rounded = number * scale + 0.5;
    if (!(number >= 0 && rounded < 0x1p32))
      reject("chunk " + type + " cannot hold the number " + std::to_string(number));
    append_big_endian(chunk.data, static_cast<std::uint64_t>(rounded));
  }
  return chunk;
}

void append_if_given(std::vector<PngChunk>& chunks, const PngChunk& chunk, std::size_t size) {
  if (chunk.data.empty()) return;
  if (chunk.data.size() != size)
    reject("chunk " + chunk.type + " must have " + std::to_string(size) + " bytes");
  chunks.push_back(chunk);
}

// A keyword, the bytes between it and the content, and the content.
PngChunk keyed_chunk(const char* type, std::string_view keyword, const Bytes& between,
                     const Bytes& content, bool packed) {
  const Options defaults;
  Job job(defaults);
  PngChunk chunk = {type, bytes_of(keyword)};
  append(chunk.data, between);
  append(chunk.data, packed ? zlib_compress(content, Effort::normal, job) : content);
  return chunk;
}

bool is_utf8(const Bytes& text) {
  constexpr std::array<std::uint32_t, 4> kLeast = {0, 0x80, 0x800, 0x10000};
  for (auto next = text.begin(); next != text.end();) {
    std::uint32_t code = *next++;
    if (code < 0x80) continue;
    const int more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
    if (code < 0xC0 || code >= 0xF8 || text.end() - next < more) return false;
    code &= 0x3FU >> more;
    for (int i = 0; i < more; ++i, ++next) {
      if (*next >> 6 != 2) return false;
      code = code << 6 | (*next & 0x3FU);
    }
    if (code < kLeast[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

PngChunk text_chunk(const Note& note) {
  const std::string& keyword = note.keyword;
  if (keyword.empty() || keyword.size() > kLongestKeyword || contains(keyword, '\0'))
    reject("a keyword must have from 1 to 79 bytes, none of them zero");
  const Bytes text = bytes_of(note.text);
  const bool is_xml = keyword.rfind("XML:", 0) == 0;
  const bool packed = text.size() > kLongestPlainText && !is_xml;  // Tools scan files for XMP.
  const bool is_ascii = !any_of(text, [](std::uint8_t byte) { return byte >= 0x80; });
  if ((is_xml || !is_ascii) && is_utf8(text))
    return keyed_chunk("iTXt", keyword, {0, std::uint8_t{packed}, 0, 0, 0}, text, packed);
  return keyed_chunk(packed ? "zTXt" : "tEXt", keyword, Bytes(packed ? 2 : 1), text, packed);
}

}  // namespace

std::vector<PngChunk> png_chunks(const Tags& tags, const std::vector<PngChunk>& others) {
  std::vector<PngChunk> chunks;
  if (tags.cicp) {
    chunks.push_back({"cICP", {tags.cicp->begin(), tags.cicp->end()}});
    append_if_given(chunks, {"mDCV", tags.mastering_display}, kMasteringDisplayBytes);
    append_if_given(chunks, {"cLLI", tags.light_levels}, kLightLevelsBytes);
  }
  if (!tags.icc_profile.empty()) {
    chunks.push_back(keyed_chunk("iCCP", "ICC profile", {0, 0}, tags.icc_profile, true));
  } else if (tags.srgb_intent) {
    chunks.push_back({"sRGB", {*tags.srgb_intent}});
  }
  if (tags.gamma) chunks.push_back(numbers_chunk("gAMA", std::array{*tags.gamma}, kFixedPoint));
  if (tags.chromaticities)
    chunks.push_back(numbers_chunk("cHRM", *tags.chromaticities, kFixedPoint));
  if (tags.dpi) {
    chunks.push_back(numbers_chunk("pHYs", *tags.dpi, kInchesPerMetre));
    chunks.back().data.push_back(1);  // The unit is the metre.
  }
  for (const Note& note : tags.text)
    chunks.push_back(note.stored ? *note.stored : text_chunk(note));
  append(chunks, others);
  return chunks;
}

Bytes gif_text_blocks(const Tags& tags) {
  Bytes blocks;
  for (const Note& note : tags.text) {
    if (note.keyword != kXmp) {
      append(blocks, {0x21, 0xFE});
      append_gif_sub_blocks(blocks, bytes_of(note.text));
      continue;
    }
    // Decoders take the packet's own bytes for lengths. Wherever those lead, the ramp leads on to
    // the terminator.
    if (contains(note.text, '\0')) reject("XMP cannot hold a zero byte");
    append_text(blocks, "!\xff\x0bXMP DataXMP" + note.text + '\x01');
    for (int step = 255; step >= 0; --step) blocks.push_back(static_cast<std::uint8_t>(step));
    blocks.push_back(0);
  }
  return blocks;
}

}  // namespace fewhue
