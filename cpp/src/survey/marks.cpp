#include "survey/marks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "util.hpp"

namespace fewhue {
namespace {

constexpr std::array<Rgba, 2> kPure = {pack(0, 0, 0, 255), pack(255, 255, 255, 255)};
// An edge is hard if some channel jumps by this many levels. Less would take in sharpened photos.
constexpr int kHardStep = 40;
// A mark's edge is sought this far. Beyond it, that side tells nothing.
constexpr int kReach = 16;
constexpr int kLeastExtent = 2;  // further pixels in the same row and column
// So many crisp runs are marks whatever else the image holds; fewer must not be outnumbered by
// soft ones more than kSoftPerCrisp to one.
constexpr int kSurelyMarks = 96, kSoftPerCrisp = 2;

bool is_hard(Rgba a, Rgba b) {
  for (int c = 0; c < 4; ++c) {
    if (std::abs(channel(a, c) - channel(b, c)) >= kHardStep) return true;
  }
  return false;
}

// Whether the pure area at (x, y) ends in hard edges. One that stands free on clear pixels, as a
// nine-patch's ticks do, may also touch dark artwork.
bool is_crisp(const Image& image, std::int64_t x, std::int64_t y, Rgba pure) {
  int hard = 0, soft = 0, clear = 0, extent = 0;
  for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
    Rgba color = pure;
    for (int step = 1; step <= kReach && color == pure; ++step) {
      const std::int64_t u = x + step * dx, v = y + step * dy;
      if (u < 0 || v < 0 || u >= image.width() || v >= image.height()) break;
      const std::ptrdiff_t offset = image.offset(u, v);
      image.gather(&offset, 1, &color);
      extent += color == pure ? 1 : 0;
    }
    if (color == pure) continue;
    ++(is_hard(color, pure) ? hard : soft);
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
  bool is_certain() const { return crisp >= kSurelyMarks; }
};

}  // namespace

void find_marks(const Image& image, int row_step, Colors& marks, Job& job) {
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
      const int found =
          kernels().find_run_starts(&pixels[1], count, kPure[evidence[0].is_certain() ? 1 : 0],
                                    kPure[evidence[1].is_certain() ? 0 : 1], starts.data());
      for (int i = 0; i < found; ++i) {
        const Rgba before = pixels[starts[i]], pure = pixels[starts[i] + 1];
        Evidence& own = evidence[pure == kPure[0] ? 0 : 1];
        // A pixel beside the last column may be artwork, with a tick in that column.
        const bool may_be_crisp = is_hard(before, pure) || x + starts[i] + 1 == image.width();
        if (may_be_crisp && is_crisp(image, x + starts[i], y, pure)) {
          ++own.crisp;
        } else {
          ++own.soft;
        }
      }
    }
  }
  for (int i = 0; i < 2; ++i) {
    const Evidence& own = evidence[i];
    const bool found = own.is_certain() || (own.crisp > 0 && own.soft <= kSoftPerCrisp * own.crisp);
    if (found && !contains(marks, kPure[i])) marks.push_back(kPure[i]);
  }
}

}  // namespace fewhue
