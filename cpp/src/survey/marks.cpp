#include "survey/marks.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>

#include "base/util.hpp"

namespace fewhue {
namespace {

constexpr std::array<Rgba, 2> kPure = {pack(0, 0, 0, 255), pack(255, 255, 255, 255)};
// An edge is hard if some channel jumps by so many levels in one pixel, or in two as smoothed
// lettering does. Less would take in sharpened photos.
constexpr int kHardStep = 40, kSmoothedStep = 48;
// Most of a photo's clipped pixels are closer than this to the one before, which settles them fast.
constexpr int kLeastStep = 4;
// A mark's edge is sought this far. Beyond it, that side tells nothing.
constexpr int kReach = 16;
constexpr int kLeastExtent = 2;  // further pixels in the same row and column
// So many crisp runs are marks whatever else the image holds. Fewer must not be outnumbered by soft
// ones more than kSoftPerCrisp to one, and kEnoughMarks of those end the search.
constexpr int kSurelyMarks = 400, kEnoughMarks = 32, kSoftPerCrisp = 2;

bool differs(Rgba a, Rgba b, int levels) {
  for (int c = 0; c < 4; ++c) {
    if (std::abs(channel(a, c) - channel(b, c)) >= levels) return true;
  }
  return false;
}

// Whether the pure area at (x, y) ends in hard edges. One that stands free on clear pixels, as a
// nine-patch's ticks do, may also touch dark artwork.
bool is_crisp(const Image& image, std::int64_t x, std::int64_t y, Rgba pure) {
  int hard = 0, soft = 0, clear = 0, extent = 0;
  for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
    Rgba color = pure;
    int step = 1;
    for (; step <= kReach && color == pure; ++step)
      color = image.clamped_pixel(x + step * dx, y + step * dy);
    extent += step - 2;
    if (color == pure) continue;
    const bool is_hard =
        differs(color, pure, kHardStep) ||
        differs(image.clamped_pixel(x + step * dx, y + step * dy), pure, kSmoothedStep);
    ++(is_hard ? hard : soft);
    clear += color == kClear ? 1 : 0;
  }
  if (clear > soft) return true;
  // A lone pixel may be a glint, and a line along the edge the border of a scan.
  const bool on_edge = x == 0 || y == 0 || x + 1 == image.width() || y + 1 == image.height();
  return soft == 0 && hard > 0 && extent >= kLeastExtent && !on_edge;
}

struct Evidence {
  int crisp = 0;
  std::int64_t soft = 0;
  bool is_likely() const { return crisp > 0 && soft <= kSoftPerCrisp * crisp; }
  bool is_certain() const {
    return crisp >= kSurelyMarks || (crisp >= kEnoughMarks && is_likely());
  }
};

}  // namespace

void find_marks(const Image& image, int row_step, Colors& marks, Job& job) {
  assert(row_step > 0);
  std::array<Evidence, 2> evidence;
  for (int i = 0; i < 2; ++i) evidence[i].crisp = contains(marks, kPure[i]) ? kSurelyMarks : 0;

  std::array<Rgba, 1 + kRun + kPad> pixels{};  // with the pixel before them
  RunOf<std::int32_t> starts;
  for (std::int64_t y = 0; y < image.height(); y += row_step) {
    if (y % 256 == 0) job.checkpoint(y, image.height());
    pixels[kRun] = kClear;
    for (std::int64_t x = 0; x < image.width(); x += kRun) {
      if (evidence[0].is_certain() && evidence[1].is_certain()) break;
      const auto count = static_cast<int>(std::min<std::int64_t>(kRun, image.width() - x));
      pixels[0] = pixels[kRun];
      image.read(y * image.width() + x, count, &pixels[1]);
      const int found = kernels().pixel.find_run_starts(
          &pixels[1], count, kPure[evidence[0].is_certain() ? 1 : 0],
          kPure[evidence[1].is_certain() ? 0 : 1], starts.data());
      for (int i = 0; i < found; ++i) {
        const Rgba before = pixels[starts[i]], pure = pixels[starts[i] + 1];
        Evidence& own = evidence[pure == kPure[0] ? 0 : 1];
        // A pixel beside the last column may be artwork, with a tick in that column.
        const bool may_be_crisp =
            differs(before, pure, kLeastStep) || x + starts[i] + 1 == image.width();
        if (may_be_crisp && is_crisp(image, x + starts[i], y, pure)) {
          ++own.crisp;
        } else {
          ++own.soft;
        }
      }
    }
  }
  for (int i = 0; i < 2; ++i) {
    const bool found = evidence[i].is_certain() || evidence[i].is_likely();
    if (found && !contains(marks, kPure[i])) marks.push_back(kPure[i]);
  }
}

}  // namespace fewhue
