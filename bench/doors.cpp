// doors WORK COLOURS PALETTES REPEATS HEIGHT WIDTH CHANNELS < pixels
// Prints the least time in seconds of quantize() or compress() on one thread. doors.py runs it.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 8) return 2;
  const int colors = std::stoi(argv[2]), repeats = std::stoi(argv[4]);
  const int height = std::stoi(argv[5]), width = std::stoi(argv[6]), channels = std::stoi(argv[7]);
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(height) * width * channels);
  if (std::fread(pixels.data(), 1, pixels.size(), stdin) != pixels.size()) return 1;
  const fewhue::ImageView image(pixels.data(), width, height,
                                channels == 4 ? fewhue::Channels::rgba : fewhue::Channels::rgb);

  fewhue::Options quantizing;
  fewhue::CompressOptions compressing;
  quantizing.colors = compressing.colors = colors;
  quantizing.palettes = std::stoi(argv[3]);
  quantizing.threads = compressing.threads = 1;
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int i = 0; i < repeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    if (argv[1] == std::string("compress")) {
      fewhue::compress(image, compressing);
    } else {
      fewhue::quantize(image, quantizing);
    }
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9f\n", least.count());
}
