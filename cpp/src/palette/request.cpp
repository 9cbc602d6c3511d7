#include "palette/request.hpp"

#include <cmath>
#include <string>

#include "base/util.hpp"
#include "map/alpha.hpp"
#include "map/mapping.hpp"

namespace fewhue {
namespace {

std::string text_of(Color c) {
  return "(" + std::to_string(c.r) + ", " + std::to_string(c.g) + ", " + std::to_string(c.b) +
         (c.a == 255 ? "" : ", " + std::to_string(c.a)) + ")";
}

Palette checked_keep(const Options& options, const Grid& grid) {
  Palette keep;
  Colors seen;
  const bool binary = options.alpha == Alpha::binary;
  for (const Color color : binary ? with_clear_first(options.keep, "keep") : options.keep) {
    const Rgba packed = pack({color})[0];
    if (contains(seen, packed)) continue;
    if (grid.snap(packed) != packed) {
      reject("keep has " + text_of(color) + ", which is not on the grid of bits; the nearest is " +
             text_of(unpack(grid.snap(packed))));
    }
    if (count_of(keep) == options.colors) {
      reject("keep has more colours than the " + std::to_string(options.colors) +
             " that colors allows" + (binary ? ", with the clear entry of binary alpha" : ""));
    }
    keep.push_back(color);
    seen.push_back(packed);
  }
  return keep;
}

}  // namespace

Request::Request(const Options& options)
    : method(find_method(options.method)),
      settings(method.info, options.method_options),
      space(checked_mapping_space(options, method.policy.space)),
      grid(options.bits),
      colors(options.colors),
      seed(options.seed),
      start(pack(options.start)),
      keep_may_fill(options.alpha == Alpha::nearest) {
  if (colors < 1 || colors > kMaxColors)
    reject("colors must be from 1 to 256, not " + std::to_string(colors));
  if (options.target_psnr && !(*options.target_psnr > 0))
    reject("target_psnr must be a positive number of dB");
  if (!start.empty() && !method.info.warm_start) {
    reject("method '" + method.info.name + "' cannot go on from a palette, so it takes no start");
  }
  if (options.start.size() > static_cast<std::size_t>(colors)) {
    reject("start has " + std::to_string(start.size()) + " entries, but colors is " +
           std::to_string(colors));
  }
  if (options.alpha == Alpha::binary && colors < 2)
    reject("binary alpha keeps entry 0 for clear pixels, so colors must be 2 or more");
  if (options.alpha == Alpha::independent) {
    if (!start.empty() || options.target_psnr || options.history)
      reject("independent alpha cannot go with start, target_psnr or history");
    if (any_of(options.keep, [](Color c) { return c.a != 255; }))
      reject("with independent alpha, keep takes only opaque colours");
  }
  keep = checked_keep(options, grid);
}

bool Request::leaves_palette_free(int entries) const {
  return 2 * count_of(keep) <= entries && grid.has_shades();
}

Sampling Request::sampling() const {
  const auto choose = method.policy.sampling;
  return choose != nullptr ? choose(settings, colors, space) : Sampling{};
}

Request animation_request(const Options& options) {
  if (options.alpha != Alpha::blend)
    reject("binary, independent and nearest alpha are for still images");
  return Request(options);
}

}  // namespace fewhue
