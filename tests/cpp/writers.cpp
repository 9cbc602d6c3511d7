// Tests of the compressor and the file writers. `writers NAME` runs one.
#include <fewhue/fewhue.hpp>

#include <cmath>
#include <utility>

#include "check.hpp"
#include "decoders.hpp"
#include "formats/checksums.hpp"
#include "formats/deflate/huffman.hpp"
#include "formats/png.hpp"
#include "scenes.hpp"

using namespace fewhue;

namespace {

const Options kDefaults;
constexpr std::array kEfforts = {Effort::normal, Effort::best};

struct Dice {
  int below(int n) { return static_cast<int>((scramble(scramble(++state)) >> 8) % n); }
  std::uint32_t state = 0;
};

// Stretches of noise, runs, copies from the row above, and copies from up to beyond the window.
Bytes patchwork(Dice& dice, int size, int values, int stride) {
  const int longest = std::array{4, 12, 300, 3000}[dice.below(4)];
  Bytes bytes;
  for (int n = 0; n < size;) {
    const int distance =
        std::array{0, 0, 1, stride, stride + 3, 32768, 32769, dice.below(n + 1)}[dice.below(8)];
    for (int left = 1 + dice.below(longest); left > 0 && n < size; --left, ++n) {
      const bool fresh = distance == 0 || distance > n;
      bytes.push_back(fresh ? Scene::level(dice.below(values)) : bytes[n - distance]);
    }
  }
  return bytes;
}

Palette any_palette(Dice& dice, int size) {
  Palette palette(size);
  const auto byte = [&] { return Scene::level(dice.below(256)); };
  for (Color& c : palette) c = {byte(), byte(), byte(), dice.below(size) == 0 ? byte() : c.a};
  return palette;
}

std::size_t checked_size(const Bytes& data, Effort effort) {
  Job job(kDefaults);
  const Bytes stream = zlib_compress(data, effort, job);
  REQUIRE(inflated(stream, data.size()) == data);
  return stream.size();
}

CHECK(checksums_equal_zlibs) {
  Dice dice;
  for (const int size : {1, 7, 8, 31, 32, 33, 5553, 131072, 400001}) {
    for (const Bytes& data : {patchwork(dice, size, 256, 9), Bytes(size, 255)}) {
      REQUIRE(crc32_of(data.data(), size) == crc32(0, data.data(), size));
      const int cut = dice.below(size);
      Adler32 sum(data.data(), cut);
      sum.append(Adler32(&data[cut], size - cut));
      REQUIRE(sum.value() == adler32(1, data.data(), size));
    }
  }
}

CHECK(the_deepest_codes_are_cut_short_and_stay_complete) {
  for (const auto& [symbols, longest] : {std::pair{19, 7}, {30, 15}}) {
    std::vector<std::uint32_t> counts = {1, 1};
    for (int i = 2; i < symbols; ++i) counts.push_back(counts[i - 1] + counts[i - 2]);
    Bytes lengths(symbols);
    fewhue::deflate::huffman_lengths(counts.data(), symbols, longest, lengths.data());
    REQUIRE(std::is_sorted(lengths.rbegin(), lengths.rend()) && lengths[0] <= longest);
    int room = 1 << longest;
    for (const int length : lengths) room -= 1 << (longest - length);
    REQUIRE(room == 0);
  }
}

CHECK(any_bytes_come_back) {
  Dice dice;
  for (int round = 0; round < 400; ++round) {
    const int size = round < 40 ? round
                                : dice.below(round % 20 == 0  ? 90000
                                             : round % 3 == 0 ? 9000
                                                              : 900);
    const Bytes data = patchwork(dice, size, 1 + dice.below(round % 2 == 0 ? 256 : 4), 50);
    checked_size(data, kEfforts[dice.below(2)]);
  }
}

CHECK(flat_periodic_and_random_bytes_reach_their_limits) {
  Dice dice;
  Bytes noise(140000);
  for (std::uint8_t& byte : noise) byte = Scene::level(dice.below(256));
  for (const Effort effort : kEfforts) {
    REQUIRE(checked_size(noise, effort) <= noise.size() + 3 * 5 + 6);
    for (const std::size_t period : {1, 2, 7, 259, 5000, 32768}) {
      Bytes data(period == 7 ? 600000 : 100000);
      for (std::size_t i = 0; i < data.size(); ++i) data[i] = noise[i % period];
      REQUIRE(checked_size(data, effort) <
              period * 105 / 100 + data.size() / (period < 9 ? 500 : 100));
    }
  }
}

CHECK(pictures_are_smaller_than_zlibs_smallest) {
  const Scene scene(400, 300);
  for (const int colors : {16, 256}) {
    Options options;
    options.colors = colors;
    const Bytes indices = quantize(scene.view(), options).indices;
    Bytes theirs(2 * indices.size());
    uLongf size = theirs.size();
    REQUIRE(compress2(theirs.data(), &size, indices.data(), indices.size(), 9) == Z_OK);
    const std::size_t normal = checked_size(indices, Effort::normal);
    REQUIRE(normal < size && checked_size(indices, Effort::best) < normal);
  }
}

CHECK(indexed_files_keep_their_palette_in_the_fewest_bits) {
  Dice dice;
  for (int round = 0; round < 200; ++round) {
    const int colors = std::array{1, 2, 3, 4, 5, 16, 17, 256}[round % 8];
    const int width = 1 + dice.below(round % 5 == 0 ? 300 : 20), height = 1 + dice.below(60);
    const Palette palette = any_palette(dice, colors);
    const Bytes indices = patchwork(dice, width * height, colors, width);
    PngOptions options;
    options.effort = kEfforts[dice.below(2)];
    const Bytes file = encode_png(palette, indices.data(), width, height, options);
    const Decoded decoded = decode_png(file);
    REQUIRE(decoded.width == width && decoded.pixels == looked_up(palette, indices));
    REQUIRE(decoded.depth == (std::array{1, 1, 2, 2, 4, 4, 8, 8}[round % 8]));
    const std::vector<PngChunk> chunks = chunks_of(file);
    REQUIRE(chunks[1].data.size() == 3 * palette.size());
    REQUIRE(chunks[2].type != "tRNS" || chunks[2].data.back() != 255);
  }
}

CHECK(segments_join_the_same_way_on_any_threads) {
  Dice dice;
  for (const auto& shape : {std::array{1201, 950, 256}, {700001, 3, 16}, {1, 300000, 2}}) {
    const int width = shape[0], height = shape[1], colors = shape[2];
    const Palette palette = any_palette(dice, colors);
    const Bytes indices = patchwork(dice, width * height, colors, width);
    PngOptions options;
    options.effort = width == 1 ? Effort::best : Effort::normal;
    options.threads = 1;
    const Bytes file = encode_png(palette, indices.data(), width, height, options);
    REQUIRE(types_of(file).find("IDAT IDAT") != std::string::npos);
    REQUIRE(decode_png(file).pixels == looked_up(palette, indices));
    options.threads = 3;
    REQUIRE(encode_png(palette, indices.data(), width, height, options) == file);
    options.progress = [](double done) { return done < 0.05; };
    options.threads = 1;
    REQUIRE(!thrown<Cancelled>([&] {
               encode_png(palette, indices.data(), width, height, options);
             }).empty());
  }
}

// `levels` of grey, or colour if 0.
Pixels painted(int width, int height, bool alpha, int levels) {
  Pixels pixels = Scene(width, height, alpha).pixels;
  for (Color& c : pixels) {
    if (levels > 0) c.r = c.g = c.b = Scene::level(c.b % levels * 255 / (levels - 1));
    if (c.a == 0) c = {0, 0, 0, 0};
  }
  return pixels;
}

Bytes direct_file(const Image& image, Effort effort, Job& job) {
  return DirectPng(image, least_layout(image, false, job), {}, effort, job).encode(job);
}

CHECK(direct_files_are_exact_in_the_least_type) {
  struct Kind {
    bool alpha;
    int levels, color_type, depth;
  };
  Dice dice;
  Job job(kDefaults);
  for (const Kind kind : {Kind{false, 0, 2, 8},
                          {true, 0, 6, 8},
                          {true, 256, 4, 8},
                          {false, 256, 0, 8},
                          {false, 16, 0, 4},
                          {false, 4, 0, 2},
                          {false, 2, 0, 1}}) {
    for (const Effort effort : kEfforts) {
      const int width = 9 + dice.below(80), height = 2 + dice.below(40);
      const Pixels pixels = painted(width, height, kind.alpha, kind.levels);
      const Image image({pixels.data(), width, height, Channels::rgba}, job);
      const Decoded decoded = decode_png(direct_file(image, effort, job));
      REQUIRE(decoded.pixels == pixels);
      REQUIRE(decoded.color_type == kind.color_type && decoded.depth == kind.depth);

      // Every filter, read in pieces that begin anywhere in a pixel.
      const PngLayout layout = {width, height, static_cast<PngColorType>(kind.color_type),
                                kind.depth};
      for (int filter = 0; filter < kPngFilters; ++filter) {
        const ByteSource rows = direct_rows(image, layout, static_cast<PngFilter>(filter));
        Bytes data(rows.size), file = png_head(layout, {}, {});
        for (int at = 0, count = 0; at < rows.size; at += count) {
          count = std::min<int>(1 + dice.below(400), rows.size - at);
          rows.read(at, count, &data[at]);
        }
        append_png_chunk(file, "IDAT", zlib_compress(data, Effort::normal, job));
        append_png_chunk(file, "IEND", {});
        REQUIRE(decode_png(file).pixels == pixels);
      }
    }
  }
}

CHECK(a_direct_files_size_is_foreseen) {
  Job job(kDefaults);
  for (const auto& [width, height] : {std::pair{50, 40}, {500, 400}, {100001, 2}}) {
    const Scene scene(width, height);
    const Image image(scene.view(), job);
    const DirectPng png(image, least_layout(image, false, job), {}, Effort::normal, job);
    const std::int64_t estimate = png.estimated_size();
    const Bytes file = png.encode(job);
    REQUIRE(decode_png(file).pixels == scene.pixels);
    REQUIRE(std::abs(static_cast<double>(estimate) / file.size() - 1) < 0.1);
  }
}

CHECK(gradients_are_no_larger_than_zlib_makes_them) {
  Job job(kDefaults);
  Bytes rings;
  for (int y = 0; y < 300; ++y) {
    for (int x = 0; x < 400; ++x) {
      const double radius = std::sqrt(x * x + y * y);
      rings.insert(rings.end(),
                   {Scene::level(radius / 2), Scene::level(x * 0.3), Scene::level(y * 0.7)});
    }
  }
  const Image image({rings.data(), 400, 300}, job);
  const ByteSource rows = direct_rows(image, {400, 300, PngColorType::rgb, 8}, PngFilter::paeth);
  Bytes filtered(rows.size), theirs(2 * rows.size);
  rows.read(0, static_cast<int>(rows.size), filtered.data());
  uLongf size = theirs.size();
  REQUIRE(compress2(theirs.data(), &size, filtered.data(), filtered.size(), 9) == Z_OK);
  CompressOptions options;
  options.lossless = true;
  const Bytes file = compress({rings.data(), 400, 300}, options).bytes;
  decode_png(file);
  REQUIRE(file.size() <= size);
}

CHECK(grey_pixels_stay_colour_under_a_colour_profile) {
  const Bytes grey(12, 7);
  CompressOptions options;
  options.chunks = {{"iCCP", {}}};
  for (const auto& [channels, is_colour] :
       {std::pair{Channels::rgb, true}, {Channels::grey, false}}) {
    const Bytes file = compress({grey.data(), 2, 2, channels}, options).bytes;
    REQUIRE(((chunks_of(file)[0].data[9] & 2) != 0) == is_colour);
  }
}

CHECK(each_part_of_a_picture_gets_its_own_filter) {
  Dice dice;
  Job job(kDefaults);
  constexpr int kSide = 200;
  // Glyphs at random places above, and below each column wanders on its own.
  const Bytes glyphs = patchwork(dice, 64, 256, 0);
  Bytes levels(kSide * kSide);
  for (int at = 0; at < kSide * kSide / 2; at += 8)
    std::copy_n(&glyphs[dice.below(8) * 8], 8, &levels[at]);
  for (int at = kSide * kSide / 2; at < kSide * kSide; ++at)
    levels[at] = static_cast<std::uint8_t>(levels[at - kSide] + dice.below(3));
  const Image image({levels.data(), kSide, kSide, Channels::grey}, job);
  const PlainRows rows(image, least_layout(image, false, job));
  const FilterPlan plan = plan_filters(rows, INT64_MAX, job).value();
  REQUIRE(plan.filters[kSide / 4] == PngFilter::none);
  REQUIRE(plan.filters[3 * kSide / 4] == PngFilter::up);
  REQUIRE(!plan_filters(rows, plan.likely_bytes / 10, job));
}

CHECK(chunks_go_where_the_format_wants_them) {
  const std::uint8_t index = 0;
  PngOptions options;
  options.chunks = {{"bKGD", {0}}, {"sRGB", {0}}, {"tEXt", {'a', 0, 'b'}}};
  const Bytes file = encode_png({{1, 2, 3, 4}}, &index, 1, 1, options);
  decode_png(file);
  REQUIRE(types_of(file) == "IHDR sRGB tEXt PLTE tRNS bKGD IDAT IEND ");
  REQUIRE(chunks_of(file)[2].data == options.chunks[2].data);
}

CHECK(bad_arguments_are_refused) {
  const Bytes indices = {0, 1, 1, 0, 2, 0};
  const Palette two(2), three(3);
  REQUIRE_REFUSED(encode_png(two, indices.data(), 3, 2), "row 1, column 1 holds index 2");
  REQUIRE_REFUSED(encode_gif(two, indices.data(), 3, 2), "row 1, column 1 holds index 2");
  REQUIRE_REFUSED(encode_png({}, indices.data(), 3, 2), "from 1 to 256");
  REQUIRE_REFUSED(encode_png(Palette(257), indices.data(), 3, 2), "from 1 to 256");
  REQUIRE_REFUSED(encode_png(three, nullptr, 3, 2), "null");
  REQUIRE_REFUSED(encode_png(three, indices.data(), 0, 2), "0x2");
  REQUIRE_REFUSED(encode_png(three, indices.data(), INT64_MAX, 2), "a side");
  REQUIRE_REFUSED(encode_gif(three, indices.data(), 65536, 1), "65535");
  for (const char* type : {"", "text", "tEXtt", "t3Xt", "IDAT", "tRNS", "fcTL"}) {
    PngOptions options;
    options.chunks = {{type, {}}};
    REQUIRE_REFUSED(encode_png(three, indices.data(), 3, 2, options), "chunk");
  }
}

CHECK(a_gif_has_one_clear_entry) {
  const Palette soft = {{1, 1, 1, 128}, {2, 2, 2, 127}, {3, 3, 3, 255}, {4, 4, 4, 0}};
  const Palette hard = {{1, 1, 1, 255}, {2, 2, 2, 0}, {3, 3, 3, 255}, {4, 4, 4, 255}};
  const Bytes file = encode_gif(soft, Bytes{0, 1, 2, 3}.data(), 2, 2);
  REQUIRE(file == encode_gif(hard, Bytes{0, 1, 2, 1}.data(), 2, 2));
  // The table, and then the block that names the clear entry.
  REQUIRE(Bytes(&file[13], &file[32]) ==
          (Bytes{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 0x21, 0xF9, 4, 5, 0, 0, 1}));
}

CHECK(an_animation_holds_its_patches_and_delays) {
  Dice dice;
  Job job(kDefaults);
  const Palette palette = {{0, 0, 0}, {9, 9, 9}};
  const std::vector<Patch> patches = {
      {0, 0, 9, 7, patchwork(dice, 63, 2, 9)}, {2, 3, 4, 1, {1, 0, 0, 1}}, {8, 6, 1, 1, {1}}};
  const std::array<std::array<std::uint32_t, 2>, 3> delays = {{{1, 30}, {1001, 24000}, {65535, 1}}};
  ApngWriter writer;
  Bytes body;
  for (int i = 0; i < 3; ++i) {
    const Bytes more =
        writer.add(indexed_frame(patches[i], job), 1000.0 * delays[i][0] / delays[i][1]);
    body.insert(body.end(), more.begin(), more.end());
  }
  for (const auto& [loop, plays] :
       {std::pair<std::optional<int>, int>{std::nullopt, 1}, {0, 0}, {2, 3}}) {
    REQUIRE(chunks_of(writer.head(palette, 3, loop)).back().data ==
            (Bytes{0, 0, 0, 3, 0, 0, 0, Scene::level(plays)}));
  }
  Bytes file = writer.head(palette, 3, 0);
  for (const Bytes& more : {body, ApngWriter::end()})
    file.insert(file.end(), more.begin(), more.end());
  REQUIRE(types_of(file) == "IHDR PLTE acTL fcTL IDAT fcTL fdAT fcTL fdAT IEND ");
  REQUIRE(decode_png(file).pixels == looked_up(palette, patches[0].indices));
  const std::vector<PngChunk> chunks = chunks_of(file);
  for (std::uint32_t i = 1; i < 3; ++i) {
    const Bytes &control = chunks[3 + 2 * i].data, &data = chunks[4 + 2 * i].data;
    const Patch& p = patches[i];
    REQUIRE(number_at(control, 0) == 2 * i - 1 && number_at(data, 0) == 2 * i);
    REQUIRE(number_at(control, 4) == p.width && number_at(control, 8) == p.height);
    REQUIRE(number_at(control, 12) == p.x && number_at(control, 16) == p.y);
    const Bytes row = inflated({data.begin() + 4, data.end()}, p.width + 1);
    REQUIRE(Bytes(row.begin() + 1, row.end()) == p.indices);
  }
  for (int i = 0; i < 3; ++i) {
    REQUIRE(number_at(chunks[3 + 2 * i].data, 20) == (delays[i][0] << 16 | delays[i][1]));
  }
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  checks.at(argv[1])();
}
