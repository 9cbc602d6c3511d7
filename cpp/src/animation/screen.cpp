#include "animation/screen.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "base/color_set.hpp"
#include "base/util.hpp"
#include "compress/search_plan.hpp"
#include "map/dither/tiles.hpp"
#include "map/exact_table.hpp"
#include "map/remap.hpp"

namespace fewhue {
namespace {

// In the perceptual space a pixel gets (roughness + 4) / 64 of the slack, and at most all of it.
constexpr int kSmoothShare = 4, kFullShare = 64;
// A pixel whose repainting gains just its slack is worth so many bits.
constexpr int kSlackCost = 4 * kBit;
constexpr int kUnitsPerSquaredLevel = 16;
// Slacks under zero. The first tells apart colours that share a point of the working space; with
// the second, a pixel takes its new entry even where a dither has made that the worse one.
constexpr int kNoSlack = -1, kAlwaysRepaint = -(1 << 30);

// Alpha's ends are never traded for size.
bool breaks_alpha(Rgba wanted, Rgba shown) {
  const bool fades = is_opaque(wanted) > is_opaque(shown);
  return ((wanted == kClear) != (shown == kClear)) | fades;
}

}  // namespace

void paint_row(const Colors& palette, const std::uint8_t* indices, const Rgba* under,
               std::int64_t count, Rgba* out) {
  const Rgba* const colors = palette.data();
  for (std::int64_t i = 0; i < count; ++i) out[i] = colors[indices[i]];
  if (under == nullptr) return;
  for (std::int64_t i = 0; i < count; ++i)
    out[i] |= under[i] & (out[i] == kClear ? ~kClear : kClear);
}

void check_frame_size(const ImageView& frame, std::int64_t frames_before, const Rect& first) {
  if (frames_before == 0 || (frame.width == first.width() && frame.height == first.height()))
    return;
  reject("frames must have one size, but frame " + std::to_string(frames_before + 1) + " is " +
         std::to_string(frame.width) + "x" + std::to_string(frame.height) + " and the first is " +
         std::to_string(first.width()) + "x" + std::to_string(first.height()));
}

Screen::Screen(const AnimationOptions& options, Space space, const Trade& trade)
    : options_(options), space_(space), trade_(trade) {}

// Calls visit(at, x, y, count), where `at` indexes the per-pixel arrays.
template <class Visit>
void Screen::for_each_run(const Rect& rect, Visit visit) const {
  for (std::int64_t y = rect.top; y < rect.bottom; ++y) {
    for (std::int64_t x = rect.left; x < rect.right; x += kRun) {
      visit(kPad + y * width_ + x, x, y,
            static_cast<int>(std::min<std::int64_t>(kRun, rect.right - x)));
    }
  }
}

void Screen::read(const Image& frame, bool allow_clear, Job& job) {
  if (frames_read_ == 0) {
    const auto padded = static_cast<std::size_t>(frame.size() + kPad + kPad);
    for (Colors* pixels : {&source_, &judged_, &shown_, &stale_}) pixels->resize(padded);
    restored_.resize(padded);
    width_ = frame.width();
    height_ = frame.height();
    clear_pixels_ = frame.size();
  }
  assert(frame.width() == width_ && frame.height() == height_);
  RunOf<Rgba> run{};
  std::int64_t runs = 0;
  for_each_run(whole(), [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    if (runs++ % 256 == 0) job.checkpoint(y, height_);
    frame.read(at - kPad, count, run.data());
    Rgba *const fresh = run.data(), *const source = &source_[at];
    if (std::equal(fresh, fresh + count, source) && (allow_clear || !has_clear())) return;
    if (frame.has_alpha_channel()) {
      const int kinds = kernels().pixel.alpha_kinds(fresh, count);
      translucent_ |= (kinds & 2) != 0;
      // Another thread has written since the caller looked, and the palette has no clear entry.
      if ((kinds & 1) != 0 && !allow_clear) std::replace(fresh, fresh + count, kClear, kOpaqueBits);
    }
    if (has_clear()) clear_pixels_ -= std::count(source, source + count, kClear);
    if (frame.has_alpha_channel()) clear_pixels_ += std::count(fresh, fresh + count, kClear);
    unseen_.include_marked(x, y, count, [&](int i) { return fresh[i] != source[i]; });
    flat_areas_.replace(source, fresh, count);
    std::copy_n(fresh, count, source);
  });
  ++frames_read_;
}

// Ghosts show most in smooth areas, so the perceptual space gives those less than the full slack.
void Screen::find_slack(std::int64_t at, std::int64_t y, int count, std::int32_t* out) const {
  const Rgba* row = &source_[at];
  const int slack = slack_;
  if (slack == 0 || space_ == Space::rgb || trade_.searches) {
    std::fill_n(out, count, slack == 0 ? kNoSlack : slack);
  } else {
    const Rgba* const cross[5] = {row, row - 1, row + 1, y > 0 ? row - width_ : row,
                                  y + 1 < height_ ? row + width_ : row};
    kernels().pixel.roughness(cross, count, out);
    for (int i = 0; i < count; ++i)
      out[i] = std::min(out[i] + kSmoothShare, kFullShare) * slack / kFullShare;
  }
  for (const Rgba background : backgrounds_) {
    for (int i = 0; i < count; ++i) out[i] = row[i] == background ? kAlwaysRepaint : out[i];
  }
}

// On an exact screen only the changes need entries, so a GIF's frames can pile up more colours.
bool Screen::can_be_exact(int colors) const {
  if (was_exact_) {
    ColorSet changes;
    for_each_run(changed_, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
      for (std::int64_t i = at; i < at + count && !changes.overflowed(); ++i) {
        if (source_[i] != judged_[i] && source_[i] != kClear) changes.add(source_[i]);
      }
    });
    return count_of(changes.colors()) <= colors;
  }
  ColorSet all;
  for_each_run(whole(), [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    all.add(&source_[at], count);
  });
  return !all.overflowed() && count_of(all.colors()) - (all.has(kClear) ? 1 : 0) <= colors;
}

void Screen::forget_stale() {
  for_each_run(stale_bounds_, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    std::fill_n(&stale_[at], count, kClear);
    std::fill_n(&restored_[at], count, 0);
  });
  stale_bounds_ = {};
  has_restored_ = false;
}

void Screen::find_stale(int exact_colors, Job& job) {
  assert(frames_read_ > 0);
  forget_stale();
  changed_ = std::exchange(unseen_, {});
  was_exact_ &= trade_.exact_colors > 0;
  if (changed_.empty()) return;
  backgrounds_ = flat_areas_.largest(width_ * height_);
  was_exact_ = trade_.exact_colors > 0 && can_be_exact(std::min(exact_colors, trade_.exact_colors));
  slack_ = was_exact_ ? 0 : round_to_int(trade_.slack * kUnitsPerSquaredLevel);
  const WorkingSpace space(space_, translucent_);
  const bool dithered = options_.dither != Dither::none;

  ColorSet wanted_backgrounds;
  RunOf<std::int32_t> slack, error, drift;
  for_each_run(changed_, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    if (y % 64 == 0) job.checkpoint(y, height_);
    const Rgba *source = &source_[at], *judged = &judged_[at], *shown = &shown_[at];
    Rgba* stale = &stale_[at];
    if (std::equal(source, source + count, judged)) return;
    find_slack(at, y, count, slack.data());
    kernels().pixel.distances(space.transform(), source, shown, count, error.data());
    // A dithered pixel is wrong on purpose, so it also stays while its source has hardly moved.
    if (dithered) {
      kernels().pixel.distances(space.transform(), source, judged, count, drift.data());
      for (int i = 0; i < count; ++i) error[i] = std::min(error[i], 2 * drift[i]);
    }
    for (int i = 0; i < count; ++i) {
      const bool broken = breaks_alpha(source[i], shown[i]);
      const bool off = ((error[i] > slack[i]) & (source[i] != shown[i])) | broken;
      stale[i] = (off & (source[i] != judged[i])) ? source[i] : kClear;
    }
    stale_bounds_.include_marked(x, y, count, [&](int i) { return stale[i] != kClear; });
    for (const Rgba color : backgrounds_) {
      if (!wanted_backgrounds.has(color) && std::count(stale, stale + count, color) > 0)
        wanted_backgrounds.add(color);
    }
  });
  stale_backgrounds_ = backgrounds_;
  erase_where(stale_backgrounds_, [&](Rgba color) { return !wanted_backgrounds.has(color); });
}

Image Screen::image_of(const Colors& pixels, const Rect& rect) const {
  assert(!rect.empty());
  return {&pixels[offset_of(rect)], rect.width(), rect.height(), width_};
}

Rect Screen::erase_vanishing() {
  Rect bounds;
  for_each_run(changed_, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    bounds.include_marked(
        x, y, count, [&](int i) { return source_[at + i] == kClear && shown_[at + i] != kClear; });
  });
  for_each_run(bounds, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    for (std::int64_t i = at; i < at + count; ++i) {
      if (source_[i] == kClear) shown_[i] = judged_[i] = kClear;
    }
  });
  return bounds;
}

Colors Screen::wipe(const Rect& rect) {
  std::map<Rgba, std::int64_t> counts;
  for_each_run(rect, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    for (std::int64_t i = at; i < at + count; ++i) {
      if (source_[i] == kClear) {
        judged_[i] = kClear;
      } else if (stale_[i] == kClear) {
        ++counts[stale_[i] = shown_[i]];
        restored_[i] = 1;
      }
      shown_[i] = kClear;
    }
    stale_bounds_.include_marked(x, y, count, [&](int i) { return stale_[at + i] != kClear; });
  });
  has_restored_ = !counts.empty();
  Colors colors;
  for (const auto& item : counts) colors.push_back(item.first);
  std::stable_sort(colors.begin(), colors.end(),
                   [&](Rgba a, Rgba b) { return counts[a] > counts[b]; });
  return colors;
}

Orders Screen::orders(const Rect& rect, const Colors& palette, Dither dither, bool can_stay,
                      Job& job) {
  assert(frames_read_ > 0 && is_palette(palette));
  const auto size = static_cast<std::size_t>(rect.width() * rect.height());
  Orders orders = {std::vector<std::int16_t>(size), std::vector<std::int16_t>(size)};
  const ExactTable table(palette);
  const int transparent = can_stay ? table.find(kClear) : -1;
  const bool searched = is_searched(), must_paint = !can_stay;
  RunOf<std::int32_t> own;
  for_each_run(rect, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    const std::int64_t first = (y - rect.top) * rect.width() + x - rect.left;
    std::int16_t *entries = &orders.entries[first], *stay = &orders.stay_costs[first];
    const Rgba *wanted = &stale_[at], *shown = &shown_[at];
    // A pixel that stays may also be painted in the colour that it has.
    table.find(shown, count, own.data());
    for (int i = 0; i < count; ++i) {
      const bool is_absent = own[i] < 0, is_clear = own[i] == transparent;
      const int same = is_absent || is_clear ? kOnlyTransparent : own[i];
      const bool is_stale = wanted[i] != kClear;
      entries[i] = static_cast<std::int16_t>(is_stale && searched ? kFreePixel : same);
    }
    for (int i = 0; i < count; ++i)
      stay[i] = (must_paint | ((wanted[i] != kClear) & (shown[i] == kClear))) ? kForbidden : 0;
    for (int i = 0; searched && has_restored_ && i < count; ++i) {
      if (restored_[at + i] == 0 || wanted[i] == kClear) continue;
      entries[i] = static_cast<std::int16_t>(std::max<int>(table.find(wanted[i]), kFreePixel));
    }
  });
  if (!searched && has_stale()) order_mapped(rect, palette, dither, can_stay, orders, job);
  return orders;
}

void Screen::order_mapped(const Rect& rect, const Colors& palette, Dither dither, bool can_stay,
                          Orders& orders, Job& job) {
  Rect mapped = stale_bounds_;
  if (dither == Dither::bayer || dither == Dither::blue_noise) {  // the tile stays where it was
    mapped.left -= mapped.left % kTileSide;
    mapped.top -= mapped.top % kTileSide;
  }
  // Without a clear entry, the pixels left alone would be mapped to colours and spread their error.
  const Image stale = image_of(contains(palette, kClear) ? stale_ : source_, mapped);
  std::vector<std::uint8_t> indices(static_cast<std::size_t>(stale.size()));
  map_image({stale, palette, WorkingSpace(space_, true), options_, job, indices.data(),
             /*fitted=*/options_.palette.empty()},
            dither);

  const WorkingSpace space(space_, translucent_);
  RunOf<Rgba> fresh{};
  RunOf<std::int32_t> slack, old_error, new_error;
  for_each_run(stale_bounds_, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    const std::uint8_t* index = &indices[(y - mapped.top) * mapped.width() + x - mapped.left];
    const Rgba *source = &source_[at], *wanted = &stale_[at], *shown = &shown_[at];
    if (std::accumulate(wanted, wanted + count, kClear, std::bit_or<>()) == kClear) return;
    for (int i = 0; i < count; ++i) fresh[i] = palette[index[i]];
    find_slack(at, y, count, slack.data());
    kernels().pixel.distances(space.transform(), source, shown, count, old_error.data());
    kernels().pixel.distances(space.transform(), source, fresh.data(), count, new_error.data());
    const std::int64_t first = (y - rect.top) * rect.width() + x - rect.left;
    std::int16_t *entries = &orders.entries[first], *stay = &orders.stay_costs[first];
    for (int i = 0; i < count; ++i) {
      if (wanted[i] == kClear) continue;
      const int gain = old_error[i] - new_error[i];
      const bool broken = breaks_alpha(source[i], shown[i]);
      if (can_stay && slack[i] > 0 && !broken) {
        entries[i] = index[i];
        stay[i] = static_cast<std::int16_t>(std::clamp<std::int64_t>(
            std::int64_t{gain} * kSlackCost / slack[i], -kSlackCost, kForbidden));
      } else if ((gain > slack[i] && fresh[i] != shown[i]) || broken) {
        entries[i] = index[i];
        stay[i] = kForbidden;
      }
    }
  });
}

Rect Screen::show(const Rect& rect, const Colors& palette, const std::uint8_t* indices,
                  bool can_stay) {
  Rect bounds;
  RunOf<Rgba> fresh;
  for_each_run(rect, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    const std::uint8_t* index = indices + (y - rect.top) * rect.width() + x - rect.left;
    const Rgba *source = &source_[at], *wanted = &stale_[at];
    Rgba *shown = &shown_[at], *judged = &judged_[at];
    paint_row(palette, index, can_stay ? shown : nullptr, count, fresh.data());
    bounds.include_marked(x, y, count, [&](int i) { return fresh[i] != shown[i]; });
    std::copy_n(fresh.data(), count, shown);
    for (int i = 0; i < count; ++i) {
      const Rgba now = source[i],
                 before = judged[i];  // Both are read, so that this is vector code.
      judged[i] = wanted[i] != kClear ? now : before;
    }
  });
  return bounds;
}

// Showing again leaves `judged_` as it is, so only `shown_` need be taken back.
std::optional<Rect> Screen::show_if_good(const Rect& rect, const Colors& palette,
                                         const std::uint8_t* indices, bool can_stay,
                                         FrameScores* scores, bool is_last_try, Job& job) {
  if (scores == nullptr) return show(rect, palette, indices, can_stay);
  Colors before;
  for_each_run(rect, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    before.insert(before.end(), &shown_[at], &shown_[at] + count);
  });
  const Rect bounds = show(rect, palette, indices, can_stay);
  if (scores->is_good(showing(), job) || is_last_try || !is_searched()) return bounds;
  for_each_run(rect, [&](std::int64_t at, std::int64_t x, std::int64_t y, int count) {
    std::copy_n(&before[(y - rect.top) * rect.width() + x - rect.left], count, &shown_[at]);
  });
  return std::nullopt;
}

Colors Screen::full_palette(const Rect& rect) const {
  if (slack_ != 0) return {};
  ColorSet all, wanted;
  for_each_run(rect, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    all.add(&source_[at], count);
    wanted.add(&stale_[at], count);
  });
  const auto is_wanted = [&](Rgba color) { return is_opaque(color) && wanted.has(color); };
  const Colors& colors = all.colors();
  const bool full =
      count_of(colors) == kMaxColors && std::all_of(colors.begin(), colors.end(), is_wanted);
  return full ? colors : Colors{};
}

void Screen::paint_exactly(const Rect& rect) {
  for_each_run(rect, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    std::copy_n(&source_[at], count, &shown_[at]);
    std::copy_n(&source_[at], count, &judged_[at]);
  });
}

std::vector<std::uint8_t> Screen::picture(const Rect& rect, const Colors& palette) const {
  const ExactTable table(palette);
  std::vector<std::uint8_t> out;
  out.reserve(static_cast<std::size_t>(rect.width() * rect.height()));
  RunOf<std::int32_t> found;
  for_each_run(rect, [&](std::int64_t at, std::int64_t, std::int64_t, int count) {
    table.find(&shown_[at], count, found.data());
    out.insert(out.end(), found.begin(), found.begin() + count);
  });
  return out;
}

}  // namespace fewhue
