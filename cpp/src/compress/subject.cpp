#include "compress/subject.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/random.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kProbes = 4096, kLeastProbes = 4;

// The page covers at least this share. Around this share of the other probes, no pixel at
// kSolidReach is of the page, or the same as the probe.
constexpr double kPageShare = 0.6, kSolidShare = 0.6;
constexpr int kSolidReach = 6;

// A predictable pixel is within this many levels of the plane through its neighbours to the left
// and above, summed over the channels. In a photo one in ten is.
constexpr int kPredictedLevels = 1, kPredictionProbes = 512;
constexpr double kPredictedShare = 0.4;

class Prober {
 public:
  explicit Prober(const Image& image) : image_(image) {}

  void move() {
    x_ = static_cast<std::int64_t>(random_.uniform() * static_cast<double>(image_.width()));
    y_ = static_cast<std::int64_t>(random_.uniform() * static_cast<double>(image_.height()));
  }
  Rgba at(int dx, int dy) const { return image_.clamped_pixel(x_ + dx, y_ + dy); }

 private:
  const Image& image_;
  Random random_{0};
  std::int64_t x_ = 0, y_ = 0;
};

}  // namespace

bool is_picture_on_page(const Image& image, const Survey& survey) {
  if (survey.flats.empty() ||
      survey.flats[0].pixels < kPageShare * static_cast<double>(image.size()))
    return false;
  const Rgba page = survey.flats[0].color;
  Prober probe(image);
  int off_page = 0, solid = 0;
  for (int i = 0; i < kProbes; ++i) {
    probe.move();
    const Rgba own = probe.at(0, 0);
    if (own == page) continue;
    const Colors around = {probe.at(-kSolidReach, 0), probe.at(kSolidReach, 0),
                           probe.at(0, -kSolidReach), probe.at(0, kSolidReach)};
    ++off_page;
    solid += contains(around, page) || contains(around, own) ? 0 : 1;
  }
  return off_page >= kLeastProbes && solid >= kSolidShare * off_page;
}

bool is_predictable(const Image& image) {
  Prober probe(image);
  int predicted = 0;
  for (int i = 0; i < kPredictionProbes; ++i) {
    probe.move();
    const Rgba own = probe.at(0, 0), left = probe.at(-1, 0), up = probe.at(0, -1),
               corner = probe.at(-1, -1);
    int miss = 0;
    for (int c = 0; c < 4; ++c)
      miss += std::abs(channel(own, c) - channel(left, c) - channel(up, c) + channel(corner, c));
    predicted += miss <= kPredictedLevels ? 1 : 0;
  }
  return predicted >= kPredictedShare * kPredictionProbes;
}

}  // namespace fewhue
