#include "animation/true_color_frames.hpp"

#include <algorithm>

#include "animation/screen.hpp"
#include "base/util.hpp"
#include "compress/blots.hpp"
#include "compress/difference_search.hpp"
#include "compress/goals.hpp"
#include "formats/png_filters.hpp"

namespace fewhue {

TrueColorFrames::TrueColorFrames(const AnimationOptions& options, PngColorType type,
                                 const Pass& pass)
    : options_(options), type_(type), pass_(pass) {}

// Returns the bounds of what has changed.
Rect TrueColorFrames::read(const Image& frame, Job& job) {
  Rect changed;
  if (frames_++ == 0) {
    changed = whole_ = {0, 0, frame.width(), frame.height()};
    source_.resize(static_cast<std::size_t>(frame.size()));
    shown_.resize(source_.size());
    is_unchanged_.resize(source_.size());
  }
  RunOf<Rgba> run;
  for (std::int64_t y = 0; y < whole_.bottom; ++y) {
    job.checkpoint(y, whole_.bottom);
    for (std::int64_t x = 0; x < whole_.right; x += kRun) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kRun, whole_.right - x));
      const std::int64_t at = y * whole_.right + x;
      frame.read(at, count, run.data());
      for (int i = 0; i < count; ++i) {
        // The caller has found no alpha, but another thread may have written since.
        run[i] |= type_ == PngColorType::rgb ? kOpaqueBits : 0;
        is_unchanged_[at + i] = run[i] == source_[at + i] ? 1 : 0;
      }
      changed.include_marked(x, y, count, [&](int i) { return is_unchanged_[at + i] == 0; });
      backgrounds_.replace(&source_[at], run.data(), count);
      std::copy_n(run.data(), count, &source_[at]);
    }
  }
  return changed;
}

Showing TrueColorFrames::showing(const Rect& changed) const {
  return {source_.data(),
          pass_.tuning.level ? shown_.data() : source_.data(),
          whole_,
          changed,
          type_ == PngColorType::rgb,
          backgrounds_.is_drawing(whole_.right * whole_.bottom)};
}

std::vector<Bytes> TrueColorFrames::exact_rows(const Rect& rect, Job& job) {
  const Rgba* first = &(pass_.tuning.level ? shown_ : source_)[rect.top * whole_.right + rect.left];
  const Image image = Image(first, rect.width(), rect.height(), whole_.right).with_hidden_colors();
  const PlainRows rows(image, layout_of(rect));
  const FilterPlan plan = *plan_filters(rows, kAnySize, job);
  return zlib_parts(filtered_rows(rows, plan.filters), Effort::normal, job);
}

// A pixel that has not changed in the source keeps what it shows.
std::vector<Bytes> TrueColorFrames::lossy_rows(const Rect& rect, Job& job) {
  const std::int64_t width = rect.width(), height = rect.height();
  const auto offset = [&](std::int64_t y) { return (rect.top + y) * whole_.right + rect.left; };
  Colors wanted, fixed = pack(options_.keep);
  append(fixed, backgrounds_.largest(whole_.right * whole_.bottom));
  Bytes exact;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t at = offset(y); at < offset(y) + width; ++at) {
      wanted.push_back(is_unchanged_[at] != 0 ? shown_[at] : source_[at]);
      exact.push_back(is_unchanged_[at]);
    }
  }
  const Image image(wanted.data(), width, height, width);
  TrueColor picture;
  paint_until_good([&](double levels, bool /*is_last*/) {
    const double level = std::max(*pass_.tuning.level - levels, kFinestLevel);
    picture = choose_differences(
        image, {layout_of(rect), fixed, level, level, Effort::normal, exact.data()}, job);
    mend(picture, image, blot_limits_at(pass_.aim.value_or(true_color_score_at(level))).soft, job);
    const Image painted = picture.image(job);
    for (std::int64_t y = 0; y < height; ++y)
      painted.read(y * width, static_cast<int>(width), &shown_[offset(y)]);
    return pass_.scores == nullptr || pass_.scores->is_good(showing(rect), job);
  });
  return compressed_rows(picture, Effort::normal, job);
}

ApngFrame TrueColorFrames::add(const ImageView& frame, Job& job) {
  const Image image(frame, job);
  check_frame_size(frame, frames_, whole_);
  const Rect changed = read(pass_.tuning.level ? image : image.with_hidden_colors(), job);
  ApngFrame out = {changed.empty() ? Rect{0, 0, 1, 1} : changed, {}, !changed.empty()};
  out.parts =
      pass_.tuning.level && out.changes ? lossy_rows(changed, job) : exact_rows(out.rect, job);
  if (pass_.scores != nullptr) pass_.scores->add(showing(changed), job);
  return out;
}

}  // namespace fewhue
