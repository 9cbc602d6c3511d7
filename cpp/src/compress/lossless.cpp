#include "compress/lossless.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/random.hpp"
#include "base/util.hpp"
#include "compress/indexing.hpp"
#include "formats/gif_format.hpp"

namespace fewhue {
namespace {

// A file is made only if its estimate is within this factor of the size to beat. Estimates are
// close for dense files, as of photos, where a wider margin would cost two more compressions.
constexpr double kDenseMargin = 1.25, kSparseMargin = 2;
constexpr std::int64_t kDensePixelsPerByte = 4;

// A predictable pixel is within this many levels of the plane through its neighbours to the left
// and above, summed over the channels. In a photo one in ten is.
constexpr int kPredictedLevels = 1, kPredictionProbes = 512;
constexpr double kPredictedShare = 0.4;
// An unpredictable picture needs at least so many bytes a pixel without a palette.
constexpr double kLeastUnpredictableBytes = 0.75;

// Whether most pixels follow from their neighbours, as in a gradient or a drawing.
bool is_predictable(const Image& image) {
  Random random(0);
  int predicted = 0;
  for (int i = 0; i < kPredictionProbes; ++i) {
    const auto x = static_cast<std::int64_t>(random.uniform() * static_cast<double>(image.width()));
    const auto y =
        static_cast<std::int64_t>(random.uniform() * static_cast<double>(image.height()));
    const Rgba own = image.clamped_pixel(x, y), left = image.clamped_pixel(x - 1, y),
               up = image.clamped_pixel(x, y - 1), corner = image.clamped_pixel(x - 1, y - 1);
    int miss = 0;
    for (int c = 0; c < 4; ++c)
      miss += std::abs(channel(own, c) - channel(left, c) - channel(up, c) + channel(corner, c));
    predicted += miss <= kPredictedLevels ? 1 : 0;
  }
  return predicted >= kPredictedShare * kPredictionProbes;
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
  // Many readers hand over the samples of fewer bits as they are, or as booleans.
  if (image.is_grey() && !options.lossless)
    layout_.depth = std::max(layout_.depth, std::min(depth_of(options.input), 8));
}

bool Lossless::take_input_indices() {
  const InputFile& input = options_.input;
  if (input.indices == nullptr) return false;
  std::array<bool, kMaxColors> is_used{};
  std::for_each(input.indices, input.indices + image_.size(),
                [&](std::uint8_t index) { is_used[index] = true; });
  const int size = std::min(count_of(input.palette), options_.colors.value_or(kMaxColors));
  if (std::any_of(is_used.begin() + size, is_used.end(), [](bool used) { return used; }))
    return false;
  palette_.assign(input.palette.begin(), input.palette.begin() + size);
  const Colors entries = pack(palette_);
  for (int i = 0; i < size; ++i) {
    if (is_used[i] && !contains(visible_, entries[i])) visible_.push_back(entries[i]);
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
  if (count_of(own->palette) + more > options_.colors.value_or(kMaxColors)) return false;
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

bool Lossless::may_be_within(std::int64_t estimate, std::int64_t most) const {
  const bool is_dense = estimate > image_.size() / kDensePixelsPerByte;
  return static_cast<double>(estimate) <=
         (is_dense ? kDenseMargin : kSparseMargin) * static_cast<double>(most);
}

Bytes Lossless::indexed_file() {
  const std::int64_t width = image_.width(), height = image_.height();
  if (options_.format == Format::gif)
    return with_tags(encode_gif(palette_, indices(), width, height), options_.tags);
  return indexed_png(palette_, indices(), width, height, chunks_, options_.effort, job_);
}

std::optional<Compressed> Lossless::within(std::int64_t most) {
  if (most <= too_few_bytes_) return std::nullopt;
  too_few_bytes_ = most;  // Nothing asks again after a success.
  std::optional<Compressed> best;
  const auto offer = [&](Bytes file, int colors) {
    if (static_cast<std::int64_t>(file.size()) > most) return;
    most = static_cast<std::int64_t>(file.size()) - 1;
    best = Compressed{std::move(file), colors, !is_rounded_};
  };

  const bool keeps_indices = has_indices() && indices_.empty();
  const bool stays_grey = image_.is_grey() && profile_ != Profile::color && is_direct_allowed();
  if (has_indices() && !stays_grey) {
    // No index takes more than 12 bits.
    const bool is_sure = most > 2 * image_.size();
    if (is_sure || may_be_within(estimated_index_bytes(count_of(palette_), indices(),
                                                       image_.width(), image_.height(), job_),
                                 most))
      offer(indexed_file(), count_of(palette_));
  }
  if (keeps_indices || !is_direct_allowed()) return best;
  const bool is_tight =
      static_cast<double>(most) < kLeastUnpredictableBytes * static_cast<double>(image_.size());
  if (is_tight && !is_grey() && !is_predictable(image_)) return best;
  DirectPng direct(image_, profile_ == Profile::color ? in_color(layout_) : layout_, chunks_,
                   options_.effort, job_);
  if (may_be_within(direct.estimated_size(), most)) offer(direct.encode(job_), 0);
  return best;
}

}  // namespace fewhue
