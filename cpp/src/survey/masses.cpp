#include "survey/masses.hpp"

#include <cmath>
#include <utility>

#include "base/hash.hpp"

namespace fewhue {
namespace {

constexpr std::int64_t kMostListed = 1 << 22;  // 16 MB
constexpr int kMostTableBits = 19;

bool all_opaque(const AlphaKinds& kinds) { return !kinds.clear && !kinds.translucent; }

}  // namespace

void Masses::add(const Image& image, Job& job) {
  Colors& list = listed_.colors;
  const float* weights = image.weights();
  const std::int64_t total = static_cast<std::int64_t>(list.size()) + image.size();
  if (slots_.empty()) {
    if (total > kMostListed || weights != nullptr || !all_opaque(image.alpha_kinds(job))) {
      start_table();
    } else if (list.empty()) {
      list.reserve(total);
    }
  }
  RunOf<Rgba> pixels;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, pixels.data());
    if (slots_.empty()) {
      // Checked already, but another thread may have written since.
      for (int i = 0; i < count; ++i) pixels[i] |= kOpaqueBits;
      list.insert(list.end(), pixels.begin(), pixels.begin() + count);
      return;
    }
    for (int i = 0; i < count; ++i) {
      const double mass = alpha(pixels[i]) * (weights != nullptr ? double{weights[start + i]} : 1);
      if (mass > 0 && std::isfinite(mass)) add(pixels[i] | kOpaqueBits, mass);
    }
  });
}

const WeightedColors& Masses::contents(WeightedColors& spare) const {
  if (slots_.empty()) return listed_;
  for (const Slot& slot : slots_) {
    if (slot.color == kClear) continue;
    spare.colors.push_back(slot.color);
    spare.masses.push_back(slot.mass);
  }
  return spare;
}

void Masses::start_table() {
  slots_.resize(std::size_t{1} << bits_);
  for (const Rgba color : std::exchange(listed_.colors, {})) add(color, alpha(color));
}

void Masses::add(Rgba color, double mass) {
  Slot& slot = slots_[find_slot(color & compared_, bits_, [&](auto at) {
    return ((slots_[at].color ^ color) & (compared_ | kOpaqueBits)) == 0 ||
           slots_[at].color == kClear;
  })];
  slot.mass += mass;
  if (slot.color != kClear) return;
  slot.color = color;
  if (++used_ > slots_.size() / 2) make_room();
}

void Masses::make_room() {
  WeightedColors old;
  contents(old);
  if (bits_ < kMostTableBits) {
    bits_ += 3;
  } else {
    compared_ &= compared_ << 1 & 0xFEFEFEU;
  }
  slots_.assign(std::size_t{1} << bits_, {});
  used_ = 0;
  for (std::size_t i = 0; i < old.colors.size(); ++i) add(old.colors[i], old.masses[i]);
}

}  // namespace fewhue
