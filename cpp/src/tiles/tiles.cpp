#include "tiles/tiles.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "base/util.hpp"
#include "map/remap.hpp"
#include "survey/survey.hpp"
#include "tiles/blocks.hpp"
#include "tiles/learning.hpp"
#include "tiles/packing.hpp"

namespace fewhue {
namespace {

// Tiles choose their palettes from so many blocks at a time.
constexpr int kBatchBlocks = 256;

Parts checked_tiles(const Image& image, const Options& options) {
  if (options.palettes < 1 || options.palettes > kMaxColors)
    reject("palettes must be from 1 to 256, not " + std::to_string(options.palettes));
  if (options.tile_width < 1 || options.tile_height < 1)
    reject("a tile must be at least 1 pixel wide and high");
  if (options.alpha != Alpha::blend && options.alpha != Alpha::binary)
    reject("tile palettes take only the default alpha or binary alpha");
  return {{0, 0, image.width(), image.height()}, options.tile_width, options.tile_height};
}

void check_no_translucent(const Palette& palette, const char* name) {
  if (any_of(palette, [](Color c) { return c.a != 0 && c.a != 255; }))
    reject(std::string(name) + " has a translucent colour, which tile palettes do not allow");
}

Colors opaque_of(Colors colors) {
  erase_where(colors, [](Rgba color) { return !is_opaque(color); });
  return colors;
}

// Gives each tile the palette that shows it best.
class Chooser {
 public:
  Chooser(const Image& image, const std::vector<Colors>& palettes, Space space)
      : image_(image), space_(space, false), costs_(palettes.size()) {
    for (const Colors& palette : palettes) {
      const Colors opaque = opaque_of(palette);
      entries_.emplace_back(space_.points(opaque));
      has_clear_.push_back(opaque.size() < palette.size());
    }
  }

  std::vector<std::uint8_t> choose(const Parts& tiles, Job& job) {
    std::optional<Blocks> batch;
    for (std::int64_t t = 0; t < tiles.count(); ++t) {
      const Parts blocks = blocks_of(tiles[t]);
      for (std::int64_t b = 0; b < blocks.count(); ++b) {
        if (!batch) batch.emplace(image_, space_);
        batch->add(t, blocks[b]);
        if (count_of(batch->all()) < kBatchBlocks) continue;
        job.checkpoint(t, tiles.count());
        judge(*batch);
        batch.reset();
      }
    }
    if (batch) judge(*batch);
    end_tile();
    return std::move(chosen_);
  }

 private:
  static constexpr double kImpossible = std::numeric_limits<double>::infinity();

  void judge(Blocks& batch) {
    batch.finish();
    const std::vector<Blocks::Block>& blocks = batch.all();
    std::vector<double> costs;  // by palette, and then by block
    for (int p = 0; p < count_of(entries_); ++p) {
      const bool has_opaque = !entries_[p].searched.empty();
      if (has_opaque) batch.search(entries_[p], 0, count_of(blocks));
      for (const Blocks::Block& block : blocks) {
        const bool lacks = (block.has_clear && !has_clear_[p]) || (block.count > 0 && !has_opaque);
        costs.push_back(lacks ? kImpossible : has_opaque ? batch.cost(block, entries_[p]) : 0);
      }
    }
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      if (blocks[b].tile > static_cast<std::int64_t>(chosen_.size())) end_tile();
      for (std::size_t p = 0; p < costs_.size(); ++p) costs_[p] += costs[p * blocks.size() + b];
    }
  }

  void end_tile() {
    const auto best = std::min_element(costs_.begin(), costs_.end());
    if (*best == kImpossible) {
      reject(
          "no palette has the clear and opaque entries that one of the tiles needs: binary alpha "
          "makes entry 0 of each palette clear");
    }
    chosen_.push_back(static_cast<std::uint8_t>(best - costs_.begin()));
    std::fill(costs_.begin(), costs_.end(), 0);
  }

  const Image& image_;
  const WorkingSpace space_;
  std::vector<Blocks::Entries> entries_;
  std::vector<bool> has_clear_;
  std::vector<double> costs_;  // of the tile in hand, with each palette
  std::vector<std::uint8_t> chosen_;
};

// The whole picture is mapped to each palette, and each tile taken from its own. So a dither comes
// into a tile as it would have in that palette, and makes no seam.
void map_tiles(const Image& image, const Parts& tiles, const Options& options, Space space,
               bool fitted, Job& job, Result& result, std::uint8_t* indices) {
  const Colors all = pack(result.palette);
  const int size = count_of(all) / options.palettes;
  std::vector<Colors> palettes;
  for (auto first = all.begin(); first != all.end(); first += size)
    palettes.emplace_back(first, first + size);
  job.begin_step();
  result.tile_palettes = Chooser(image, palettes, space).choose(tiles, job);

  const WorkingSpace working(space, image.alpha_kinds(job).clear || contains(all, kClear));
  std::vector<std::uint8_t> own(static_cast<std::size_t>(image.size()));
  for (int p = 0; p < options.palettes; ++p) {
    if (!contains(result.tile_palettes, p)) continue;
    job.begin_step();
    map_image({image, palettes[p], working, options, job, own.data(), fitted, &all},
              options.dither);
    for (std::int64_t t = 0; t < tiles.count(); ++t) {
      if (result.tile_palettes[t] != p) continue;
      const Rect tile = tiles[t];
      for (std::int64_t y = tile.top; y < tile.bottom; ++y) {
        for (std::int64_t at = y * image.width() + tile.left, end = at + tile.width(); at < end;
             ++at)
          indices[at] = static_cast<std::uint8_t>(p * size + own[at]);
      }
    }
  }
  result.counts = count_indices(indices, image.size(), count_of(all));
}

}  // namespace

void quantize_tiles(Image& image, const Options& given, Job& job, Result& result,
                    std::uint8_t* indices) {
  const Parts tiles = checked_tiles(image, given);
  check_no_translucent(given.keep, "keep");
  image.cut_alpha(kAlphaCut);
  Options options = given;
  if (image.alpha_kinds(job).clear) options.alpha = Alpha::binary;
  const Request request(options);
  if (options.palettes * options.colors > kMaxColors) {
    reject(std::to_string(options.palettes) + " palettes of " + std::to_string(options.colors) +
           " colours have more than 256 entries: lower palettes or colors");
  }
  const bool has_other_options =
      options.method_options.size() > options.method_options.count("effort");
  if (options.method != "auto" || has_other_options || !options.start.empty() ||
      options.target_psnr || options.history || image.importance() != nullptr) {
    reject(
        "tile palettes have a method of their own, which takes no option but effort, and no "
        "start, target_psnr, history or importance");
  }
  const Colors shared = opaque_of(pack(request.keep));
  const int room = options.colors - count_of(request.keep);
  if (room == 0 && shared.empty()) reject("keep leaves no room for an opaque entry");

  job.begin_stage(0.7);
  ColorSet found;
  add_colors(image, found, job);
  std::optional<std::vector<Colors>> palettes;
  if (room == 0) {
    palettes.emplace(options.palettes, shared);
  } else if (!found.overflowed()) {
    palettes = pack_tile_palettes(image, tiles, found.colors(), options.palettes, shared, room,
                                  request, job);
    if (palettes && request.grid.keeps_apart(found.colors())) options.dither = Dither::none;
  }
  if (!palettes)
    palettes = learn_tile_palettes(image, tiles, options.palettes, shared, room, request, job);
  for (Colors& palette : *palettes) {
    Colors own(palette.begin() + count_of(shared), palette.end());
    std::stable_sort(own.begin(), own.end(), [](Rgba a, Rgba b) { return luma(a) < luma(b); });
    own.resize(room, own.empty() ? kOpaqueBits : own.back());
    append(result.palette, request.keep);
    append(result.palette, unpack(own));
  }
  map_tiles(image, tiles, options, request.space, request.leaves_palette_free(options.colors), job,
            result, indices);
}

void remap_tiles(Image& image, const Palette& palette, const Options& options, Job& job,
                 Result& result, std::uint8_t* indices) {
  const Parts tiles = checked_tiles(image, options);
  check_no_translucent(palette, "palette");
  if (count_of(palette) % options.palettes != 0) {
    reject("a palette of " + std::to_string(palette.size()) + " entries does not divide into " +
           std::to_string(options.palettes) + " palettes");
  }
  image.cut_alpha(kAlphaCut);
  result.palette = palette;
  for (std::size_t i = 0; i < palette.size() && options.alpha == Alpha::binary;
       i += palette.size() / options.palettes)
    result.palette[i].a = 0;
  map_tiles(image, tiles, options, checked_mapping_space(options), options.fitted, job, result,
            indices);
}

}  // namespace fewhue
