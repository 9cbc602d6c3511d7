// compress(): whether the pixels may change, and which file wins.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/lossless.hpp"
#include "compress/own_work.hpp"
#include "compress/palette_route.hpp"
#include "compress/true_color_route.hpp"
#include "formats/gif_format.hpp"
#include "formats/tags.hpp"

namespace fewhue {
namespace {

// Our own file is written again only if that saves one byte in so many, as it does if another tool
// has saved it. Otherwise a second run would change bytes, as a lossless file gets more effort.
constexpr std::int64_t kOwnWorkSlack = 4;

// With a quality of 100 as what it means.
CompressOptions checked(CompressOptions options) {
  check_goals(options.quality, options.least_quality, options.max_bytes, options.format);
  const bool is_gif = options.format == Format::gif;
  if (is_gif && !options.chunks.empty()) reject("chunks are for PNG only");
  if (is_gif && any_of(options.keep, [](Color c) { return c.a != 255; }))
    reject("keep must be opaque for a GIF");
  if (options.effort != Effort::normal && options.effort != Effort::best)
    reject("effort must be normal or best");
  if (options.input.palette.size() > kMaxColors)
    reject("the input's palette must have at most 256 entries");
  check_lossless(options.lossless, options.quality, options.input);
  options.needs_palette |= options.colors != kMaxColors;
  options.lossless |= means_lossless(options.quality, options.least_quality, options.max_bytes) &&
                      !is_gif && !options.needs_palette;
  return options;
}

// What of the caller's samples the image does not read, if anything.
const char* unread_part(const ImageView& view, const Image& image, Format format, Job& job) {
  if (view.depth == Depth::float32 || view.depth == Depth::float64)
    return "floats: give samples of 8 or 16 bits";
  if (view.depth == Depth::uint16 && !image.is_deep()) return "16 bits on a background";
  if (format == Format::gif && image.alpha_kinds(job).translucent) return "soft alpha in a GIF";
  return nullptr;
}

Options design_options(const CompressOptions& given) {
  Options options;
  options.colors = given.colors;
  options.keep = given.keep;
  options.seed = given.seed;
  options.threads = given.threads;
  options.progress = given.progress;
  return options;
}

class Compressor {
 public:
  Compressor(const Image& image, const CompressOptions& options, const Options& design, Job& job)
      : image_(image),
        options_(options),
        request_(design),
        job_(job),
        chunks_(options.format == Format::gif ? std::vector<PngChunk>()
                                              : png_chunks(options.tags, options.chunks)),
        budget_(options.max_bytes.value_or(kAnySize)),
        lossless_(image, options, chunks_, job) {}

  Compressed run() {
    if (options_.lossless) return without_loss();
    if (!lossless_.may_have_palette() && options_.needs_palette)
      reject("a grey profile does not fit a palette");
    if (lossless_.exists() && should_keep_pixels()) {
      if (std::optional<Compressed> exact = exact_within(budget_)) return std::move(*exact);
    }

    Lossy lossy = with_loss();
    const std::int64_t size = size_of(lossy.file);
    // A file that fails its check loses to the pixels themselves, at any size. So does one that has
    // lost nothing, since they keep their indices too.
    const std::int64_t worth = !lossless_.exists()                   ? size
                               : !lossy.passes || lossy.score == 100 ? budget_
                               : asks_for_loss()                     ? size
                                                                     : worth_keeping_within(size);
    const bool may_guess = lossy.passes && size <= budget_;
    if (std::optional<Compressed> exact = exact_within(std::min(worth, budget_), may_guess))
      return std::move(*exact);
    if (size > budget_) refuse_budget(size);
    return {std::move(lossy.file), lossy.colors, false, lossy.score};
  }

 private:
  bool asks_for_loss() const {
    return options_.quality || options_.max_bytes || options_.needs_palette;
  }

  bool should_keep_pixels() {
    std::optional<Mark> mark = mark_of_file(options_.input);
    if (!mark) mark = mark_of_still(image_, lossless_.colors(), job_);
    is_own_work_ = is_finished(mark, mark_for(options_));
    const bool fits = !lossless_.colors().empty() || lossless_.is_grey();
    // For a budget alone, no picture is better.
    return is_own_work_ || (fits && !asks_for_loss()) || (options_.max_bytes && !options_.quality);
  }

  // The smaller of the input and a new lossless file, if it has at most so many bytes.
  std::optional<Compressed> exact_within(std::int64_t most, bool may_guess = false) {
    const InputFile& input = options_.input;
    const auto size = static_cast<std::int64_t>(input.size);
    const bool input_will_do = size > 0 && size <= most;
    job_.begin_step();
    if (input_will_do) most = size - 1 - (is_own_work_ ? size / kOwnWorkSlack : 0);
    const bool is_given_up = may_guess && !input_will_do && lossless_.is_hopeless(most);
    std::optional<Compressed> own = is_given_up ? std::nullopt : lossless_.within(most);
    if (own || !input_will_do) return own;
    return Compressed{{input.bytes, input.bytes + size}, 0, true, 100, /*input_stays=*/true};
  }

  Compressed without_loss() {
    if (!lossless_.exists()) {
      reject("lossless cannot keep this picture in a palette of " +
             std::to_string(request_.colors) + " colours");
    }
    Compressed exact = *exact_within(kAnySize);
    if (size_of(exact.bytes) > budget_) refuse_budget(size_of(exact.bytes));
    return exact;
  }

  Lossy with_loss() {
    job_.begin_step();
    Survey survey(request_.sampling(), request_.seed);
    survey.add(image_, job_);
    const Kind kind = kind_of(image_, survey);
    PaletteRoute palette(image_, survey, kind, request_, options_, chunks_, job_);
    TrueColorRoute true_color(image_, lossless_.direct_layout(), survey, options_, chunks_, job_);
    if (!options_.quality && !options_.max_bytes) {
      Lossy lossy = palette.by_default();
      if (lossy.passes || needs_palette()) return lossy;
      return true_color.in_place_of(lossy);
    }
    if (options_.quality) {
      Lossy lossy = for_quality(palette, true_color, judge_for(kind));
      if (size_of(lossy.file) <= budget_) return lossy;
    }
    return for_budget(palette, true_color);
  }

  bool needs_palette() const { return options_.format == Format::gif || options_.needs_palette; }

  // Grey takes one byte a pixel either way, and its differences are the more alike.
  bool may_be_beaten(const Lossy& with_palette) const {
    return !needs_palette() &&
           (!with_palette.passes || with_palette.is_strained || lossless_.is_grey());
  }

  Lossy for_quality(PaletteRoute& palette, TrueColorRoute& true_color, Judge judge) {
    const double quality = *options_.quality;
    const bool is_hopeless = !lossless_.may_have_palette() ||
                             palette.is_out_of_reach(options_.least_quality.value_or(quality));
    if (is_hopeless && !needs_palette()) return true_color.for_score(quality, judge);
    Lossy first = palette.for_quality(quality);
    if (!may_be_beaten(first) || (first.passes && options_.least_quality)) return first;
    Lossy second = true_color.for_score(quality, judge);
    const bool wins =
        first.passes == second.passes ? size_of(second.file) < size_of(first.file) : second.passes;
    return wins ? std::move(second) : std::move(first);
  }

  Lossy for_budget(PaletteRoute& palette, TrueColorRoute& true_color) {
    if (!lossless_.may_have_palette()) return true_color.for_budget(budget_);
    Lossy first = palette.for_budget(budget_);
    if (!first.passes || !may_be_beaten(first)) return first;
    Lossy second = true_color.for_budget(budget_);
    return second.passes && second.score > first.score ? std::move(second) : std::move(first);
  }

  [[noreturn]] void refuse_budget(std::int64_t smallest) const {
    throw OverBudget("max_bytes is " + std::to_string(budget_) + ", but the smallest " +
                         (options_.lossless ? "lossless " : "") + "file of this picture has " +
                         std::to_string(smallest) + " bytes: allow more, or scale the picture down",
                     smallest);
  }

  const Image& image_;
  const CompressOptions& options_;
  const Request request_;
  Job& job_;
  const std::vector<PngChunk> chunks_;
  const std::int64_t budget_;
  Lossless lossless_;
  bool is_own_work_ = false;
};

}  // namespace

OverBudget::OverBudget(const std::string& message, std::int64_t smallest)
    : std::invalid_argument(message), smallest_bytes(smallest) {}
OverBudget::~OverBudget() = default;

Compressed compress(const ImageView& view, const CompressOptions& given) {
  const CompressOptions options = checked(given);
  const Options design = design_options(options);
  Job job(design);
  job.begin_stage(0.05);
  Image image(view, job);
  (options.format == Format::gif ? check_gif_size : check_png_size)(image.width(), image.height());
  const char* const unread = unread_part(view, image, options.format, job);
  if (unread != nullptr && options.lossless) reject(std::string("lossless cannot keep ") + unread);
  if (options.format == Format::gif) image.cut_alpha(kAlphaCut);
  Compressed result = Compressor(image, options, design, job).run();
  result.lossless &= unread == nullptr || result.input_stays;
  job.finish();
  return result;
}

}  // namespace fewhue
