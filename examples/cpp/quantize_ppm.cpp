// Reduces the colours of a binary PPM image, with dithering.
#include <fewhue/fewhue.hpp>

#include <fstream>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

namespace {

struct Ppm {
  int width = 0, height = 0;
  std::vector<char> rgb;
};

int read_header_number(std::istream& file) {
  while ((file >> std::ws).peek() == '#') {
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  int number = 0;
  file >> number;
  return number;
}

Ppm read_ppm(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic;
  if (!(file >> magic)) throw std::runtime_error("cannot read " + path);
  Ppm image;
  image.width = read_header_number(file);
  image.height = read_header_number(file);
  if (magic != "P6" || image.width < 1 || image.height < 1 || read_header_number(file) != 255) {
    throw std::runtime_error(path + " is not an 8-bit binary PPM");
  }
  image.rgb.resize(std::size_t{3} * image.width * image.height);
  file.ignore().read(image.rgb.data(), static_cast<std::streamsize>(image.rgb.size()));
  if (!file) throw std::runtime_error(path + " is cut short");
  return image;
}

void write_ppm(const std::string& path, int width, int height, const fewhue::Result& result) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  for (const std::uint8_t index : result.indices) {
    const fewhue::Color color = result.palette[index];
    file << color.r << color.g << color.b;
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: quantize_ppm INPUT.ppm OUTPUT.ppm [COLORS]\n";
    return 2;
  }
  try {
    const Ppm image = read_ppm(argv[1]);

    fewhue::Options options;
    if (argc == 4) options.colors = std::stoi(argv[3]);
    options.dither = fewhue::Dither::floyd_steinberg;
    const fewhue::Result result =
        fewhue::quantize({image.rgb.data(), image.width, image.height}, options);

    write_ppm(argv[2], image.width, image.height, result);
    std::cout << result.palette.size() << " colours, with " << fewhue::simd_level() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "quantize_ppm: " << error.what() << '\n';
    return 1;
  }
}
