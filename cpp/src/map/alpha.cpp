#include "map/alpha.hpp"

#include <algorithm>
#include <string>

#include "base/util.hpp"
#include "map/mapping.hpp"

namespace fewhue {
namespace {

bool has_translucent_entry(const Palette& palette) {
  return any_of(palette, [](Color c) { return c.a != 0 && c.a != 255; });
}

}  // namespace

bool has_clear_entry(const Palette& palette) {
  return any_of(palette, [](Color c) { return c.a == 0; });
}

void cut_alpha_for_palette(Image& image, const Palette& palette) {
  // The nearest opaque entry to a soft edge would be a grey fringe.
  if (!has_translucent_entry(palette)) image.cut_alpha(kAlphaCut);
}

bool ensure_clear_entry(Palette& palette) {
  if (!has_clear_entry(palette) && palette.size() < kMaxColors) palette.push_back(unpack(kClear));
  return has_clear_entry(palette);
}

AlphaKinds fit_alpha_to_palette(Image& image, Palette& palette, Job& job, bool may_grow) {
  check_palette_size(palette);
  cut_alpha_for_palette(image, palette);
  const AlphaKinds kinds = image.alpha_kinds(job);
  if (kinds.clear && may_grow && !ensure_clear_entry(palette)) {
    reject("the image has clear pixels, but palette has no clear entry and no room for one");
  }
  return kinds;
}

Palette with_clear_first(Palette palette, const char* name) {
  if (has_translucent_entry(palette))
    reject(std::string(name) + " has a translucent colour, which binary alpha does not allow");
  if (!ensure_clear_entry(palette))
    reject(std::string(name) + " leaves no room for the clear entry of binary alpha");
  const auto clear = std::find_if(palette.begin(), palette.end(), [](Color c) { return c.a == 0; });
  std::rotate(palette.begin(), clear, clear + 1);
  return palette;
}

void fit_frame_to_palette(Image& frame, Palette& palette, Job& job) {
  cut_alpha_for_palette(frame, palette);
  if (!has_clear_entry(palette)) fit_alpha_to_palette(frame, palette, job);
}

}  // namespace fewhue
