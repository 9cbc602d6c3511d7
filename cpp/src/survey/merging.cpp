// Surveys that were taken apart: weighing them, joining them, and carrying them as bytes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/util.hpp"
#include "survey/archive.hpp"
#include "survey/survey.hpp"

namespace fewhue {
namespace {

void transfer_color(Archive& archive, Rgba& color) {
  archive.number(color);
  Archive::require(color == without_hidden_color(color));
}

void transfer_colors(Archive& archive, Colors& colors) {
  archive.list(colors, [&](Rgba& color) { transfer_color(archive, color); });
}

}  // namespace

void Reservoir::scale_to(double mass) {
  if (colors_.empty()) return;
  uniform_mass_ = static_cast<float>(mass / count_of(colors_));
  const double total = std::accumulate(masses_.begin(), masses_.end(), 0.0);
  for (float& each : masses_) each = static_cast<float>(each * (mass / total));
}

void Reservoir::merge(const Reservoir& other) {
  if (other.colors_.empty()) return;
  if (other.masses_.empty()) {
    add(other.colors_, other.uniform_mass_);
  } else {
    add(other.colors_, other.masses_);
  }
  thin_if_full();
}

void Reservoir::transfer(Archive& archive) {
  transfer_colors(archive, colors_);
  archive.list(masses_, [&](float& mass) { archive.amount(mass); });
  archive.amount(uniform_mass_);
  Archive::require(masses_.empty() || masses_.size() == colors_.size());
}

void Census::scale(double factor) {
  for (CellSums& sums : sums_) {
    if (sums.count == 0) continue;
    const auto count = static_cast<double>(sums.count);
    sums.count = std::max<std::int64_t>(std::llround(count * factor), 1);
    for (std::int64_t& sum : sums.sum)
      sum = std::llround(static_cast<double>(sum) / count * static_cast<double>(sums.count));
  }
}

void Census::merge(const Census& other) {
  for (int cell = 0; cell < kCells; ++cell) {
    if (other.slots_[cell] == 0) continue;
    const CellSums& theirs = other.sums_[other.slots_[cell]];
    CellSums& ours = sums_of(cell);
    ours.count += theirs.count;
    for (int c = 0; c < 4; ++c) ours.sum[c] += theirs.sum[c];
  }
}

void Census::transfer(Archive& archive) {
  std::vector<int> cells = means().cells;
  archive.list(cells, [&](int& cell) {
    archive.number(cell);
    Archive::require(cell >= 0 && cell < kCells);
    CellSums& sums = sums_of(cell);
    archive.amount(sums.count);
    std::int64_t unused = 0;  // Designers that release 0.2.0 saved have a number here.
    archive.amount(unused);
    for (std::int64_t& sum : sums.sum) {
      archive.amount(sum);
      Archive::require(sums.count > 0 && sum / sums.count <= 255);
    }
  });
}

void Survey::scale(double factor) {
  visible_pixels *= factor;
  reservoir_.scale_to(visible_pixels);
  census.scale(factor);
  for (Flat& flat : flats) flat.pixels *= factor;
  width = 0;
}

void Survey::merge(const Survey& other) {
  if (other.importance.given()) reject("a survey with an importance map cannot be merged");
  if (other.is_empty()) return;
  width = is_empty() ? other.width : 0;
  alpha.include(other.alpha);
  if (!faint) faint = other.faint;
  distinct.add(other.distinct.colors().data(), count_of(other.distinct.colors()));
  merge_flats(flats, other.flats);
  for (const Rgba mark : other.marks) {
    if (!contains(marks, mark)) marks.push_back(mark);
  }
  census.merge(other.census);
  visible_pixels += other.visible_pixels;
  reservoir_.merge(other.reservoir_);
}

void Survey::transfer(Archive& archive) {
  if (importance.given()) reject("a survey with an importance map cannot be saved");
  for (bool* kind : {&alpha.clear, &alpha.translucent, &alpha.opaque}) archive.flag(*kind);
  Colors faints = faint ? Colors{*faint} : Colors{}, seen = distinct.colors();
  for (Colors* colors : {&faints, &seen, &marks}) transfer_colors(archive, *colors);
  if (!faints.empty()) faint = faints[0];
  distinct.add(seen.data(), count_of(seen));
  archive.list(flats, [&](Flat& flat) {
    transfer_color(archive, flat.color);
    archive.amount(flat.pixels);
  });
  census.transfer(archive);
  archive.amount(visible_pixels);
  archive.amount(width);
  std::uint64_t state = random_.state();
  archive.number(state);
  random_ = Random(state);
  reservoir_.transfer(archive);
  const int sampled = count_of(reservoir_.colors());
  Archive::require(width == 0 || (sampled > 0 && sampled % width == 0));
}

}  // namespace fewhue
