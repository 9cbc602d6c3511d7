// Prints the instruction set, then a line for each case with a CRC-32 of its output. Every build,
// on every machine, must print the same lines; tests/frozen_digests.txt holds them.
#include <fewhue/fewhue.hpp>

#include <array>
#include <cstdio>
#include <cstring>
#include <string>

#include "scenes.hpp"

using namespace fewhue;

namespace {

using Bytes = std::vector<std::uint8_t>;

const std::array kDithers = {"none", "floyd-steinberg", "atkinson", "bayer", "blue-noise"};

std::uint32_t crc32(const Bytes& bytes) {
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320U;
  }
  return ~crc;
}

Bytes bytes_of(const Result& result) {
  Bytes bytes = result.indices;
  for (const Color c : result.palette) bytes.insert(bytes.end(), {c.r, c.g, c.b});
  for (const Color c : result.palette) bytes.push_back(c.a);
  return bytes;
}

Bytes output_of(const std::string& operation, const Scene& scene, const AnimationOptions& options) {
  if (operation == "quantize") return bytes_of(quantize(scene.view(), options));
  if (operation == "remap") {
    Palette palette = Scene(16, 16, scene.alpha).pixels;
    palette.erase(palette.begin(), palette.end() - options.colors);
    return bytes_of(remap(scene.view(), palette, options));
  }
  if (operation == "tiles") {
    Options tiled = options;
    tiled.palettes = 4;
    tiled.bits = {5, 5, 5, 8};
    return bytes_of(quantize(scene.view(), tiled));
  }
  if (operation == "inks") {
    Palette inks = {{0, 0, 0},     {255, 255, 255}, {255, 0, 0},
                    {255, 255, 0}, {0, 0, 255},     {0, 255, 0}};
    inks.resize(options.colors);
    return bytes_of(remap(scene.view(), inks, options));
  }
  if (operation.rfind("compress", 0) == 0) {
    CompressOptions wanted;
    wanted.colors = options.colors;
    wanted.threads = options.threads;
    if (operation == "compress-best") wanted.effort = Effort::best;
    if (operation == "compress-quality") wanted.quality = 60;
    if (operation.rfind("compress-fine", 0) == 0) wanted.quality = 91;
    if (operation == "compress-finest") wanted.effort = Effort::best;
    if (operation == "compress-lossless") wanted.lossless = true;
    if (operation == "compress-budget") wanted.max_bytes = 5000;
    if (operation == "compress-gif") wanted.format = Format::gif;
    return compress(scene.view(), wanted).bytes;
  }
  if (operation.rfind("encode", 0) == 0) {
    const Result r = quantize(scene.view(), options);
    if (operation == "encode-gif")
      return encode_gif(r.palette, r.indices.data(), scene.width, scene.height);
    PngOptions png;
    png.effort = operation == "encode-best-png" ? Effort::best : Effort::normal;
    png.threads = options.threads;
    if (operation == "encode-tagged-grey") {
      png.tags.icc_profile = r.indices;
      png.tags.text = {{"Copyright", {r.indices.begin(), r.indices.end()}, std::nullopt}};
      return encode_grey_png(r.indices.data(), scene.width, scene.height, png);
    }
    return encode_png(r.palette, r.indices.data(), scene.width, scene.height, png);
  }
  Bytes bytes;
  if (operation == "ssimulacra2") {
    Scene shown = scene;
    for (std::uint8_t& level : shown.bytes) level &= 0xFC;
    const double score = ssimulacra2(scene.view(), shown.view(), options);
    bytes.resize(sizeof score);
    std::memcpy(bytes.data(), &score, sizeof score);
    return bytes;
  }
  if (operation == "dominant") {
    ColorTally tally(options);
    tally.add(scene.view());
    for (const auto& [c, share] : tally.dominant_colors()) {
      bytes.insert(bytes.end(), {c.r, c.g, c.b, Scene::level(share * 255)});
    }
    return bytes;
  }
  if (operation == "gif-quality" || operation == "apng-quality") {
    AnimationFileOptions wanted;
    static_cast<AnimationOptions&>(wanted) = options;
    wanted.format = operation == "gif-quality" ? Format::gif : Format::png;
    wanted.quality = operation == "gif-quality" ? 70 : 91;
    for (AnimationEncoder encoder(wanted); !encoder.is_done();) {
      for (int frame = 0; frame <= 3; ++frame) {
        const Scene picture(scene.width, scene.height, scene.alpha, frame);
        const Bytes more = frame < 3 ? encoder.add(picture.view(), 40) : encoder.finish_pass();
        bytes.insert(bytes.end(), more.begin(), more.end());
      }
    }
    return bytes;
  }
  GifEncoder encoder(options);
  for (int frame = 0; frame <= 3; ++frame) {
    const Scene picture(scene.width, scene.height, scene.alpha, frame);
    const Bytes more = frame < 3 ? encoder.add(picture.view(), 40) : encoder.finish();
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  return bytes;
}

struct Case {
  Case(const Scene& picture, int colors, Space space) : scene(picture) {
    options.colors = colors;
    options.space = space;
  }

  // Emulators are slow, and more iterations would run no other code.
  Case& method(const MethodInfo& info) {
    options.method = info.name;
    for (const OptionInfo& option : info.options) {
      if (option.name == "max_iterations" && info.name != "auto")
        options.method_options[option.name] = 4;
    }
    return *this;
  }
  Case& dither(Dither kind) { return options.dither = kind, *this; }
  Case& linear_light() { return options.linear_light = true, *this; }
  Case& threads(int count) { return options.threads = count, *this; }

  // The fields are those of Case in tests/digests.py.
  void print(const char* operation) const {
    std::printf("%s %d %d %d %d %s %s %s %d %d %08x\n", operation, scene.width, scene.height,
                scene.alpha, options.colors, options.method.c_str(),
                options.space == Space::rgb ? "rgb" : "perceptual",
                kDithers[static_cast<int>(options.dither)], options.linear_light, options.threads,
                crc32(output_of(operation, scene, options)));
  }

  const Scene& scene;
  AnimationOptions options;
};

void print_small_cases(bool alpha, Space space) {
  const Scene tiny(53, 37, alpha), small(181, 131, alpha);
  for (const MethodInfo& method : methods()) {
    Case(tiny, alpha ? 7 : 37, space).method(method).print("quantize");
  }
  for (const Dither dither : {Dither::none, Dither::floyd_steinberg, Dither::atkinson,
                              Dither::bayer, Dither::blue_noise}) {
    Case(small, 256, space).dither(dither).print("quantize");
    Case(small, 12, space).dither(dither).linear_light().print("quantize");
    Case(small, 100, space).dither(dither).print("remap");
    Case(small, 2, space).dither(dither).print("inks");
    Case(small, 6, space).dither(dither).print("inks");
    Case(tiny, 64, space).dither(dither).print("gif");
    Case(tiny, 5, space).dither(dither).print("tiles");
  }
  Case(small, 6, space).print("dominant");
  if (space == Space::perceptual) {  // compress has no choice of space
    for (const char* operation : {"compress", "compress-quality", "compress-budget", "compress-gif",
                                  "compress-fine", "compress-lossless"})
      Case(small, 256, space).print(operation);
    Case(tiny, 64, space).print("compress-best");
    Case(tiny, 256, space).print("compress-finest");
    Case(tiny, 256, space).dither(Dither::floyd_steinberg).print("apng-quality");
    Case(small, 256, space).dither(Dither::floyd_steinberg).print("gif");
    Case(tiny, 256, space).dither(Dither::floyd_steinberg).print("gif-quality");
  }
  Case(space == Space::rgb ? tiny : small, 0, space).print("ssimulacra2");
  for (const char* operation :
       {"encode-png", "encode-best-png", "encode-tagged-grey", "encode-gif"}) {
    Case(small, alpha ? 200 : 13, space).print(operation);
  }
}

// Large enough for three workers.
void print_threaded_cases() {
  const Scene opaque(1301, 929), translucent(1301, 929, true);
  for (const int threads : {1, 3}) {
    Case(opaque, 256, Space::perceptual).threads(threads).print("quantize");
    Case(opaque, 16, Space::rgb).dither(Dither::floyd_steinberg).threads(threads).print("quantize");
    Case(opaque, 8, Space::rgb).dither(Dither::bayer).threads(threads).print("quantize");
    Case(opaque, 16, Space::rgb).threads(threads).print("encode-png");
    Case(opaque, 256, Space::perceptual).threads(threads).print("compress");
    Case(translucent, 16, Space::rgb).threads(threads).print("quantize");
    Case(opaque, 0, Space::rgb).threads(threads).print("ssimulacra2");
  }
  Case(opaque, 256, Space::perceptual).threads(2).print("quantize");
}

}  // namespace

// With an argument, it leaves out the large images.
int main(int argc, char**) {
  try {
    std::puts(simd_level().c_str());
  } catch (const std::invalid_argument& error) {
    std::fputs(error.what(), stderr);
    return 2;
  }
  for (const bool alpha : {false, true}) {
    for (const Space space : {Space::rgb, Space::perceptual}) print_small_cases(alpha, space);
  }
  if (argc == 1) print_threaded_cases();
}
