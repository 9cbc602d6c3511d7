// A libFuzzer target for the whole public API. Valid arguments must give what the header promises,
// and one spoilt argument must be refused.
#include <fewhue/fewhue.hpp>

#include <chrono>
#include <string>

#include "arguments.hpp"
#include "decoders.hpp"
#include "imagequant.hpp"

using namespace fewhue;

namespace {

struct Size {
  int width, height;
};

// Mostly tiny, for speed; sometimes large enough to be sampled, or long and thin.
Size fuzzed_size(Choices& choose) {
  if (choose.one_in(100)) return {choose.between(100, 300), choose.between(100, 300)};
  if (choose.one_in(30)) return {choose.between(1, 5000), choose.between(1, 2)};
  if (choose.one_in(30)) return {choose.between(1, 2), choose.between(1, 2000)};
  return {choose.between(1, 40), choose.between(1, 24)};
}

FuzzedImage fuzzed_image(Choices& choose) {
  const Size size = fuzzed_size(choose);
  return {choose, size.width, size.height};
}

void fuzz_quantize(Choices& choose, AnimationOptions options) {
  if (choose.one_in(8)) options.target_psnr = choose.real(1, 100);
  const FuzzedImage image = fuzzed_image(choose);
  std::vector<std::uint8_t> buffer(choose.one_in(2) ? image.pixels.size() : 0);
  Result result = quantize(image.view, options, buffer.empty() ? nullptr : buffer.data());
  REQUIRE(result.indices.empty() != buffer.empty());
  if (!buffer.empty()) result.indices = buffer;
  require_quantized(image.pixels, options, result);
}

void require_extended(const Palette& given, const Palette& used) {
  REQUIRE(used.size() == given.size() || (used.size() == given.size() + 1 && used.back().a == 0));
  REQUIRE(std::equal(given.begin(), given.end(), used.begin()));
}

void fuzz_remap(Choices& choose, AnimationOptions options) {
  const Palette palette = choose.palette(256);
  const FuzzedImage image = fuzzed_image(choose);
  const Result result = remap(image.view, palette, options);
  require_extended(palette, result.palette);
  require_counted(result, image.pixels.size());
  require_nearest(image.pixels, options, result);
}

void fuzz_tiles(Choices& choose, AnimationOptions common) {
  Options options;
  options.colors = std::min(common.colors + 1, 128);
  options.palettes = choose.between(1, std::min(256 / options.colors, 12));
  options.tile_width = choose.between(1, 40), options.tile_height = choose.between(1, 20);
  options.bits = common.bits, options.space = common.space, options.dither = common.dither;
  options.progress = common.progress;
  if (choose.one_in(2)) options.keep = {{0, 0, 0}};
  const FuzzedImage image = fuzzed_image(choose);
  const Result result = quantize(image.view, options);
  require_counted(result, image.pixels.size());
  REQUIRE(result.palette.size() == static_cast<std::size_t>(options.palettes * options.colors));
  const std::int64_t width = image.view.width, columns = (width - 1) / options.tile_width + 1;
  for (std::size_t i = 0; i < result.indices.size(); ++i) {
    const auto tile = i / width / options.tile_height * columns + i % width / options.tile_width;
    REQUIRE(result.indices[i] / options.colors == result.tile_palettes.at(tile));
    REQUIRE(result.palette[result.indices[i]].a == (image.pixels[i].a < 128 ? 0 : 255));
  }
}

void fuzz_designer(Choices& choose, AnimationOptions options) {
  PaletteDesigner designer(options);
  for (int n = choose.between(1, 3); n > 0; --n) designer.add(fuzzed_image(choose).view);
  require_designed(designer.palette(), options);
}

void fuzz_tally(Choices& choose, AnimationOptions options) {
  ColorTally tally(options);
  std::set<std::uint32_t> visible;
  bool weighted = false;
  for (int n = choose.between(1, 3); n > 0; --n) {
    const FuzzedImage image = fuzzed_image(choose);
    tally.add(image.view);
    weighted = weighted || image.view.weights != nullptr;
    for (const Color c : image.pixels) {
      if (c.a != 0 && visible.size() < 256) visible.insert(look_of({c.r, c.g, c.b}));
    }
  }
  const std::vector<DominantColor> found = tally.dominant_colors();
  const std::size_t expected = std::min<std::size_t>(visible.size(), options.colors);
  REQUIRE(weighted ? found.size() <= expected : found.size() == expected);
  double total = 0, previous = 2;
  for (const auto& [color, share] : found) {
    REQUIRE(color.a == 255 && share >= 0 && share <= previous);
    total += previous = share;
  }
  REQUIRE(found.empty() || std::abs(total - 1) < 1e-6);
}

void fuzz_gif(Choices& choose, AnimationOptions options) {
  if (choose.one_in(3)) options.palette = choose.palette(256);
  for (Color& c : options.palette) c.a = c.a < 128 ? 0 : 255;
  if (!all_opaque(options.keep) || options.keep.size() == 256) options.keep.clear();
  GifEncoder encoder(options);
  const Size size = fuzzed_size(choose);
  std::string file;
  const auto append = [&](const auto& bytes) { file.append(bytes.begin(), bytes.end()); };
  for (int n = choose.between(1, 4); n > 0; --n) {
    const FuzzedImage frame(choose, size.width, size.height);
    do {
      append(encoder.add(frame.view, choose.real(1, 600000)));
    } while (choose.one_in(5));
  }
  append(encoder.finish());
  REQUIRE(file.substr(0, 6) == "GIF89a" && file.back() == ';');
  REQUIRE(Scene::level(file[6]) + 256 * Scene::level(file[7]) == size.width);
}

void fuzz_animation_goals(Choices& choose) {
  AnimationFileOptions options;
  options.format = choose.one_in(2) ? Format::gif : Format::png;
  if (choose.one_in(2)) options.quality = choose.real(0, 100);
  if (choose.one_in(2)) options.max_bytes = choose.between(1, 5000);
  const Size size = fuzzed_size(choose);
  const FuzzedImage first(choose, size.width, size.height), last(choose, size.width, size.height);
  AnimationEncoder encoder(options);
  std::int64_t bytes = 0;
  try {
    while (!encoder.is_done()) {
      for (const FuzzedImage* frame : {&first, &last})
        bytes += static_cast<std::int64_t>(encoder.add(frame->view, 40).size());
      bytes += static_cast<std::int64_t>(encoder.finish_pass().size());
    }
  } catch (const std::invalid_argument& refusal) {
    REQUIRE(std::string(refusal.what()).rfind("max_bytes", 0) == 0);
    return;
  }
  REQUIRE(bytes > 0 && bytes <= options.max_bytes.value_or(bytes));
}

void fuzz_frame_mapper(Choices& choose, AnimationOptions options) {
  if (choose.one_in(4)) return fuzz_animation_goals(choose);
  options.palette = choose.palette(256);
  FrameMapper mapper(options);
  const Size size = fuzzed_size(choose);
  std::vector<std::uint8_t> screen(size.width * size.height);
  for (int n = 0, count = choose.between(1, 4); n < count; ++n) {
    const FuzzedImage frame(choose, size.width, size.height);
    const auto show = [&] {
      const Patch p = mapper.add(frame.view);
      REQUIRE(p.x >= 0 && p.width > 0 && p.x + p.width <= size.width);
      REQUIRE(p.y >= 0 && p.height > 0 && p.y + p.height <= size.height);
      REQUIRE(p.indices.size() == static_cast<std::size_t>(p.width * p.height));
      REQUIRE(*std::max_element(p.indices.begin(), p.indices.end()) < mapper.palette().size());
      for (std::int64_t y = 0; y < p.height; ++y) {
        std::copy_n(&p.indices[y * p.width], p.width, &screen[(p.y + y) * size.width + p.x]);
      }
      return p.indices.size();
    };
    REQUIRE(show() == screen.size() || n > 0);
    const std::vector<std::uint8_t> before = screen;
    show();
    REQUIRE(screen == before);
  }
  require_extended(options.palette, mapper.palette());
}

// Literals, runs and copies, as the fuzzer chooses them; then a pattern, once its bytes run out.
void fuzz_png(Choices& choose, AnimationOptions options) {
  const Palette palette = choose.palette(256);
  const Size size = fuzzed_size(choose);
  const int pixels = size.width * size.height, salt = choose.byte();
  std::vector<std::uint8_t> indices;
  for (int n = 0; n < pixels; n = static_cast<int>(indices.size())) {
    const int distance = choose.between(0, std::min(n, 33000));
    for (int left = std::min(choose.between(1, 600), pixels - n); left > 0; --left, ++n) {
      const auto fresh = Scene::level((scramble(n * salt) >> 24) % palette.size());
      indices.push_back(distance == 0 ? fresh : indices[n - distance]);
    }
  }
  PngOptions png;
  png.effort = choose.one_in(3) ? Effort::best : Effort::normal;
  png.progress = options.progress;
  const Decoded file =
      decode_png(encode_png(palette, indices.data(), size.width, size.height, png));
  REQUIRE(file.width == size.width && file.pixels == looked_up(palette, indices));
  REQUIRE(encode_gif(palette, indices.data(), size.width, size.height).back() == ';');
}

// Any text goes into any start of a file, or is refused.
void fuzz_tags(Choices& choose, AnimationOptions) {
  const std::uint8_t index = 0;
  const Palette palette = choose.palette(256);
  const bool gif = choose.one_in(2);
  FileBytes file = gif ? encode_gif(palette, &index, 1, 1) : encode_png(palette, &index, 1, 1);
  const bool whole = choose.one_in(2);
  if (!whole) file.resize(choose.between(0, static_cast<int>(file.size())));
  if (!whole && file.size() > 10) file[10] = choose.byte();
  Tags tags;
  const std::string keyword = choose.one_in(2) ? "XML:com.adobe.xmp" : "Copyright";
  tags.text = {{keyword, choose.ConsumeRandomLengthString(600), std::nullopt}};
  try {
    const FileBytes tagged = with_tags(file, tags);
    REQUIRE(tagged.size() > file.size());
    if (whole && !gif) REQUIRE(chunks_of(tagged).size() == chunks_of(file).size() + 1);
  } catch (const std::invalid_argument&) {
    REQUIRE(!whole || tags.text[0].text.find('\0') != std::string::npos);
  }
}

void fuzz_compress(Choices& choose, AnimationOptions common) {
  CompressOptions options;
  if (choose.one_in(2)) options.colors = common.colors;
  options.keep = common.keep;
  options.progress = common.progress;
  if (choose.one_in(3)) options.quality = choose.real(0, 100);
  if (choose.one_in(4)) options.max_bytes = choose.between(1, 3000);
  if (choose.one_in(6)) options.effort = Effort::best;
  const FuzzedImage image = fuzzed_image(choose);
  const bool has_floats = image.view.depth == Depth::float32 || image.view.depth == Depth::float64;
  if (has_floats && options.quality == 100) return;  // lossless, which may refuse them
  try {
    const Compressed result = compress(image.view, options);
    require_compressed(image.pixels, options, result, decode_png(result.bytes).pixels);
  } catch (const OverBudget& error) {
    REQUIRE(error.smallest_bytes > options.max_bytes.value());
  }
}

void fuzz_difference(Choices& choose, AnimationOptions) {
  const Size size = fuzzed_size(choose);
  const FuzzedImage a(choose, size.width, size.height), b(choose, size.width, size.height);
  const Difference d = difference(a.view, b.view);
  REQUIRE(d.mae >= 0 && d.mse == difference(b.view, a.view).mse);
  REQUIRE(std::isinf(difference(a.view, a.view).psnr));
  if (!all_opaque(a.pixels) || !all_opaque(b.pixels)) return;
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += squared_error(a.pixels[i], b.pixels[i]);
  if (std::max(a.view.channels, b.view.channels) <= Channels::grey_alpha) sum /= 3;
  REQUIRE(std::abs(d.mse - sum / a.pixels.size()) <= 1e-9 * d.mse);
}

void fuzz_ssimulacra2(Choices& choose, AnimationOptions options) {
  const Size size = fuzzed_size(choose);
  const FuzzedImage a(choose, size.width, size.height), b(choose, size.width, size.height);
  const double score = ssimulacra2(a.view, b.view, options);
  REQUIRE(std::isfinite(score) && score <= 100 && score == ssimulacra2(a.view, b.view));
  REQUIRE(ssimulacra2(a.view, a.view) == 100);
}

void fuzz_refusal(Choices& choose, AnimationOptions options) {
  const FuzzedImage image = fuzzed_image(choose);
  ImageView view = image.view;
  const auto outside = [&](auto low, decltype(low) high) {
    const auto value = choose.ConsumeIntegral<decltype(low)>();
    return value < low || value > high ? value : low - 1;
  };
  const double unreal = choose.PickValueInArray({-1.0, double{NAN}, -double{INFINITY}});
  switch (choose.between(0, 11)) {
    case 0: view.width = outside(std::int64_t{1}, std::int64_t{1} << 40); break;
    case 1: view.height = outside(std::int64_t{1}, std::int64_t{1} << 40); break;
    case 2: view.row_stride = choose.one_in(2) ? PTRDIFF_MAX : PTRDIFF_MIN; break;
    case 3: view.channels = static_cast<Channels>(outside(0, 5)); break;
    case 4: view.depth = static_cast<Depth>(outside(0, 5)); break;
    case 5: options.colors = outside(1, 256); break;
    case 6: options.bits[choose.between(0, 3)] = outside(1, 8); break;
    case 7: options.dither = static_cast<Dither>(outside(0, 4)); break;
    case 8: options.space = static_cast<Space>(outside(0, 1)); break;
    case 9: options.dither_strength = unreal; break;
    case 10: options.target_psnr = unreal; break;
    default: options.method_options[choose.ConsumeRandomLengthString(20)] = unreal;
  }
  try {
    quantize(view, options);
  } catch (const std::invalid_argument&) {
    return;
  }
  REQUIRE(!"a bad argument was accepted");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Choices choose(data, size);
  const auto target = choose.PickValueInArray(
      {fuzz_quantize, fuzz_quantize, fuzz_quantize, fuzz_remap, fuzz_tiles, fuzz_designer,
       fuzz_tally, fuzz_gif, fuzz_frame_mapper, fuzz_png, fuzz_tags, fuzz_compress, fuzz_difference,
       fuzz_ssimulacra2, fuzz_refusal, fuzz_imagequant, fuzz_imagequant});
  AnimationOptions options = fuzzed_options(choose);
  // Some options ask for hours of work. A loop that never reports shows as a timeout.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  options.progress = [deadline](double done) {
    REQUIRE(done >= 0 && done <= 1);
    return std::chrono::steady_clock::now() < deadline;
  };
  try {
    target(choose, options);
  } catch (const Cancelled&) {
    REQUIRE(std::chrono::steady_clock::now() >= deadline);
  } catch (const std::invalid_argument& error) {
    // Whether the palette has room for alpha depends on the pixels. Nothing else may be refused.
    if (std::string(error.what()).find("no room") == std::string::npos) throw;
  }
  return 0;
}
