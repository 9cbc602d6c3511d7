#include "compress/blots.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "base/portable_math.hpp"
#include "base/rect.hpp"
#include "base/util.hpp"

namespace fewhue {
namespace {

// A difference of 2 is just seen side by side. Under this one, a spot so small draws no eye.
constexpr double kLeastBlotLimit = 5.85;
// Below a flawless score the limit rises, about as the blots of a plain dithered palette do.
constexpr double kBlotPerPoint = 0.6;
// The usual worst blot, over the root of the error and the fourth root of the pixels: the worst of
// more squares is worse. It is the least that pngquant's files have, on real files of all kinds.
constexpr double kBlotPerError = 0.25;
// Less has most photos searched twice.
constexpr double kHardOverSoft = 1.3;

constexpr std::array kPages = {25, 230};
// Means are in sixteenths of a level.
constexpr int kMeanSteps = 255 * kBlotPixels + 1, kRootSteps = 2048;
// Parts of the picture are looked at apart, on any thread.
constexpr std::int64_t kPartRows = 256, kPartColumns = 2048;

class Cielab {
 public:
  Cielab() {
    for (int step = 0; step < kMeanSteps; ++step) {
      const double code = step / (kMeanSteps - 1.0);
      light_[step] = static_cast<float>(
          code <= 0.04045 ? code / 12.92 : exponential(2.4 * logarithm((code + 0.055) / 1.055)));
    }
    for (int step = 0; step < count_of(roots_); ++step) {
      const double share = 1.0 * step / kRootSteps;
      roots_[step] = static_cast<float>(share <= 0.008856 ? 7.787 * share + 16.0 / 116
                                                          : exponential(logarithm(share) / 3));
    }
  }

  void convert(int red, int green, int blue, float* lab) const {
    const float r = light_[red], g = light_[green], b = light_[blue];
    const float x = root(0.4339F * r + 0.3762F * g + 0.1899F * b),
                y = root(0.2126F * r + 0.7152F * g + 0.0722F * b),
                z = root(0.0177F * r + 0.1095F * g + 0.8728F * b);
    lab[0] = 116 * y, lab[1] = 500 * (x - y), lab[2] = 200 * (y - z);
  }

 private:
  float root(float share) const {
    const float place = share * kRootSteps;
    const int step = static_cast<int>(place);
    return roots_[step] + (place - static_cast<float>(step)) * (roots_[step + 1] - roots_[step]);
  }

  std::array<float, kMeanSteps> light_{};
  std::array<float, kRootSteps + 2> roots_{};
};

// From the sums, over a square, of each channel times alpha, and of what alpha lacks.
Appearance appearance_of_sums(const std::array<int, 4>& sums) {
  static const Cielab cielab;
  Appearance seen{};
  for (int page = 0; page < (sums[3] == 0 ? 1 : 2); ++page) {
    const auto mean = [&](int c) { return (sums[c] + sums[3] * kPages[page] + 127) / 255; };
    cielab.convert(mean(0), mean(1), mean(2), &seen[3 * std::size_t{1} * page]);
  }
  if (sums[3] == 0) std::copy_n(seen.begin(), 3, seen.begin() + 3);
  return seen;
}

Appearance mean_appearance(const Square& square) {
  std::array<int, 4> sums{};
  for (const Rgba pixel : square) {
    for (int c = 0; c < 3; ++c) sums[c] += channel(pixel, c) * alpha(pixel);
    sums[3] += 255 - alpha(pixel);
  }
  return appearance_of_sums(sums);
}

// Looks at one part of a picture. Sums of level differences bound a square's difference from above,
// so only a few squares need CIELAB, and rows that are exact need nothing.
class BlotSearch {
 public:
  BlotSearch(const Image& original, const Image& shown, double limit, std::int64_t most_columns)
      : original_(original), shown_(shown), limit_(static_cast<float>(limit)) {
    const auto room = static_cast<std::size_t>(most_columns) + kMargin;
    for (Row& row : rows_) {
      row.original.resize(room);
      row.shown.resize(room);
      for (auto& plane : row.errors) plane.resize(room);
    }
    for (auto* sums : {&columns_, &bounds_}) sums->resize(room);
    worst_.resize(room / kBlotSide + 1);
  }

  // `corners` holds the first pixels of the squares.
  void search(const Rect& corners, std::vector<Blot>& blots) {
    left_ = corners.left;
    count_ = static_cast<int>(corners.width());
    for (std::int64_t y = corners.top; y < corners.top + kBlotSide - 1; ++y) read(y);
    for (std::int64_t y = corners.top; y < corners.bottom; ++y) {
      read(y + kBlotSide - 1);
      search_row(y);
      if ((y + 1 - corners.top) % kBlotSide != 0 && y + 1 != corners.bottom) continue;
      for (Blot& blot : worst_) {
        if (blot.difference > 0) blots.push_back(std::exchange(blot, {}));
      }
    }
  }

 private:
  static constexpr int kMargin = 2 * kBlotSide + kPad;
  using Sums = std::vector<std::int16_t>;
  enum Plane { kOverDark, kOverLight, kRedGreen, kBlueGreen, kPlanes };
  struct Row {
    Colors original, shown;
    std::array<Sums, kPlanes> errors;  // in levels; zero outside first..end
    int first = 0, end = 0;
    bool opaque = true;
  };

  Row& row_at(std::int64_t y) { return rows_[(y + kBlotSide) % kBlotSide]; }

  void read(std::int64_t y) {
    Row& row = row_at(y);
    const int length = count_ + kBlotSide - 1;
    original_.read_mirrored(left_, y, length, row.original.data());
    shown_.read_mirrored(left_, y, length, row.shown.data());
    for (Sums& plane : row.errors) std::fill(&plane[row.first], &plane[row.end], 0);
    const Rgba *const a = row.original.data(), *const b = row.shown.data();
    row.first = row.end = 0;
    row.opaque = true;
    if (std::equal(a, a + length, b)) return;
    for (row.end = length; a[row.end - 1] == b[row.end - 1];) --row.end;
    while (a[row.first] == b[row.first]) ++row.first;

    Rgba common = kOpaqueBits;
    for (int x = row.first; x < row.end; ++x) common &= a[x] & b[x];
    row.opaque = is_opaque(common);
    row.opaque ? find_errors<true>(row) : find_errors<false>(row);
  }

  template <bool kOpaque>
  static void find_errors(Row& row) {
    const Rgba *const a = row.original.data(), *const b = row.shown.data();
    std::int16_t *const dark = row.errors[kOverDark].data(),
                        *const light = row.errors[kOverLight].data(),
                        *const red = row.errors[kRedGreen].data(),
                        *const blue = row.errors[kBlueGreen].data();
    for (int x = row.first, end = row.end; x < end; ++x) {
      const auto error = [&](int c, int page) {
        if constexpr (kOpaque) return channel(a[x], c) - channel(b[x], c);
        const auto seen = [&](Rgba pixel) {
          return static_cast<std::int16_t>(channel(pixel, c) - page) *
                 static_cast<std::int16_t>(alpha(pixel));
        };
        return (seen(a[x]) - seen(b[x]) + 128) >> 8;
      };
      const int green = error(1, kPages[0]);
      dark[x] = static_cast<std::int16_t>(green);
      light[x] = static_cast<std::int16_t>(error(1, kPages[1]));
      red[x] = static_cast<std::int16_t>(error(0, kPages[0]) - green);
      blue[x] = static_cast<std::int16_t>(error(2, kPages[0]) - green);
    }
  }

  // Calls take(x, the magnitude of the plane's sum over the square at x).
  template <class Take>
  void sum_squares(Plane plane, int first, int end, Take take) {
    static_assert(kBlotSide == 4);
    const std::int16_t *const a = rows_[0].errors[plane].data(),
                              *const b = rows_[1].errors[plane].data(),
                              *const c = rows_[2].errors[plane].data(),
                              *const d = rows_[3].errors[plane].data();
    std::int16_t* const columns = columns_.data();
    for (int x = first; x < end + kBlotSide - 1; ++x)
      columns[x] = static_cast<std::int16_t>(a[x] + b[x] + c[x] + d[x]);
    for (int x = first; x < end; ++x) {
      const auto sum =
          static_cast<std::int16_t>(columns[x] + columns[x + 1] + columns[x + 2] + columns[x + 3]);
      take(x, std::max(sum, static_cast<std::int16_t>(-sum)));
    }
  }

  void search_row(std::int64_t y) {
    int first = count_, end = 0;
    bool opaque = true;
    for (const Row& row : rows_) {
      if (row.first == row.end) continue;
      first = std::min(first, std::max(row.first - kBlotSide + 1, 0));
      end = std::max(end, std::min(row.end, count_));
      opaque &= row.opaque;
    }
    if (first >= end) return;

    // A level of grey makes a difference of under 1, and a level of red or blue of under 7/8.
    std::int16_t* const bounds = bounds_.data();
    sum_squares(kOverDark, first, end, [=](int x, std::int16_t sum) { bounds[x] = sum; });
    if (!opaque) {
      sum_squares(kOverLight, first, end,
                  [=](int x, std::int16_t sum) { bounds[x] = std::max(bounds[x], sum); });
    }
    for (const Plane plane : {kRedGreen, kBlueGreen}) {
      sum_squares(plane, first, end, [=](int x, std::int16_t sum) {
        bounds[x] = static_cast<std::int16_t>(bounds[x] + sum - (sum >> 3));
      });
    }
    const auto suspect = static_cast<std::int16_t>(std::min(limit_, 1000.0F) * kBlotPixels);
    for (int group = first; group < end; group += kPad) {
      std::int16_t most = 0;
      for (int i = 0; i < kPad; ++i) most = std::max(most, bounds[group + i]);
      if (most <= suspect) continue;
      for (int x = group; x < std::min(group + kPad, end); ++x) {
        if (bounds[x] > suspect) measure(x, y);
      }
    }
  }

  void measure(int x, std::int64_t y) {
    Square original, shown;
    for (std::size_t i = 0; i < kBlotSide; ++i) {
      std::copy_n(&rows_[i].original[x], kBlotSide, &original[i * kBlotSide]);
      std::copy_n(&rows_[i].shown[x], kBlotSide, &shown[i * kBlotSide]);
    }
    const float difference = difference_of(original, shown);
    Blot& worst = worst_[x / kBlotSide];
    if (difference > std::max(limit_, worst.difference)) worst = {left_ + x, y, difference};
  }

  const Image &original_, &shown_;
  const float limit_;
  std::int64_t left_ = 0;
  int count_ = 0;
  std::array<Row, kBlotSide> rows_;
  Sums columns_, bounds_;
  std::vector<Blot> worst_;
};

// The first pixels of all squares.
Rect corners_of(const Image& image) {
  return {-kBlotOverhang, -kBlotOverhang, image.width() + 1 - kBlotOverhang,
          image.height() + 1 - kBlotOverhang};
}

}  // namespace

BlotLimits blot_limits(double usual) {
  return {std::max(usual, kLeastBlotLimit), std::max(kHardOverSoft * usual, kLeastBlotLimit)};
}

double usual_blot(double palette_error, double pixels) {
  return kBlotPerError * std::sqrt(palette_error * std::sqrt(pixels));
}

BlotLimits blot_limits_at(double score, double usual) {
  return blot_limits(std::max(kBlotPerPoint * (100 - score), usual));
}

Appearance appearance_of(Rgba color) {
  const int cover = kBlotPixels * alpha(color);
  return appearance_of_sums({channel(color, 0) * cover, channel(color, 1) * cover,
                             channel(color, 2) * cover, kBlotPixels * 255 - cover});
}

float squared_difference(const Appearance& a, const Appearance& b) {
  const auto square = [&](int i) { return (a[i] - b[i]) * (a[i] - b[i]); };
  return std::max(square(0) + square(1) + square(2), square(3) + square(4) + square(5));
}

float difference_of(const Square& original, const Square& shown) {
  return std::sqrt(squared_difference(mean_appearance(original), mean_appearance(shown)));
}

std::vector<Blot> find_blots(const Image& original, const Image& shown, double limit, Job& job) {
  const Rect all = corners_of(original);
  std::vector<Rect> parts;
  for (std::int64_t top = all.top; top < all.bottom; top += kPartRows) {
    for (std::int64_t left = all.left; left < all.right; left += kPartColumns)
      parts.push_back(all.within({left, top, left + kPartColumns, top + kPartRows}));
  }
  std::vector<std::vector<Blot>> found(parts.size());
  std::atomic<int> next{0};
  job.run(std::min(job.workers_for(original.size()), count_of(parts)), [&](int) {
    BlotSearch search(original, shown, limit, parts[0].width());
    for (int part = 0; (part = next++) < count_of(parts);) {
      job.checkpoint(part, count_of(parts));
      search.search(parts[part], found[part]);
    }
  });
  std::vector<Blot> blots;
  for (const std::vector<Blot>& more : found) append(blots, more);
  return blots;
}

std::vector<Blot> find_blots_near(const std::vector<Blot>& earlier, const Image& original,
                                  const Image& shown, double limit, Job& job) {
  constexpr int kReach = kBlotSide - 1, kPixelsEach = 200;  // that take as long as one such look
  if (static_cast<std::int64_t>(earlier.size()) * kPixelsEach > original.size())
    return find_blots(original, shown, limit, job);
  BlotSearch search(original, shown, limit, 2 * kReach + 1);
  std::vector<Blot> blots;
  for (const auto& [x, y, difference] : earlier) {
    job.checkpoint(0);
    search.search(
        corners_of(original).within({x - kReach, y - kReach, x + kReach + 1, y + kReach + 1}),
        blots);
  }
  return blots;
}

}  // namespace fewhue
