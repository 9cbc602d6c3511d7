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
#include "compress/look.hpp"
#include "formats/tags.hpp"
#include "image/ssimulacra2.hpp"
#include "palette/design.hpp"

namespace fewhue {
namespace {

// A larger GIF is not held while it is on trial, and takes one more pass if it wins.
constexpr std::int64_t kMostHeldBytes = 16 << 20;
// With no more colours, frames are pixel art or a diagram, whose every colour counts.
constexpr int kMostArtFrameColors = 64;
// The size falls more slowly than the pixels or the frames do. These powers of the share that the
// budget allows, and the margin, are on the safe side for video.
constexpr double kWidthPower = 0.75, kRatePower = 1.6, kAdviceMargin = 0.9;

class Animator {
 public:
  explicit Animator(const AnimationFileOptions& options)
      : options_(options), request_(animation_request(options_)) {
    check_goals(options.quality, std::nullopt, options.max_bytes, options.format);
    if (options.quality || options.max_bytes) {
      if (options.slack) reject("slack cannot go with quality or max_bytes, which choose it");
      passes_.emplace(options.quality, options.max_bytes);
    }
    if (options.format == Format::png) chunks_ = png_chunks(options.tags, options.chunks);
    if (options.format == Format::gif) gif_text_ = gif_text_blocks(options.tags);
    request_.for_remap = true;
    if (options.format == Format::png && options.palette.empty()) {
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

  Bytes add(const ImageView& frame, double milliseconds) {
    if (done_) reject("the animation is finished, and takes no more frames");
    Bytes out;
    if (gif_) {
      out = deliver(gif_->add(frame, milliseconds));
    } else if (apng_) {
      apng_->add(frame, milliseconds);
    } else {
      Job job(options_);
      survey_->add(Image(frame, job), job);
    }
    ++frames_;
    width_ = frame.width;
    milliseconds_ += milliseconds;
    return out;
  }

  Bytes finish_pass() {
    if (done_) reject("the animation is finished already");
    if (frames_ == 0) reject("there are no frames");
    if (first_frames_.value_or(frames_) != frames_) reject("each pass must have the same frames");
    first_frames_ = frames_;
    if (gif_ || apng_) {
      Bytes out = deliver(gif_ ? gif_->finish() : apng_->finish(chunks_));
      done_ = !on_trial_;
      if (done_) return out;
      outcome_.score /= static_cast<double>(shown_frames_);
      if (passes_->record(outcome_)) best_file_ = std::move(file_);
      if (!passes_->next() && !passes_->fits(passes_->best().size)) refuse_budget();
      done_ = !passes_->next() && !best_file_.empty();
      if (done_) return std::move(best_file_);
    }
    begin_pass();
    return {};
  }

 private:
  void begin_pass() {
    on_trial_ = passes_ && passes_->next();
    Pass pass;
    pass.tuning = on_trial_ ? *passes_->next() : passes_ ? passes_->best().tuning : Tuning{};
    if (!passes_ && options_.trade_exact_frames) pass.tuning.exact_colors = kMostArtFrameColors;
    if (on_trial_) pass.on_frame = [this](const Screen& screen, Job& job) { judge(screen, job); };
    outcome_ = {pass.tuning};
    file_ = {};
    frames_ = shown_frames_ = 0;
    milliseconds_ = 0;
    if (options_.format == Format::gif) return void(gif_.emplace(options_, pass));
    AnimationOptions shared = options_;
    if (survey_) shared.palette = shared_palette(pass);
    apng_.emplace(shared, request_.space, pass);
  }

  Palette shared_palette(Pass& pass) {
    Job job(options_);
    if (finest_palette_.empty()) {
      finest_palette_ = design(*survey_, request_, request_.colors, job).palette;
      finest_error_ = look_error(error_sample(*survey_), finest_palette_);
    }
    Colors palette = finest_palette_;
    pass.palette_error = finest_error_;
    if (pass.tuning.level && pass.tuning.exact_colors == 0) {
      const int least =
          std::min(fewest_colors(*survey_, request_) + kFewestEntries, request_.colors);
      const int wanted = suitable_entries(count_of(palette), *pass.palette_error,
                                          portable_exp2(*pass.tuning.level));
      palette = design(*survey_, request_, std::clamp(wanted, least, request_.colors), job).palette;
    }
    return public_palette(palette, request_);
  }

  void judge(const Screen& screen, Job& job) {
    const Rect whole = screen.whole();
    const Rgba* source = screen.source_at(whole);
    const bool same =
        std::equal(source, source + whole.width() * whole.height(), screen.shown_at(whole));
    outcome_.lossless &= same;
    outcome_.some_exact |= screen.is_exact();
    if (passes_->needs_score() && (screen.has_changed() || shown_frames_ == 0)) {
      ImageView original = screen.source_view(whole), shown = screen.shown_view();
      if (screen.is_opaque_frame()) original.channels = shown.channels = Channels::rgb;
      score_ = same ? 100 : measure_ssimulacra2(Image(original, job), Image(shown, job), job).whole;
    }
    outcome_.score += score_;
    ++shown_frames_;
  }

  // What the caller gets of the file's next bytes: nothing while they are on trial.
  Bytes deliver(Bytes bytes) {
    if (starts_with(bytes, "GIF8")) insert_gif_blocks(bytes, gif_text_);
    if (!on_trial_) return bytes;
    outcome_.size += static_cast<std::int64_t>(bytes.size());
    if (passes_->fits(outcome_.size) && (apng_ || outcome_.size <= kMostHeldBytes)) {
      append(file_, bytes);
    } else {
      file_ = Bytes();
    }
    return {};
  }

  [[noreturn]] void refuse_budget() {
    done_ = true;
    const std::int64_t size = passes_->best().size;
    const double log_share =
        portable_log2(static_cast<double>(*options_.max_bytes) / static_cast<double>(size));
    const auto scaled = [&](double value, double power) {
      return static_cast<std::int64_t>(value * kAdviceMargin * portable_exp2(power * log_share));
    };
    const std::int64_t width = scaled(static_cast<double>(width_), kWidthPower);
    const std::int64_t rate =
        milliseconds_ > 0 && frames_ > 1
            ? scaled(1000 * static_cast<double>(shown_frames_) / milliseconds_, kRatePower)
            : 0;
    reject("max_bytes is too small: at the lowest quality the file has " + std::to_string(size) +
           " bytes. Try a width of " + std::to_string(std::max<std::int64_t>(width, 1)) +
           (rate > 0 ? ", " + std::to_string(rate) + " frames a second" : ", a lower frame rate") +
           ", or a shorter clip");
  }

  const AnimationFileOptions options_;
  Request request_;
  std::vector<PngChunk> chunks_;
  Bytes gif_text_;
  std::optional<Survey> survey_;  // of all frames, for an APNG's palette
  Colors finest_palette_;         // of that survey, and so the same in every pass
  double finest_error_ = 0;
  std::optional<Passes> passes_;
  std::optional<GifStream> gif_;
  std::optional<ApngStream> apng_;
  std::optional<std::int64_t> first_frames_;
  Bytes best_file_;  // empty if it was not held
  bool done_ = false;

  // Of this pass.
  bool on_trial_ = false;
  Outcome outcome_;
  Bytes file_;
  std::int64_t frames_ = 0, shown_frames_ = 0, width_ = 0;
  double milliseconds_ = 0, score_ = 0;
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
std::vector<std::uint8_t> AnimationEncoder::add(const ImageView& frame, double milliseconds) {
  return state_->animator.add(frame, milliseconds);
}
std::vector<std::uint8_t> AnimationEncoder::finish_pass() { return state_->animator.finish_pass(); }

}  // namespace fewhue
