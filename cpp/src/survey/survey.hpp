// All that palette design needs to know of any number of images, in bounded memory.
#pragma once

#include <cstdint>
#include <optional>

#include "base/color_set.hpp"
#include "base/random.hpp"
#include "image/image.hpp"
#include "survey/census.hpp"
#include "survey/flats.hpp"
#include "survey/rated_colors.hpp"
#include "survey/reservoir.hpp"

namespace fewhue {

struct Sampling {
  int size = 1 << 20;          // the published methods see every pixel of an image up to this size
  bool flats = false;          // look for flat areas
  bool favour_smooth = false;  // where errors show most
  std::optional<int> census_from;  // take a census once there are this many pixels to hide in
  bool marks = false;              // look for marks in pure black and white
};

// Reads no further once the set has overflowed.
void add_colors(const Image& image, ColorSet& colors, Job& job);

class Survey {
 public:
  Survey(const Sampling& sampling, std::uint64_t seed);

  void add(const Image& image, Job& job);
  // Has each pixel seen so far count as `factor` pixels.
  void scale(double factor);
  // The other has the same sampling.
  void merge(const Survey& other);
  // Reads only into a new survey.
  void transfer(Archive& archive);

  // Visible colours only.
  Colors sample(const Colors& excluded = {}) const {
    return reservoir_.draw(sampling_.size, excluded);
  }
  // The same as sample() if `width` is set, without the copy.
  const Colors& whole_image() const { return reservoir_.colors(); }

  AlphaKinds alpha;
  std::optional<Rgba> faint;  // a translucent pixel under kAlphaCut; not sought once one is clear
  ColorSet distinct;
  Flats flats;
  Colors marks;  // black, white, both or neither
  Census census;
  RatedColors importance;
  double visible_pixels = 0;
  std::int64_t width = 0;  // of the image, if the sample is exactly its pixels; else 0

 private:
  bool is_empty() const { return !alpha.clear && visible_pixels == 0; }
  void add_sample(const Image& image, const AlphaKinds& kinds, Job& job);

  Sampling sampling_;
  Random random_;
  Reservoir reservoir_;
};

}  // namespace fewhue
