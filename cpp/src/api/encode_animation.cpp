// AnimationEncoder: the passes over the frames, from designing a palette to handing out the file.
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "animation/apng_stream.hpp"
#include "animation/gif_stream.hpp"
#include "animation/passes.hpp"
#include "base/util.hpp"
#include "compress/goals.hpp"
#include "compress/own_work.hpp"
#include "compress/palette_sizes.hpp"
#include "formats/tags.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// A larger GIF is not held while it is on trial, and takes one more pass if it wins.
constexpr std::int64_t kMostHeldBytes = 16 << 20;
// An APNG's one palette leaves an entry in so many spare. Fewer often run out, and more raise the
// error of every frame.
constexpr int kEntriesPerSpare = 16;
// The size falls more slowly than the pixels or the frames do. These powers of the share that the
// budget allows, and the margin, are on the safe side for video.
constexpr double kWidthPower = 0.75, kRatePower = 1.6, kAdviceMargin = 0.9;

// With what other options imply.
AnimationFileOptions resolved(AnimationFileOptions options) {
  check_goals(options.quality, options.least_quality, options.max_bytes, options.format);
  check_lossless(options.lossless, options.quality, options.input);
  if (options.slack && (options.quality || options.max_bytes || options.lossless))
    reject("slack cannot go with quality or max_bytes, which choose it");
  const Options plain;
  options.needs_palette |= options.colors != plain.colors || !options.palette.empty() ||
                           options.bits != plain.bits || options.method != plain.method ||
                           !options.start.empty();
  options.lossless |= means_lossless(options.quality, options.least_quality, options.max_bytes) &&
                      options.format == Format::png && !options.needs_palette;
  options.merges_frames |= options.compresses;
  return options;
}

bool has_hidden_colors(const Image& image, Job& job) {
  bool found = false;
  RunOf<Rgba> run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.with_hidden_colors().read(start, count, run.data());
    for (int i = 0; i < count; ++i) found |= run[i] != without_hidden_color(run[i]);
  });
  return found;
}

class Animator {
 public:
  explicit Animator(const AnimationFileOptions& options)
      : options_(resolved(options)),
        request_(animation_request(options_)),
        mark_(mark_for(options_)) {
    const bool is_png = options_.format == Format::png;
    if (options_.quality || options_.max_bytes || options_.lossless || options_.compresses) {
      passes_.emplace(options_, is_png && !options_.needs_palette,
                      is_finished(mark_of_file(options_.input), mark_));
    }
    if (is_png) chunks_ = png_chunks(options.tags, options.chunks);
    if (!is_png) gif_text_ = gif_text_blocks(options.tags);
    request_.for_remap = true;
    colors_.add(kClear);
    if (passes_ && !passes_->next()) {
      wants_frames_ = false;
    } else if (is_png && options.palette.empty()) {
      AnimationOptions unpainted = options_;
      unpainted.palette = {Color{}};
      const ApngStream early(unpainted, request_.space, {});  // refuses bad options at once
      survey_.emplace(request_.sampling(), request_.seed);
    } else {
      begin_pass();
    }
  }

  bool takes_passes() const { return passes_ || survey_; }
  bool is_done() const { return done_; }
  bool wants_frames() const { return wants_frames_; }
  std::optional<Verdict> verdict() const { return done_ ? verdict_ : std::nullopt; }

  Bytes add(const ImageView& frame, double milliseconds) {
    if (done_) reject("the animation is finished, and takes no more frames");
    if (!wants_frames_) return {};
    if (!first_frames_) look_at(frame);
    Bytes out;
    if (gif_) out = deliver(gif_->add(frame, milliseconds));
    if (apng_) apng_->add(frame, milliseconds);
    ++frames_;
    width_ = frame.width;
    milliseconds_ += milliseconds;
    if (on_trial_) wants_frames_ = !passes_->has_lost(outcome());
    return out;
  }

  Bytes finish_pass() {
    if (done_) reject("the animation is finished already");
    if (wants_frames_) {
      if (frames_ == 0) reject("there are no frames");
      if (first_frames_.value_or(frames_) != frames_) reject("each pass must have the same frames");
      first_frames_ = frames_;
    }
    if (wants_frames_ && (gif_ || apng_)) {
      Bytes out = deliver(last_bytes());
      done_ = !on_trial_;
      if (done_) return out;
    }
    if (on_trial_ && passes_->record(outcome())) best_file_ = std::move(file_);
    if (passes_ && !passes_->next()) {
      conclude();
      done_ = !best_file_.empty();
      if (done_) return std::move(best_file_);
    }
    begin_pass();
    return {};
  }

 private:
  // What is learnt of the frames before they are painted.
  void look_at(const ImageView& frame) {
    if (!passes_ && !survey_) return;
    Job job(options_);
    const Image image(frame, job);
    if (survey_) survey_->add(image, job);
    if (options_.format == Format::gif) {
      changes_samples_ |= image.alpha_kinds(job).translucent;
      add_colors(image, colors_, job);
    }
    changes_samples_ |= frame.depth == Depth::uint16;
    if (!options_.lossless) return;
    if (changes_samples_) reject("lossless cannot keep 16-bit frames, or soft alpha in a GIF");
    if (options_.format == Format::png) has_hidden_colors_ |= has_hidden_colors(image, job);
  }

  Outcome outcome() const {
    const bool loses_hidden = has_hidden_colors_ && !tuning_.true_color;
    return {tuning_,
            size_ > 0 || !apng_ ? size_ : apng_->size(),
            scores_->mean(),
            scores_->first_mean(),
            scores_->are_all_good(),
            scores_->are_all_exact() && !loses_hidden,
            !colors_.overflowed() && options_.palette.empty()};
  }

  void begin_pass() {
    on_trial_ = passes_ && passes_->next();
    tuning_ = on_trial_ ? *passes_->next() : passes_ ? passes_->best()->tuning : Tuning{};
    if (!passes_ && options_.trade_exact_frames) tuning_.exact_colors = kMostArtFrameColors;
    Pass pass;
    pass.tuning = tuning_;
    pass.merges_frames = options_.merges_frames;
    if (tuning_.shares_table) pass.common_colors = colors_.colors();
    if (passes_) {
      pass.aim = passes_->aim(tuning_);
      pass.scores = &scores_.emplace(passes_->standard(tuning_));
    }
    file_ = {};
    frames_ = size_ = 0;
    milliseconds_ = 0;
    wants_frames_ = true;
    if (options_.format == Format::gif) return void(gif_.emplace(options_, pass));
    if (tuning_.true_color) {
      const bool is_opaque = !survey_->alpha.clear && !survey_->alpha.translucent;
      apng_.emplace(options_, request_.space, pass,
                    is_opaque ? PngColorType::rgb : PngColorType::rgba);
      return;
    }
    AnimationOptions shared = options_;
    if (survey_) shared.palette = shared_palette(pass);
    apng_.emplace(shared, request_.space, pass);
  }

  Palette shared_palette(Pass& pass) {
    Job job(options_);
    if (!palettes_) palettes_.emplace(*survey_, request_);
    pass.palette_error = palettes_->error_with(request_.colors, job);
    int colors = request_.colors;
    const int least = std::min(fewest_colors(*survey_, request_) + kFewestEntries, colors);
    if (pass.tuning.level)
      colors = palettes_->size_for(kFramePaletteShare * portable_exp2(*pass.tuning.level), job);
    // Room for the colours of blots, where those are mended.
    const bool is_searched = Trade(options_, request_.space, pass.tuning, true).searches;
    if (is_searched && !request_.grid.is_coarse() && request_.method.policy.polish) {
      pass.most_colors = request_.colors;
      if (survey_->distinct.overflowed())
        colors = std::min(colors, request_.colors - request_.colors / kEntriesPerSpare);
    }
    return public_palette(palettes_->of_size(std::max(colors, least), job), request_);
  }

  // A file that has lost nothing needs no mark, unless the input had one.
  Bytes last_bytes() {
    Bytes bytes = gif_ ? gif_->finish() : apng_->finish(chunks_);
    if (!options_.compresses) return bytes;
    const std::optional<Mark> mark =
        scores_->are_all_exact() ? mark_of_file(options_.input) : mark_;
    if (mark) add_mark(bytes, options_.format, *mark);
    return bytes;
  }

  // What the caller gets of the file's next bytes: nothing while they are on trial.
  Bytes deliver(Bytes bytes) {
    if (starts_with(bytes, "GIF8")) insert_gif_blocks(bytes, gif_text_);
    if (!on_trial_) return bytes;
    size_ += size_of(bytes);
    if (passes_->fits(size_) && (apng_ || size_ <= kMostHeldBytes)) {
      append(file_, bytes);
    } else {
      file_ = Bytes();
    }
    return {};
  }

  void conclude() {
    if (passes_->input_stays()) {
      best_file_.assign(options_.input.bytes, options_.input.bytes + options_.input.size);
      verdict_ = {100, /*lossless=*/true, /*input_stays=*/true};
      return;
    }
    const std::optional<Outcome>& best = passes_->best();
    done_ = !best || !passes_->fits(best->size);
    if (!best && (options_.input.size == 0 || options_.needs_palette))
      reject("lossless cannot keep these frames in a palette");
    if (done_) refuse_budget(best ? best->size : static_cast<std::int64_t>(options_.input.size));
    verdict_ = {best->score, best->lossless && !changes_samples_};
  }

  [[noreturn]] void refuse_budget(std::int64_t size) const {
    if (options_.lossless) {
      throw OverBudget("max_bytes is too small: the smallest lossless file has " +
                           std::to_string(size) + " bytes",
                       size);
    }
    const double log_share =
        portable_log2(static_cast<double>(*options_.max_bytes) / static_cast<double>(size));
    const auto scaled = [&](double value, double power) {
      return static_cast<std::int64_t>(value * kAdviceMargin * portable_exp2(power * log_share));
    };
    const std::int64_t width = scaled(static_cast<double>(width_), kWidthPower);
    const std::int64_t rate =
        milliseconds_ > 0 && frames_ > 1
            ? scaled(1000 * static_cast<double>(scores_->frames()) / milliseconds_, kRatePower)
            : 0;
    throw OverBudget(
        "max_bytes is too small: at the lowest quality the file has " + std::to_string(size) +
            " bytes. Try a width of " + std::to_string(std::max<std::int64_t>(width, 1)) +
            (rate > 0 ? ", " + std::to_string(rate) + " frames a second" : ", a lower frame rate") +
            ", or a shorter clip",
        size);
  }

  const AnimationFileOptions options_;
  Request request_;
  const Mark mark_;
  std::vector<PngChunk> chunks_;
  Bytes gif_text_;
  std::optional<Survey> survey_;          // of all frames, for an APNG's palette
  std::optional<PaletteSizes> palettes_;  // of that survey
  ColorSet colors_;                       // of a GIF's frames
  std::optional<Passes> passes_;
  std::optional<GifStream> gif_;
  std::optional<ApngStream> apng_;
  std::optional<std::int64_t> first_frames_;
  Bytes best_file_;  // empty if it was not held
  std::optional<Verdict> verdict_;
  bool changes_samples_ = false;    // whether the format cannot hold those of the frames
  bool has_hidden_colors_ = false;  // where they must be kept
  bool done_ = false;

  // Of this pass.
  bool on_trial_ = false, wants_frames_ = true;
  Tuning tuning_;
  std::optional<FrameScores> scores_;
  Bytes file_;
  std::int64_t frames_ = 0, size_ = 0, width_ = 0;
  double milliseconds_ = 0;
};

}  // namespace

struct AnimationEncoder::State {
  explicit State(const AnimationFileOptions& options) : animator(options) {}
  Animator animator;
};

AnimationEncoder::AnimationEncoder(const AnimationFileOptions& options)
    : state_(std::make_unique<State>(options)) {}
AnimationEncoder::AnimationEncoder(AnimationEncoder&&) noexcept = default;
AnimationEncoder& AnimationEncoder::operator=(AnimationEncoder&&) noexcept = default;
AnimationEncoder::~AnimationEncoder() = default;

bool AnimationEncoder::takes_passes() const { return state_->animator.takes_passes(); }
bool AnimationEncoder::is_done() const { return state_->animator.is_done(); }
bool AnimationEncoder::wants_frames() const { return state_->animator.wants_frames(); }
std::optional<Verdict> AnimationEncoder::verdict() const { return state_->animator.verdict(); }
std::vector<std::uint8_t> AnimationEncoder::add(const ImageView& frame, double milliseconds) {
  return state_->animator.add(frame, milliseconds);
}
std::vector<std::uint8_t> AnimationEncoder::finish_pass() { return state_->animator.finish_pass(); }

}  // namespace fewhue
