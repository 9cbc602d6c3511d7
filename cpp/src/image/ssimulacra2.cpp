// SSIMULACRA2 2.1, the metric of Jon Sneyers (Cloudinary, 2022 and 2023), from its definition.
//
// Both pictures are halved up to five times in linear light. At each scale, each channel of XYB
// gives three maps: structural dissimilarity, edges added and edges lost. The score is a curve of
// the weighted sum of their means and 4-norms.
//
// No plane is held whole. The two finest scales, which are most of the work, are measured in tiles,
// on any thread. The tiles leave the third scale in a band, which then streams through the rest.
// Those are not tiled, as the blur's rounding counts there and grows along a line (see metric.inl).
#include "image/ssimulacra2.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/util.hpp"
#include "image/metrics.hpp"
#include "image/ssimulacra2_scale.hpp"
#include "image/ssimulacra2_score.hpp"

namespace fewhue {
namespace {

constexpr int kTiledScales = 2;
// Wider tiles leave the second-level cache, and taller ones make the band larger. The last digits
// of a score depend on both.
constexpr int kTileWidth = 1024, kTileHeight = 512;
constexpr int kTileMargin = kBlurReach << (kTiledScales - 1);
// Larger blocks would count more of the background around a subject.
constexpr int kPlainBlock = 8;
static_assert(kTileMargin % kPlainBlock == 0);
// Each column costs about 1.2 kB, so pictures both wider and lower than this are read sideways.
constexpr std::int64_t kRibbonWidth = 16384, kRibbonHeight = 1024;

// Two images of one size, mirrored out to at least `least_side` pixels each way.
class Pictures {
 public:
  Pictures(const Image& original, const Image& shown, std::int64_t least_side)
      : original_(original),
        shown_(shown),
        columns_(std::max(original.width(), least_side)),
        rows_(std::max(original.height(), least_side)) {}

  std::int64_t width() const { return sideways_ ? rows_ : columns_; }
  std::int64_t height() const { return sideways_ ? columns_ : rows_; }
  bool has_alpha_channel() const { return original_.has_alpha_channel(); }

  void read(std::int64_t x, std::int64_t y, int count, Rgba* original, Rgba* shown) const {
    read(original_, x, y, count, original);
    read(shown_, x, y, count, shown);
  }

 private:
  void read(const Image& image, std::int64_t x, std::int64_t y, int count, Rgba* out) const {
    if (!sideways_) return image.read_mirrored(x, y, count, out);
    std::array<std::ptrdiff_t, kRibbonHeight> offsets;
    for (int i = 0; i < count; ++i) offsets[i] = image.offset(y, mirrored(x + i, image.height()));
    image.gather(offsets.data(), count, out);
  }

  const Image &original_, &shown_;
  const std::int64_t columns_, rows_;
  const bool sideways_ = columns_ > kRibbonWidth&& rows_ < kRibbonHeight;
};

// What measuring over one background finds, in a tile or in all.
struct Findings {
  PictureErrors errors;
  std::int64_t plain_pixels = 0;
  bool opaque = true;

  void add(const Findings& more) {
    for (int scale = 0; scale < kTiledScales; ++scale) errors[scale].add(more.errors[scale]);
    plain_pixels += more.plain_pixels;
    opaque = opaque && more.opaque;
  }
};

// Rows of the first scale that is not tiled.
class Band {
 public:
  Band(std::int64_t width, std::int64_t rows)
      : width_(at_scale(width, kTiledScales)),
        cones_(width_ * at_scale(rows, kTiledScales) * ConeRow::kPlanes) {}

  // By the full-size picture's coordinates, from the band's top.
  ConeRow at(std::int64_t x, std::int64_t y) {
    return {&cones_[(y >> kTiledScales) * ConeRow::kPlanes * width_ + (x >> kTiledScales)], width_};
  }
  void copy_row(std::int64_t y, ConeRow out) {
    for (int i = 0; i < ConeRow::kPlanes; ++i) std::copy_n(at(0, y).plane(i), width_, out.plane(i));
  }

 private:
  std::int64_t width_;
  std::vector<float> cones_;
};

// Of a tile that starts at `start`, with its margins.
Extent tile_extent(std::int64_t start, int side, std::int64_t total) {
  const std::int64_t margin = start == 0 ? 0 : kTileMargin, left = total - start;
  return {margin + std::min<std::int64_t>(left, side + kTileMargin), margin,
          margin + std::min<std::int64_t>(left, side)};
}

// One worker's means of measuring tiles.
class TileMeter {
 public:
  TileMeter(const Pictures& pictures, float background)
      : pictures_(pictures),
        background_(background),
        scales_(count_scales(pictures.width(), pictures.height())) {}

  // The tile starts at (x, y), and the band at row `band_top`.
  Findings measure(std::int64_t x, std::int64_t y, Band& band, std::int64_t band_top) {
    columns_ = tile_extent(x, kTileWidth, pictures_.width());
    rows_ = tile_extent(y, kTileHeight, pictures_.height());
    left_ = x - columns_.first, top_ = y - rows_.first;
    const bool exact = is_exact();
    for (int scale = 0; scale < kTiledScales; ++scale) {
      meters_[scale].start(
          columns_.at(scale), rows_.at(scale),
          exact || scale >= scales_ ? ChannelSet{} : channels_that_count(scale, scales_));
    }
    auto& [full, half] = meters_;
    Findings found;
    for (int row = 0; row < rows_.length; ++row) {
      const bool counts = row >= rows_.first && row < rows_.end;
      read(row);
      if (counts) found.plain_pixels += count_plain(row);
      for (int picture = 0; picture < 2; ++picture) {
        found.opaque &= more_kernels().metric.to_cones(
            pixels_[picture].data(), width(), background_, full.next_row().plane(3 * picture),
            full.next_row().stride);
      }
      if (!full.take_row()) continue;
      full.halve(half.next_row());
      if (half.take_row() && counts) half.halve_counted(band.at(x, top_ + row - band_top));
    }
    for (int scale = 0; scale < kTiledScales; ++scale)
      found.errors[scale] = meters_[scale].errors();
    return found;
  }

 private:
  int width() const { return static_cast<int>(columns_.length); }

  void read(int row) {
    pictures_.read(left_, top_ + row, width(), pixels_[0].data(), pixels_[1].data());
    for (auto& pixels : pixels_) std::fill_n(pixels.begin() + width(), kPad, kOpaqueBits);
  }

  // Then every error in the tile is zero.
  bool is_exact() {
    for (int row = 0; row < rows_.length; ++row) {
      read(row);
      if (!std::equal(pixels_[0].begin(), pixels_[0].begin() + width(), pixels_[1].begin()))
        return false;
    }
    return true;
  }

  // Follows each block through the row just read. Returns the pixels of plain blocks that end here.
  int count_plain(int row) {
    const int height = row % kPlainBlock + 1;
    if (height == 1) {
      plain_.clear();
      for (auto x = static_cast<int>(columns_.first); x < columns_.end; x += kPlainBlock) {
        plain_.push_back(
            {x, std::min(kPlainBlock, static_cast<int>(columns_.end) - x), pixels_[0][x]});
      }
    }
    erase_where(plain_, [this](const PlainBlock& block) {
      Rgba differences = 0;
      for (int x = block.x; x < block.x + block.width; ++x) {
        differences |= (pixels_[0][x] ^ block.color) | (pixels_[1][x] ^ block.color);
      }
      return differences != 0;
    });
    int pixels = 0;
    if (height == kPlainBlock || row + 1 == rows_.end) {
      for (const PlainBlock& block : plain_) pixels += block.width * height;
    }
    return pixels;
  }

  struct PlainBlock {
    int x, width;
    Rgba color;
  };

  const Pictures& pictures_;
  const float background_;
  const int scales_;
  Extent columns_{}, rows_{};
  std::int64_t left_ = 0, top_ = 0;
  std::array<std::array<Rgba, kTileWidth + 2 * kTileMargin + kPad>, 2> pixels_{};
  std::vector<PlainBlock> plain_;  // those that are plain so far
  std::array<ScaleMeter, kTiledScales> meters_;
};

// `pass` of `passes` places it in the job's stage.
Findings measure_over(const Pictures& pictures, float background, int pass, int passes, Job& job) {
  const std::int64_t width = pictures.width(), height = pictures.height();
  const int scales = count_scales(width, height), workers = job.workers_for(width * height);
  const std::int64_t tiles_across = (width + kTileWidth - 1) / kTileWidth;
  // Enough for two whole tiles a worker.
  const std::int64_t band_height =
      kTileHeight *
      (workers == 1 ? 1 : (std::int64_t{2} * workers * kTileWidth + width - 1) / width);
  Band band(width, std::min(band_height, height));
  std::vector<TileMeter> tile_meters(workers, TileMeter(pictures, background));
  std::array<ScaleMeter, kMostScales> meters;
  for (int scale = kTiledScales; scale < scales; ++scale) {
    meters[scale].start(Extent{width, 0, width}.at(scale), Extent{height, 0, height}.at(scale),
                        channels_that_count(scale, scales));
  }

  Findings total;
  for (std::int64_t top = 0; top < height; top += band_height) {
    const std::int64_t rows = std::min(band_height, height - top);
    const auto checkpoint = [&] { job.checkpoint(pass * height + top, passes * height); };
    std::vector<Findings> tiles(tiles_across * ((rows + kTileHeight - 1) / kTileHeight));
    std::atomic<int> next{0};
    job.run(std::min(workers, count_of(tiles)), [&](int worker) {
      for (int tile = next++; tile < count_of(tiles); tile = next++) {
        checkpoint();
        tiles[tile] = tile_meters[worker].measure(
            tile % tiles_across * kTileWidth, top + tile / tiles_across * kTileHeight, band, top);
      }
    });
    for (const Findings& tile : tiles) total.add(tile);

    for (std::int64_t y = 0; y < rows && scales > kTiledScales; y += 1 << kTiledScales) {
      if (y % (kMetricBlock << kTiledScales) == 0) checkpoint();
      band.copy_row(y, meters[kTiledScales].next_row());
      for (int scale = kTiledScales; meters[scale].take_row() && scale + 1 < scales; ++scale) {
        meters[scale].halve(meters[scale + 1].next_row());
      }
    }
  }
  for (int scale = kTiledScales; scale < scales; ++scale)
    total.errors[scale] = meters[scale].errors();
  return total;
}

Ssimulacra2 scores_of(const Findings& found, std::int64_t width, std::int64_t height) {
  const double whole = score_of(found.errors, width, height, kDissimilarity, 1);
  const std::int64_t pixels = width * height, subject = pixels - found.plain_pixels;
  if (subject == 0 || subject == pixels) return {whole, whole};
  const double share = static_cast<double>(subject) / static_cast<double>(pixels);
  return {whole, score_of(found.errors, width, height, kSubjectDissimilarity, share)};
}

// As in the reference program, an original with alpha is judged over the worse of two greys.
Ssimulacra2 measure(const Pictures& pictures, Job& job) {
  constexpr float kDark = 0.1F, kMiddle = 0.5F, kLight = 0.9F;
  const std::int64_t width = pictures.width(), height = pictures.height();
  if (!pictures.has_alpha_channel()) {
    return scores_of(measure_over(pictures, kMiddle, 0, 1, job), width, height);
  }
  const Findings over_dark = measure_over(pictures, kDark, 0, 2, job);
  const Ssimulacra2 dark = scores_of(over_dark, width, height);
  if (over_dark.opaque) return dark;
  const Ssimulacra2 light = scores_of(measure_over(pictures, kLight, 1, 2, job), width, height);
  return {std::min(dark.whole, light.whole), std::min(dark.subject, light.subject)};
}

}  // namespace

Ssimulacra2 measure_ssimulacra2(const Image& original, const Image& shown, Job& job,
                                std::int64_t least_side) {
  return measure(Pictures(original, shown, least_side), job);
}

double ssimulacra2(const ImageView& original, const ImageView& shown, const Options& options) {
  Job job(options);
  job.begin_stage(0.1);
  const Image first(original, job), second(shown, job);
  require_same_size(first, second);
  job.begin_stage(1);
  const double score = measure_ssimulacra2(first, second, job).whole;
  job.finish();
  return score;
}

}  // namespace fewhue
