// Tests the forms of SSIMULACRA2 that only the core sees, so it needs a static library.
#include <cmath>

#include "image/ssimulacra2.hpp"
#include "promises.hpp"
#include "scenes.hpp"

using namespace fewhue;

namespace {

struct Mapped {
  int width, height;
  std::vector<Color> pixels;
  Result result;
  ImageView view(const std::vector<Color>& colors) const {
    return {colors.data(), width, height, Channels::rgba};
  }
};

Mapped mapped(const Scene& scene) {
  Options options;
  options.colors = 200;
  return {scene.width, scene.height, scene.pixels, quantize(scene.view(), options)};
}

Mapped on_page(const Mapped& subject, Color paper) {
  constexpr int kWidth = 1500, kHeight = 1100, kLeft = 803, kTop = 301;  // over a corner of tiles
  Mapped page = {kWidth, kHeight, std::vector<Color>(kWidth * kHeight, paper), subject.result};
  page.result.indices.assign(page.pixels.size(), Scene::level(page.result.palette.size()));
  page.result.palette.push_back(paper);
  for (int i = 0; i < subject.width * subject.height; ++i) {
    const int at = (kTop + i / subject.width) * kWidth + kLeft + i % subject.width;
    page.pixels[at] = subject.pixels[i];
    page.result.indices[at] = subject.result.indices[i];
  }
  return page;
}

// Indices must score as the picture that they stand for.
Ssimulacra2 scores(const Mapped& picture) {
  const Options options;
  Job job(options);
  const ImageView original = picture.view(picture.pixels);
  const Colors palette = pack(picture.result.palette);
  const Image indexed(palette, picture.result.indices.data(), picture.width, picture.height);
  const Ssimulacra2 found = measure_ssimulacra2(Image(original, job), indexed, job);
  std::vector<Color> shown;
  shown.reserve(picture.pixels.size());
  for (const std::uint8_t index : picture.result.indices)
    shown.push_back(picture.result.palette[index]);
  REQUIRE(found.whole == ssimulacra2(original, picture.view(shown)));
  return found;
}

}  // namespace

int main() {
  const Mapped subject = mapped(Scene(400, 300));
  const double alone = scores(subject).subject;
  for (const Color paper : {Color{255, 255, 255, 255}, Color{9, 9, 9, 0}}) {
    const Ssimulacra2 placed = scores(on_page(subject, paper));
    REQUIRE(placed.whole > alone + 8);
    REQUIRE(std::abs(placed.subject - alone) < 2);
  }

  const Ssimulacra2 ribbon = scores(mapped(Scene(17000, 9)));  // read sideways; no block is plain
  REQUIRE(ribbon.whole < 100 && ribbon.subject == ribbon.whole);
  const Ssimulacra2 blank = scores(on_page({0, 0, {}, {}}, {255, 255, 255, 255}));
  REQUIRE(blank.whole == 100 && blank.subject == 100);
}
