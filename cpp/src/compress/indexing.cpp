#include "compress/indexing.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "base/renumbering.hpp"
#include "base/util.hpp"
#include "formats/bytes.hpp"
#include "map/remap.hpp"

namespace fewhue {

std::optional<Indexed> indexed_exactly(const Image& image, Job& job) {
  constexpr int kBits = 12;
  std::array<std::int16_t, 1 << kBits> entries;
  entries.fill(-1);
  Indexed picture;
  Colors& palette = picture.palette;
  picture.indices.reserve(static_cast<std::size_t>(image.size()));
  RunOf<Rgba> run;
  RunOf<std::uint8_t> found;
  for (std::int64_t start = 0; start < image.size(); start += kRun) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kRun, image.size() - start));
    if (start % (1 << 20) == 0) job.checkpoint(start, image.size());
    image.read(start, count, run.data());
    for (int i = 0; i < count;) {
      const Rgba color = run[i];
      std::int16_t& entry = entries[find_slot(color, kBits, [&](std::uint32_t slot) {
        return entries[slot] < 0 || palette[entries[slot]] == color;
      })];
      if (entry < 0) {
        if (count_of(palette) == kMaxColors) return std::nullopt;
        entry = static_cast<std::int16_t>(palette.size());
        palette.push_back(color);
      }
      const auto index = static_cast<std::uint8_t>(entry);
      found[i++] = index;
      if (i == count || run[i] != color) continue;
      const int more = run_length(&run[i], count - i);
      std::fill_n(&found[i], more, index);
      i += more;
    }
    picture.indices.insert(picture.indices.end(), found.begin(), found.begin() + count);
  }
  return picture;
}

void put_in_order(Indexed& picture, const Colors& first) {
  const auto counts = count_indices(picture.indices.data(), size_of(picture.indices), kMaxColors);
  Colors ordered = first;
  for (int i = 0; i < count_of(picture.palette); ++i) {
    if (counts[i] > 0 && !contains(ordered, picture.palette[i]))
      ordered.push_back(picture.palette[i]);
  }
  std::sort(ordered.begin() + count_of(first), ordered.end());
  Renumbering renumbered{};
  for (int i = 0; i < count_of(picture.palette); ++i) {
    renumbered[i] = static_cast<std::uint8_t>(
        std::find(ordered.begin(), ordered.end(), picture.palette[i]) - ordered.begin());
  }
  renumber_indices(picture.indices.data(), size_of(picture.indices), renumbered);
  picture.palette = std::move(ordered);
}

}  // namespace fewhue
