// Pixels in memory become a compressed PNG and an animated GIF, with no library but fewhue.
#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr int kWidth = fewhue::kSampleWidth, kHeight = fewhue::kSampleHeight, kChannels = 3;

void append(std::ofstream& file, const Bytes& bytes, const std::string& path) {
  file.write(reinterpret_cast<const char*>(bytes.data()),
             static_cast<std::streamsize>(bytes.size()));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void write_png(const Bytes& rgb, const std::string& path) {
  const fewhue::Compressed png = fewhue::compress({rgb.data(), kWidth, kHeight});
  std::ofstream file(path, std::ios::binary);
  append(file, png.bytes, path);
  std::cout << path << ": " << png.colors << " colours in " << png.bytes.size() << " bytes\n";
}

// Pans across the picture. Each frame is a view of its pixels, and goes to the file at once.
void write_gif(const Bytes& rgb, const std::string& path) {
  constexpr std::size_t kFrames = 12, kPixelsPerFrame = 8;
  constexpr double kMilliseconds = 80;
  std::ofstream file(path, std::ios::binary);
  fewhue::GifEncoder encoder;
  for (std::size_t frame = 0; frame < kFrames; ++frame) {
    fewhue::ImageView window(&rgb[frame * kPixelsPerFrame * kChannels], kWidth / 2, kHeight / 2);
    window.row_stride = std::int64_t{kWidth} * kChannels;
    append(file, encoder.add(window, kMilliseconds), path);
  }
  append(file, encoder.finish(), path);
  std::cout << path << ": " << kFrames << " frames in " << file.tellp() << " bytes\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: png_and_gif OUTPUT.png OUTPUT.gif\n";
    return 2;
  }
  try {
    const Bytes rgb = fewhue::sample_image();  // An application has pixels of its own.
    write_png(rgb, argv[1]);
    write_gif(rgb, argv[2]);
  } catch (const std::exception& error) {
    std::cerr << "png_and_gif: " << error.what() << '\n';
    return 1;
  }
}
