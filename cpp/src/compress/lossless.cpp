#include "compress/lossless.hpp"

#include <algorithm>
#include <utility>

#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/indexing.hpp"
#include "formats/gif_format.hpp"
#include "map/remap.hpp"

namespace fewhue {
namespace {

// Some files get the best effort too, but not by default: it would save 0.3% of real files, and
// add a quarter to their time.
// It saves 2 or 3% in six times the time, which is little for rows of so many bytes.
// Four times as many would save 0.5% of real files, and make all of them take a third longer.
constexpr std::int64_t kLargestSmallRows = 1 << 17;
// Rows that shrink so many times get it too, as gradients gain a sixth. Twice the ratio would
// leave out plain screenshots, which gain 3%.
constexpr std::int64_t kPlainRatio = 25;
// The time that it takes grows with the rows, and what it saves with the file, up to this size.
constexpr std::int64_t kLargestPlainFile = 1 << 16;
// It has saved up to a fifth, so a file is given up only if it is over the limit without this part.
constexpr std::int64_t kMostSavedPart = 4;

bool deserves_best_effort(const PlannedPng& png, std::int64_t size) {
  return png.unpacked_size() <= kLargestSmallRows ||
         size < std::min(png.unpacked_size() / kPlainRatio, kLargestPlainFile);
}

// That of a PNG's header; else the usual one.
int depth_of(const InputFile& file) {
  constexpr std::size_t kDepthField = 24;
  return file.size > kDepthField && file.bytes[0] == 0x89 ? file.bytes[kDepthField] : 8;
}

}  // namespace

Lossless::Lossless(const Image& image, const CompressOptions& options,
                   const std::vector<PngChunk>& chunks, Job& job)
    : options_(options),
      chunks_(chunks),
      job_(job),
      image_(image.with_hidden_colors()),
      profile_(options.format == Format::gif
                   ? Profile::none
                   : profile_of(options.tags, options.chunks, image.is_grey())),
      layout_(least_layout(image_, /*deep=*/true, job)) {
  // Hidden colours stay where they fit a palette or are grey too. Others are mostly litter.
  bool fits = take_input_indices() || find_indices(image_);
  if (!fits && !is_grey() && !options.lossless && image.has_alpha_channel()) {
    image_ = image;
    fits = find_indices(image_);
    if (layout_.depth < 16) layout_ = least_layout(image_, /*deep=*/false, job);
  }
  if (profile_ == Profile::grey && !is_grey()) reject("a grey profile does not fit a colour image");

  // Colour of 16 bits is rounded like any other deep input.
  is_rounded_ = layout_.depth == 16 && !options.lossless && !(is_grey() && is_direct_allowed());
  if (is_rounded_) layout_ = least_layout(image_, /*deep=*/false, job);
  if (layout_.depth == 16 || !may_have_palette()) palette_.clear();
  // Pillow shows plain 16-bit grey as white, so a file does not become that unless it is asked to.
  if (layout_.depth == 16 && !options.lossless && image.has_alpha_channel())
    layout_.type = PngColorType::grey_alpha;
  keeps_channels_ =
      layout_.depth == 16 && !options.lossless && layout_.channels() == 1 && !image.is_grey();
  // Many readers hand over the samples of fewer bits as they are, or as booleans.
  if (image.is_grey() && !options.lossless)
    layout_.depth = std::max(layout_.depth, std::min(depth_of(options.input), 8));
}

bool Lossless::take_input_indices() {
  const InputFile& input = options_.input;
  if (input.indices == nullptr) return false;
  const auto counts = count_indices(input.indices, image_.size(), kMaxColors);
  const int size = std::min(count_of(input.palette), options_.colors);
  if (std::any_of(counts.begin() + size, counts.end(),
                  [](std::int64_t count) { return count > 0; }))
    return false;
  palette_.assign(input.palette.begin(), input.palette.begin() + size);
  const Colors entries = pack(palette_);
  for (int i = 0; i < size; ++i) {
    if (counts[i] > 0 && !contains(visible_, entries[i])) visible_.push_back(entries[i]);
  }
  return true;
}

bool Lossless::find_indices(const Image& image) {
  std::optional<Indexed> own = indexed_exactly(image, job_);
  if (!own) return false;
  visible_.clear();
  for (const Rgba color : own->palette) {
    if (!contains(visible_, without_hidden_color(color)))
      visible_.push_back(without_hidden_color(color));
  }
  Colors kept;
  for (const Rgba color : pack(options_.keep)) {
    if (!contains(kept, color)) kept.push_back(color);
  }
  const auto more = std::count_if(kept.begin(), kept.end(),
                                  [&](Rgba color) { return !contains(own->palette, color); });
  if (count_of(own->palette) + more > options_.colors) return false;
  put_in_order(*own, kept);
  palette_ = unpack(own->palette);
  indices_ = std::move(own->indices);
  return true;
}

PngLayout Lossless::direct_layout() const {
  PngLayout layout = profile_ == Profile::color ? in_color(layout_) : layout_;
  layout.depth = 8;
  return layout;
}

const std::uint8_t* Lossless::indices() const {
  return indices_.empty() ? options_.input.indices : indices_.data();
}

std::vector<PlainRows> Lossless::ways_to_store() const {
  std::vector<PlainRows> ways;
  const bool stays_grey = image_.is_grey() && profile_ != Profile::color && is_direct_allowed();
  if (has_indices() && !stays_grey)
    ways.emplace_back(indices(),
                      indexed_layout(count_of(palette_), image_.width(), image_.height()));
  const bool keeps_indices = has_indices() && indices_.empty();
  if (keeps_indices || !is_direct_allowed()) return ways;
  const PngLayout layout =
      profile_ == Profile::color || keeps_channels_ ? in_color(layout_) : layout_;
  // Many readers of grey pass over a key.
  if (options_.lossless || !stays_grey) {
    if (const std::optional<PngLayout> keyed = with_color_key(image_, layout, job_))
      ways.emplace_back(image_, *keyed);
  }
  ways.emplace_back(image_, layout);
  return ways;
}

bool Lossless::is_hopeless(std::int64_t most) const {
  if (options_.format == Format::gif) return false;
  return !any_of(ways_to_store(),
                 [&](const PlainRows& rows) { return hoped_bytes(rows, job_) <= most; });
}

std::optional<Compressed> Lossless::smallest_png(std::int64_t most) {
  std::optional<PlannedPng> winner;
  int colors = 0;
  for (const PlainRows& rows : ways_to_store()) {
    const Palette palette = rows.layout.type == PngColorType::indexed ? palette_ : Palette();
    const std::int64_t bar = winner ? winner->estimated_size() : kAnySize;
    std::optional<PlannedPng> png =
        PlannedPng::within(std::min(most, bar), rows, palette, chunks_, job_);
    if (png && png->estimated_size() < bar) winner = std::move(png), colors = count_of(palette);
  }
  if (!winner) return std::nullopt;
  Bytes file = winner->encode(options_.effort, job_);
  const bool has_goal = options_.lossless || options_.quality || options_.max_bytes;
  const bool is_hopeful = size_of(file) - size_of(file) / kMostSavedPart <= most;
  if (has_goal && options_.effort != Effort::best && is_hopeful &&
      deserves_best_effort(*winner, size_of(file))) {
    Bytes other = winner->encode(Effort::best, job_);
    if (other.size() < file.size()) file = std::move(other);
  }
  return Compressed{std::move(file), colors, !is_rounded_};
}

std::optional<Compressed> Lossless::gif() const {
  if (!has_indices()) return std::nullopt;
  Bytes file = encode_gif(palette_, indices(), image_.width(), image_.height());
  return Compressed{with_tags(std::move(file), options_.tags), count_of(palette_), !is_rounded_};
}

std::optional<Compressed> Lossless::within(std::int64_t most) {
  if (most <= too_few_bytes_) return std::nullopt;
  too_few_bytes_ = most;  // Nothing asks again after a success.
  std::optional<Compressed> file = options_.format == Format::gif ? gif() : smallest_png(most);
  if (file && size_of(file->bytes) > most) file.reset();
  return file;
}

}  // namespace fewhue
