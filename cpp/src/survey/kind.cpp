#include "survey/kind.hpp"

#include "base/random.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr int kProbes = 4096, kLeastProbes = 4;

// The page covers at least this share. Around this share of the other probes, no pixel at
// kSolidReach is of the page, or the same as the probe.
constexpr double kPageShare = 0.6, kSolidShare = 0.6;
constexpr int kSolidReach = 6;

bool is_on_page(const Image& image, const Flats& flats) {
  if (flats.empty() || flats[0].pixels < kPageShare * static_cast<double>(image.size()))
    return false;
  const Rgba page = flats[0].color;
  Random random(0);
  int off_page = 0, solid = 0;
  for (int i = 0; i < kProbes; ++i) {
    const auto x = static_cast<std::int64_t>(random.uniform() * static_cast<double>(image.width()));
    const auto y =
        static_cast<std::int64_t>(random.uniform() * static_cast<double>(image.height()));
    const auto at = [&](int dx, int dy) { return image.clamped_pixel(x + dx, y + dy); };
    const Rgba own = at(0, 0);
    if (own == page) continue;
    const std::array around = {at(-kSolidReach, 0), at(kSolidReach, 0), at(0, -kSolidReach),
                               at(0, kSolidReach)};
    ++off_page;
    solid += contains(around, page) || contains(around, own) ? 0 : 1;
  }
  return off_page >= kLeastProbes && solid >= kSolidShare * off_page;
}

}  // namespace

Kind kind_of(const Image& image, const Survey& survey) {
  if (survey.alpha.translucent) return Kind::soft_alpha;
  if (survey.alpha.clear) return Kind::drawing;
  if (is_on_page(image, survey.flats)) return Kind::photo_on_page;
  return is_drawing(survey.flats, survey.visible_pixels) ? Kind::drawing : Kind::photo;
}

Colors protected_colors(const Survey& survey) {
  Colors colors = survey.marks;
  colors.push_back(kClear);
  for (const Flat& flat : survey.flats) colors.push_back(flat.color);
  return colors;
}

}  // namespace fewhue
