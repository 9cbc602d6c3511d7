// Ordered dithering for any palette. A colour is written as a mixture of up to four entries, and
// the tile's threshold picks one of them. Adding noise to the pixel instead would need an amplitude
// that suits the whole palette, and would not keep the mean colour.
#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "base/util.hpp"
#include "map/dither/damping.hpp"
#include "map/dither/dither.hpp"
#include "map/dither/gamut.hpp"
#include "map/dither/gaps.hpp"
#include "map/dither/mixer.hpp"
#include "map/dither/partners.hpp"
#include "map/dither/tiles.hpp"

namespace fewhue {
namespace {

// Whole tiles, with room in a run for a pixel to each side.
constexpr int kBlockWidth = kRun - kTileSide;
// Inks with no gap this wide are mixed as shades, since the grid of mixtures would show as noise.
// So are designed ones: exact mixtures would buy a little hue with dots of the darkest entry.
constexpr int kLeastInkGapLevels = 3 << kNodeShift;

// What the workers share.
struct Recipe {
  Recipe(const Mapping& m, const GreyGuard& guard)
      : planner(m, guard),
        tile(m.options.dither == Dither::bayer ? bayer_tile() : blue_noise_tile()),
        grey_nodes(planner.keeps_greys()),
        color_nodes(planner.has_inks() && !m.fitted && any_of(m.palette, is_opaque) &&
                    gaps_of(m.palette, false).widest >= 16 * kLeastInkGapLevels) {
    if (!color_nodes || m.space.translucent()) partners.emplace(m, planner.has_inks());
  }

  const DampingPlanner planner;
  const ThresholdTile& tile;
  const bool grey_nodes, color_nodes;  // which opaque pixels are mixed as inks
  std::optional<Partners> partners;    // for the others
};

class BlockDitherer {
 public:
  BlockDitherer(const Mapping& m, const GreyGuard& guard, const Recipe& recipe)
      : m_(m), recipe_(recipe), mapper_(m.palette, m.space, m.image.size(), &guard) {
    if (recipe.planner.has_inks() && !m.fitted) {
      // Where greys are kept, they have nodes of their own.
      gamut_.emplace(m.palette, m.options.linear_light, recipe.grey_nodes && !recipe.color_nodes);
      // Moving the nodes is cheaper than moving each pixel, unless greys are all that is left.
      fits_pixels_ = !recipe.color_nodes || gamut_->gives_greys();
    }
    if (recipe.grey_nodes || recipe.color_nodes)
      mixer_.emplace(m, guard, recipe.grey_nodes, mapper_, gamut_ ? &*gamut_ : nullptr);
  }

  void dither(std::int64_t left, std::int64_t top) {
    const auto count =
        static_cast<int>(std::min<std::int64_t>(kBlockWidth, m_.image.width() - left));
    Rgba *above = rows_[0].data(), *row = rows_[1].data(), *below = rows_[2].data();
    read_clamped(m_.image, left - 1, top - 1, count + 2, above);
    read_clamped(m_.image, left - 1, top, count + 2, row);
    for (std::int64_t y = top; y < std::min(top + kTileSide, m_.image.height()); ++y) {
      read_clamped(m_.image, left - 1, y + 1, count + 2, below);
      recipe_.planner.plan(above + 1, row + 1, below + 1, count, plans_.data());
      dither_run({fitted(row + 1, count), plans_.data(), &recipe_.tile[(y - top) * kTileSide],
                  count, indices_.data()});
      std::copy_n(indices_.data(), count, m_.indices + y * m_.image.width() + left);
      above = std::exchange(row, std::exchange(below, above));
    }
  }

 private:
  const Rgba* fitted(const Rgba* pixels, int count) {
    if (!fits_pixels_) return pixels;
    std::copy_n(pixels, count, fitted_.data());
    gamut_->fit(fitted_.data(), plans_.data(), count);
    return fitted_.data();
  }

  void dither_run(const OrderedRun& run) {
    const int without_node = mixer_
                                 ? dithering_kernels().ordered.choose_nodes(
                                       run, recipe_.grey_nodes, recipe_.color_nodes, nodes_.data())
                                 : run.count;
    if (without_node > 0) {
      mapper_.map(run.pixels, run.count, run.indices);
      if (recipe_.partners) recipe_.partners->mix(run);
    }
    if (without_node < run.count) mixer_->mix(nodes_.data(), run);
  }

  const Mapping& m_;
  const Recipe& recipe_;
  Mapper mapper_;
  std::optional<Gamut> gamut_;
  bool fits_pixels_ = false;
  std::optional<InkMixer> mixer_;
  std::array<RunOf<Rgba>, 3> rows_{};
  RunOf<Rgba> fitted_{};
  RunOf<std::int32_t> plans_{}, nodes_{};
  RunOf<std::uint8_t> indices_{};
};

}  // namespace

void dither_ordered(const Mapping& m, const GreyGuard& guard) {
  const Recipe recipe(m, guard);
  const std::int64_t across = (m.image.width() + kBlockWidth - 1) / kBlockWidth;
  const std::int64_t blocks = across * ((m.image.height() + kTileSide - 1) / kTileSide);
  std::atomic<std::int64_t> next{0};
  m.job.run(m.job.workers_for(m.image.size() * kMappingCost), [&](int) {
    BlockDitherer ditherer(m, guard, recipe);
    for (std::int64_t block = 0; (block = next++) < blocks;) {
      m.job.checkpoint(block, blocks);
      ditherer.dither(block % across * kBlockWidth, block / across * kTileSide);
    }
  });
}

}  // namespace fewhue
