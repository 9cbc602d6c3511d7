// Users' files carry these marks, so no hash, name or figure here can change.
#include "compress/own_work.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/random.hpp"
#include "base/util.hpp"
#include "formats/gif_format.hpp"
#include "formats/png_chunks.hpp"

namespace fewhue {
namespace {

constexpr int kNoQuality = 100, kAnyColors = kMaxColors + 1;
// A prime, so that an entry with any number of pixels can move the sum anywhere.
constexpr std::uint64_t kSums = 1'048'573;
// Release 0.2.0 summed another hash over the palette, to a grade that stood for five points of
// quality: 0 for all under 60, and 7 for all from 90 on and for none.
constexpr std::uint64_t kOldSums = 8192, kOldGrades = 8;

constexpr std::string_view kPngMark = "fwHU", kGifMark =
                                                  "!\xff\x0b"
                                                  "FEWHUE  1.0";

// Each half of the movers tries so many places, and the two halves meet in a table.
constexpr int kTriesPerHalf = 2048, kTableBits = 12, kMostLevels = 6;

std::uint32_t hash_of(Rgba color) {
  const std::uint32_t mixed = (color ^ color >> 15) * 0x9E3779B1U;
  return mixed ^ mixed >> 13;
}

std::uint64_t part_of_sum(Rgba color, std::int64_t pixels) {
  return hash_of(color) * (static_cast<std::uint64_t>(pixels) % kSums);
}

Rgba nudged(Rgba color, int levels, bool is_grey, Random& random) {
  const auto moved = [&](int c) {
    return std::clamp(channel(color, c) + random.below(2 * levels + 1) - levels, 0, 255);
  };
  const int r = moved(0), g = is_grey ? r : moved(1), b = is_grey ? r : moved(2);
  return pack(r, g, b, alpha(color));
}

// Moves every second mover from `first` on, and returns their part of the sum.
std::uint64_t move_half(const std::vector<Mover>& movers, int first, int levels, bool is_grey,
                        int seed, Colors& moved) {
  Random random(seed);
  std::uint64_t sum = 0;
  for (int m = first; m < count_of(movers); m += 2) {
    moved[m] = nudged(movers[m].color, levels, is_grey, random);
    sum += part_of_sum(moved[m], movers[m].pixels);
  }
  return sum % kSums;
}

Bytes data_of(const Mark& mark) {
  Bytes data = {static_cast<std::uint8_t>(mark.quality)};
  if (mark.colors <= kMaxColors) data.push_back(static_cast<std::uint8_t>(mark.colors - 1));
  return data;
}

// The data of the first chunk of a type, if the bytes are a PNG that has one.
std::string_view find_png_chunk(std::string_view file, std::string_view type) {
  if (file.substr(0, 4) != "\x89PNG") return {};
  for (std::uint64_t at = 8; at + kPngChunkOverhead <= file.size();) {
    std::uint64_t length = 0;
    for (const char byte : file.substr(at, 4))
      length = length << 8 | static_cast<std::uint8_t>(byte);
    if (file.substr(at + 4, 4) == type) return file.substr(at + 8, length);
    at += kPngChunkOverhead + length;
  }
  return {};
}

Mark mark_in(std::string_view data) {
  const auto byte = [&](std::size_t at) { return int{static_cast<std::uint8_t>(data[at])}; };
  return {byte(0), data.size() > 1 ? byte(1) + 1 : kAnyColors};
}

}  // namespace

std::uint64_t sum_of(const Image& image, Job& job) {
  constexpr int kGroup = 32;  // Those of one colour are quicker.
  std::uint64_t total = 0;
  RunOf<Rgba> run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, run.data());
    for (int first = 0; first < count; first += kGroup) {
      const Rgba* const group = &run[first];
      const int size = std::min(kGroup, count - first);
      if (run_length(group, size) == size) {
        total += part_of_sum(*group, size);
      } else {
        for (int i = 0; i < size; ++i) total += hash_of(group[i]);
      }
    }
    total %= kSums;
  });
  return total;
}

std::uint64_t sum_of(const Colors& palette, const std::vector<std::int64_t>& counts) {
  std::uint64_t total = 0;
  for (int i = 0; i < count_of(palette); ++i) total += part_of_sum(palette[i], counts[i]) % kSums;
  return total % kSums;
}

Mark mark_for(std::optional<double> quality, int colors, bool needs_palette) {
  return {quality ? round_to_int(*quality) : kNoQuality, needs_palette ? colors : kAnyColors};
}

std::optional<Mark> mark_of_still(const Image& image, const Colors& colors, Job& job) {
  const int count = colors.empty() ? kAnyColors : count_of(colors);
  if (const std::uint64_t sum = sum_of(image, job); sum <= kNoQuality)
    return Mark{static_cast<int>(sum), count};
  std::uint64_t old_sum = 0;
  for (const Rgba color : colors) old_sum += Random(color).next();
  const auto grade = static_cast<int>(old_sum % kOldSums);
  if (colors.empty() || grade >= static_cast<int>(kOldGrades)) return std::nullopt;
  // The least quality of its grade, so that the same request never counts as a stricter one.
  return Mark{grade == 0 ? 0 : 55 + 5 * grade, count};
}

std::optional<Colors> marking_colors(std::uint64_t sum, bool is_grey, std::vector<Mover> movers,
                                     const Colors& palette, const Mark& mark) {
  movers.resize(std::min(count_of(movers), is_grey ? kMostGreyMovers : kMostMovers));
  if (movers.empty()) return std::nullopt;
  Colors moved(movers.size()), others = palette;
  for (const Mover& mover : movers)
    erase_where(others, [&](Rgba color) { return color == mover.color; });
  const auto still = [&](int half) { return move_half(movers, half, 0, false, 0, moved); };
  if (sum == static_cast<std::uint64_t>(mark.quality)) return Colors();
  const std::uint64_t wanted = mark.quality + still(0) + still(1) + kSums - sum;
  for (int round = 0; round < 2 * kMostLevels; ++round) {
    const int levels = 1 + round / 2;
    const auto half = [&](int first, int attempt) {
      const int seed = (2 * round + first) * kTriesPerHalf + attempt;
      return move_half(movers, first, levels, is_grey, seed, moved);
    };
    std::array<int, 1 << kTableBits> attempts{};
    for (int i = 0; i < kTriesPerHalf; ++i) attempts[half(0, i) % attempts.size()] = i;
    for (int i = 0; i < kTriesPerHalf; ++i) {
      const std::uint64_t lacking = (wanted + kSums - half(1, i)) % kSums;
      if (half(0, attempts[lacking % attempts.size()]) != lacking) continue;
      const auto is_repeated = [&](Rgba color) {
        return contains(others, color) || std::count(moved.begin(), moved.end(), color) > 1;
      };
      if (palette.empty() || !any_of(moved, is_repeated)) return moved;
    }
  }
  return std::nullopt;
}

std::optional<Mark> mark_of_file(const InputFile& file) {
  const std::string_view bytes(reinterpret_cast<const char*>(file.bytes), file.size);
  if (const std::string_view data = find_png_chunk(bytes, kPngMark); !data.empty())
    return mark_in(data);
  // A GIF ends with the name, the length, the data, a terminator and the trailer.
  for (const std::size_t length : {1, 2}) {
    const std::size_t tail = kGifMark.size() + length + 3;
    if (bytes.size() >= tail && bytes.substr(bytes.size() - tail, kGifMark.size()) == kGifMark)
      return mark_in(bytes.substr(bytes.size() - length - 2, length));
  }
  return std::nullopt;
}

void add_mark(Bytes& file, Format format, const Mark& mark) {
  if (format == Format::png)
    return insert_png_chunks(file, {{std::string(kPngMark), data_of(mark)}});
  Bytes block = bytes_of(kGifMark);
  append_gif_sub_blocks(block, data_of(mark));
  file.insert(file.end() - 1, block.begin(), block.end());
}

}  // namespace fewhue
