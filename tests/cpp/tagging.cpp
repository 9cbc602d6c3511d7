// Tests of tags and grey files. `writers NAME` runs one.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "decoders.hpp"
#include "scenes.hpp"

using namespace fewhue;

namespace {

FileBytes bytes(const std::string& text) { return {text.begin(), text.end()}; }

FileBytes dot(const Tags& tags = {}) {
  const std::uint8_t index = 0;
  PngOptions options;
  options.tags = tags;
  return encode_png({Color{}}, &index, 1, 1, options);
}

Tags noted(const std::string& keyword, const std::string& text) {
  Tags tags;
  tags.text = {{keyword, text, std::nullopt}};
  return tags;
}

// Squares of `side` with up to `count` values, each a multiple of `step`.
template <class Value>
std::vector<Value> squares(int side, int count, int step = 1) {
  std::vector<Value> values;
  for (int y = 0; y < 96; ++y) {
    for (int x = 0; x < 128; ++x) {
      const std::uint32_t square = y / side * 128 + x / side;
      values.push_back(static_cast<Value>((scramble(scramble(square)) >> 8) % count * step));
    }
  }
  return values;
}

CHECK(tags_become_the_chunks_of_the_specification) {
  Tags tags;
  tags.cicp = {{12, 13, 0, 1}};
  tags.icc_profile = FileBytes(300, 7);
  tags.srgb_intent = 1;  // A profile rules it out.
  tags.gamma = 0.45455;
  tags.chromaticities = RgbSpace().chromaticities;
  tags.dpi = {{300, 72}};
  const std::vector<PngChunk> chunks = chunks_of(dot(tags));
  REQUIRE(types_of(dot(tags)) == "IHDR cICP iCCP gAMA cHRM pHYs PLTE IDAT IEND ");
  REQUIRE(chunks[1].data == (FileBytes{12, 13, 0, 1}));
  REQUIRE(inflated({chunks[2].data.begin() + 13, chunks[2].data.end()}, 300) == tags.icc_profile);
  REQUIRE(number_at(chunks[3].data, 0) == 45455);
  REQUIRE(number_at(chunks[4].data, 0) == 31270 && number_at(chunks[4].data, 28) == 6000);
  REQUIRE(number_at(chunks[5].data, 0) == 11811 && number_at(chunks[5].data, 4) == 2835);
  REQUIRE(with_tags(dot(), tags) == dot(tags));
}

CHECK(the_tags_of_hdr_go_only_with_cicp) {
  Tags tags;
  tags.mastering_display = FileBytes(24, 1);
  tags.light_levels = FileBytes(8, 2);
  REQUIRE(dot(tags) == dot());
  tags.cicp = {{9, 16, 0, 1}};
  REQUIRE(types_of(dot(tags)) == "IHDR cICP mDCV cLLI PLTE IDAT IEND ");
  REQUIRE(chunks_of(dot(tags))[2].data == tags.mastering_display);
  REQUIRE(chunks_of(dot(tags))[3].data == tags.light_levels);
  tags.light_levels.pop_back();
  REQUIRE_REFUSED(dot(tags), "cLLI");
}

CHECK(text_gets_the_chunk_that_holds_its_encoding) {
  const std::string longer(200, 'a');
  const std::pair<std::string, const char*> cases[] = {
      {"plain", "tEXt"},    {"\xa9 Latin-1", "tEXt"},
      {"\xc2\xa9", "iTXt"}, {"\xf0\x9f\x8e\xa8", "iTXt"},
      {"\xc0\xa9", "tEXt"}, {"\xed\xa0\x80", "tEXt"},
      {"\xe2\x82", "tEXt"}, {"\xf4\x90\x80\x80", "tEXt"},
      {longer, "zTXt"},     {longer + "\xc2\xa9", "iTXt"}};
  for (const auto& [text, type] : cases) {
    const FileBytes file = dot(noted("Copyright", text));
    decode_png(file);
    REQUIRE(chunks_of(file)[1].type == type);
    REQUIRE(chunks_of(file)[1].data.size() < 100);
  }
  const FileBytes xmp = chunks_of(dot(noted("XML:com.adobe.xmp", longer)))[1].data;
  REQUIRE(xmp == bytes("XML:com.adobe.xmp" + std::string(5, '\0') + longer));
}

CHECK(bad_tags_and_files_are_refused) {
  REQUIRE_REFUSED(dot(noted("", "a")), "keyword");
  REQUIRE_REFUSED(dot(noted(std::string(80, 'k'), "a")), "keyword");
  for (const double gamma : {-1.0, 1e9, double{NAN}}) {
    Tags tags;
    tags.gamma = gamma;
    REQUIRE_REFUSED(dot(tags), "gAMA");
  }
  const std::uint8_t index = 0;
  const FileBytes gif = encode_gif({Color{}}, &index, 1, 1);
  REQUIRE_REFUSED(with_tags(gif, noted("XML:com.adobe.xmp", std::string(1, '\0'))), "zero byte");
  for (const FileBytes& file : {gif, dot()}) {
    const int header = file == gif ? 19 : 33;
    for (int size = 0; size < header; ++size)
      REQUIRE_REFUSED(with_tags({file.begin(), file.begin() + size}, noted("a", "b")), "header");
    REQUIRE(with_tags({file.begin(), file.begin() + header}, {}).size() == std::size_t(header));
  }
  FileBytes headless = dot();
  headless.erase(headless.begin() + 8, headless.begin() + 33);
  REQUIRE_REFUSED(with_tags(headless, {}), "header");
}

CHECK(tags_count_toward_a_budget) {
  const Scene scene(120, 90, false);
  const std::string notice = "Copyright " + std::string(1500, 'x');
  const auto holds_notice = [&](const FileBytes& file) {
    return std::string(file.begin(), file.end()).find(notice.substr(0, 255)) != std::string::npos;
  };
  CompressOptions still;
  still.format = Format::gif;
  still.tags = noted("Copyright", notice);
  still.max_bytes = 4000;
  const FileBytes file = compress(scene.view(), still).bytes;
  REQUIRE(file.size() <= 4000 && holds_notice(file));

  AnimationFileOptions moving;
  moving.tags = still.tags;
  moving.max_bytes = 4000;
  AnimationEncoder encoder(moving);
  FileBytes gif;
  const auto write = [&](const FileBytes& more) {
    gif.insert(gif.end(), more.begin(), more.end());
  };
  while (!encoder.is_done()) {
    for (int frame = 0; frame < 2; ++frame) write(encoder.add(scene.view(), 40));
    write(encoder.finish_pass());
  }
  const std::string text(gif.begin(), gif.end());
  REQUIRE(gif.size() <= 4000 && holds_notice(gif));
  REQUIRE(text.find("NETSCAPE") < text.find("Copyright"));
  REQUIRE(text.find("Copyright") == text.rfind("Copyright"));
}

CHECK(colour_tags_have_an_order_of_precedence) {
  Tags tags;
  REQUIRE(is_srgb(*rgb_space(tags)));
  tags.gamma = 1;
  REQUIRE(rgb_space(tags)->power == 1.0);
  tags.srgb_intent = 0;
  REQUIRE(is_srgb(*rgb_space(tags)));
  tags.icc_profile = {1};
  REQUIRE(!rgb_space(tags));
  tags.cicp = {{12, 13, 0, 1}};
  REQUIRE(rgb_space(tags)->chromaticities[2] == 0.68 && !is_srgb(*rgb_space(tags)));
  tags.cicp = {{9, 16, 0, 1}};
  REQUIRE(!rgb_space(tags) && rgb_space(tags, true)->hdr == Hdr::pq);
}

CHECK(a_grey_png_holds_its_levels_at_eight_bits) {
  for (const auto& levels : {squares<std::uint8_t>(8, 2, 255), squares<std::uint8_t>(1, 256)}) {
    const Decoded file = decode_png(encode_grey_png(levels.data(), 128, 96));
    REQUIRE(file.depth == 8 && file.color_type == 0);
    for (std::size_t i = 0; i < levels.size(); ++i) REQUIRE(file.pixels[i].r == levels[i]);
  }
}

CHECK(compress_keeps_the_levels_of_a_grey_mask) {
  const FileBytes levels = squares<std::uint8_t>(6, 120);
  const Compressed result = compress({levels.data(), 128, 96, Channels::grey});
  const Decoded file = decode_png(result.bytes);
  REQUIRE(result.lossless && file.depth == 8 && file.color_type == 0);
  for (std::size_t i = 0; i < levels.size(); ++i) REQUIRE(file.pixels[i].r == levels[i]);
}

}  // namespace
