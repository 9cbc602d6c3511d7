#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/hash.hpp"
#include "base/util.hpp"
#include "map/nearest.hpp"
#include "palette/entries.hpp"
#include "palette/request.hpp"

namespace fewhue {
namespace {

// The mass of each colour. When there are too many, colours that differ only in their low bits
// share the count of the first; 6 bits a channel always fit.
class Masses {
 public:
  struct Mass {
    Rgba color = kClear;  // opaque when in use
    double mass = 0;
  };

  void add(Rgba color, double mass) {
    const std::uint32_t at = find_slot(color & compared_, bits_, [&](auto slot) {
      return bins_[slot].color == kClear || ((bins_[slot].color ^ color) & compared_) == 0;
    });
    bins_[at].mass += mass;
    if (bins_[at].color != kClear) return;
    bins_[at].color = color;
    if (++used_ > bins_.size() / 2) make_room();
  }

  std::vector<Mass> bins() const {
    std::vector<Mass> used = bins_;
    erase_where(used, [](const Mass& bin) { return bin.color == kClear; });
    return used;
  }

 private:
  static constexpr int kMostBits = 19;

  void make_room() {
    const std::vector<Mass> old = bins();
    if (bits_ < kMostBits) {
      bits_ += 3;
    } else {
      compared_ &= compared_ << 1 & 0xFEFEFEU;
    }
    bins_.assign(std::size_t{1} << bits_, {});
    used_ = 0;
    for (const Mass& bin : old) add(bin.color, bin.mass);
  }

  int bits_ = 10;
  Rgba compared_ = 0xFFFFFF;
  std::size_t used_ = 0;
  std::vector<Mass> bins_ = std::vector<Mass>(std::size_t{1} << bits_);
};

Options relevant(const Options& given) {
  Options options;
  options.colors = given.colors;
  options.space = given.space.value_or(Space::rgb);
  options.seed = given.seed;
  options.progress = given.progress;
  options.method_options = {{"effort", std::string("best")}};
  return options;
}

}  // namespace

struct ColorTally::State {
  explicit State(const Options& given) : options(relevant(given)), request(options) {}

  Options options;
  Request request;
  Masses histogram;
};

ColorTally::ColorTally(const Options& options) : state_(std::make_unique<State>(options)) {}
ColorTally::ColorTally(ColorTally&&) noexcept = default;
ColorTally& ColorTally::operator=(ColorTally&&) noexcept = default;
ColorTally::~ColorTally() = default;

void ColorTally::add(const ImageView& view) {
  Job job(state_->options);
  const Image image(view, job);
  RunOf<Rgba> pixels;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    image.read(start, count, pixels.data());
    for (int i = 0; i < count; ++i) {
      const double mass =
          alpha(pixels[i]) * (view.weights != nullptr ? double{view.weights[start + i]} : 1);
      // Checked already, but another thread may have written since.
      if (mass > 0 && std::isfinite(mass)) state_->histogram.add(pixels[i] | kOpaqueBits, mass);
    }
  });
}

std::vector<DominantColor> ColorTally::dominant_colors() const {
  const Request& request = state_->request;
  const std::vector<Masses::Mass> bins = state_->histogram.bins();
  if (bins.empty()) return {};
  double total = 0;
  for (const auto& bin : bins) total += bin.mass;
  Colors colors;
  std::vector<float> shares;
  for (const auto& bin : bins) {
    colors.push_back(bin.color);
    shares.push_back(static_cast<float>(bin.mass / total));
  }

  const WorkingSpace space(request.space, false);
  const Colors none, sample = resample(colors, shares, 1 << 15);
  const EntryEditor editor(sample, space, none, request.grid);
  Colors entries;
  if (count_of(colors) <= request.colors) {
    entries = colors;
  } else {
    Job job(state_->options);
    const Proposal design =
        request.method.design({sample, 1, space, request.colors, none, request.settings,
                               request.seed, job, none, nullptr});
    for (const Vec4& centre : design.centres) entries.push_back(space.color_at(centre));
    editor.tidy(entries);
  }

  // An entry without pixels makes way for a colour of the image, which has at least its own.
  const Colors witnesses(colors.begin(), colors.begin() + std::min(count_of(colors), kMaxColors));
  std::vector<DominantColor> found;
  while (count_of(found) < std::min(request.colors, count_of(colors))) {
    editor.top_up(entries, request.colors, witnesses, request.seed);
    const std::vector<std::uint8_t> indices = Mapper(entries, space, count_of(colors)).map(colors);
    std::vector<double> masses(entries.size());
    for (std::size_t i = 0; i < bins.size(); ++i) masses[indices[i]] += bins[i].mass;
    found.clear();
    Colors used;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (masses[i] == 0) continue;
      found.push_back({unpack(entries[i]), masses[i] / total});
      used.push_back(entries[i]);
    }
    entries = std::move(used);
  }
  std::stable_sort(found.begin(), found.end(), [](const DominantColor& a, const DominantColor& b) {
    return a.share > b.share;
  });
  return found;
}

}  // namespace fewhue
