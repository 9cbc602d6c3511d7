// One palette for many images, which may be surveyed in many places.
#include <fewhue/fewhue.hpp>

#include <utility>

#include "base/util.hpp"
#include "formats/checksums.hpp"
#include "palette/design.hpp"
#include "palette/enough.hpp"
#include "palette/independent.hpp"
#include "survey/archive.hpp"

namespace fewhue {
namespace {

constexpr std::uint64_t kSavedFormat = 1;  // raise it when any transfer() changes
// With equal weights, every image counts as this many pixels: those of a common picture, for which
// the thresholds on accents were chosen.
constexpr double kEqualPixels = 1 << 18;
constexpr double kMostTimes = 0x1p32;  // a survey's masses are floats

Request request_for_remap(const Options& options) {
  Request request(options);
  if (options.target_psnr) reject("target_psnr needs the mapped image, so only quantize takes it");
  request.for_remap = true;
  return request;
}

}  // namespace

struct PaletteDesigner::State {
  explicit State(const Options& given)
      : options(given),
        request(request_for_remap(given)),
        surveys(layered() ? kLayers.size() : 1, Survey(request.sampling(), request.seed)) {}

  bool layered() const { return options.alpha == Alpha::independent; }

  void add(Image image, Job& job) {
    if (options.alpha == Alpha::binary) image.cut_alpha(kAlphaCut);
    if (layered()) {
      survey_layers(surveys, image, job);
    } else {
      surveys[0].add(image, job);
    }
    empty = false;
  }

  void merge(const State& other) {
    for (std::size_t i = 0; i < surveys.size(); ++i) surveys[i].merge(other.surveys[i]);
    empty = empty && other.empty;
  }

  // What surveys must share to be merged.
  std::vector<int> terms() const {
    const Sampling sampling = request.sampling();
    const auto bit = [](bool on) { return on ? 1 : 0; };
    return {sampling.size,
            bit(sampling.flats),
            bit(sampling.favour_smooth),
            sampling.census_from.value_or(-1),
            bit(sampling.marks),
            bit(options.equal_weights),
            static_cast<int>(options.alpha)};
  }

  void check_terms(const std::vector<int>& other) const {
    if (other != terms()) reject("the surveys were taken with different options");
  }

  void require_images() const {
    if (empty) reject("there are no images to design a palette for");
  }

  void transfer(Archive& archive) {
    std::uint64_t format = kSavedFormat;
    archive.number(format);
    Archive::require(format == kSavedFormat);
    std::vector<int> saved = terms();
    archive.list(saved, [&](int& term) { archive.number(term); });
    check_terms(saved);
    archive.flag(empty);
    for (Survey& survey : surveys) survey.transfer(archive);
  }

  Options options;
  Request request;
  std::vector<Survey> surveys;
  bool empty = true;
};

PaletteDesigner::PaletteDesigner(const Options& options)
    : state_(std::make_unique<State>(options)) {}
PaletteDesigner::PaletteDesigner(PaletteDesigner&&) noexcept = default;
PaletteDesigner& PaletteDesigner::operator=(PaletteDesigner&&) noexcept = default;
PaletteDesigner::~PaletteDesigner() = default;

void PaletteDesigner::add(const ImageView& view) { add_repeated(view, 1); }

void PaletteDesigner::add_repeated(const ImageView& view, double times) {
  if (!(times >= 1 / kMostTimes && times <= kMostTimes)) reject("times must be from 2^-32 to 2^32");
  Job job(state_->options);
  job.begin_stage(0.3);
  const Image image(view, job);
  const bool equal = state_->options.equal_weights;
  if (!equal && times == 1) return state_->add(image, job);
  State alone(state_->options);
  alone.add(image, job);
  double pixels = 0;
  for (const Survey& survey : alone.surveys) pixels += survey.visible_pixels;
  if (equal && pixels > 0) times *= kEqualPixels / pixels;
  for (Survey& survey : alone.surveys) survey.scale(times);
  state_->merge(alone);
}

void PaletteDesigner::merge(const PaletteDesigner& other) {
  if (&other == this) reject("a survey cannot be merged with itself");
  state_->check_terms(other.state_->terms());
  state_->merge(*other.state_);
}

std::vector<std::uint8_t> PaletteDesigner::save() const {
  Archive archive;
  State(*state_).transfer(archive);
  std::uint32_t checksum = crc32_of(archive.written().data(), archive.written().size());
  archive.number(checksum);
  return std::move(archive.written());
}

void PaletteDesigner::load(const std::uint8_t* saved, std::size_t size) {
  std::uint32_t checksum = 0;
  Archive::require(saved != nullptr && size > sizeof checksum);
  size -= sizeof checksum;
  Archive(saved + size, sizeof checksum).number(checksum);
  Archive::require(checksum == crc32_of(saved, size));
  auto loaded = std::make_unique<State>(state_->options);
  Archive archive(saved, size);
  loaded->transfer(archive);
  state_ = std::move(loaded);
}

Palette PaletteDesigner::palette() const {
  state_->require_images();
  Job job(state_->options, 0.3);
  const Request& request = state_->request;
  const DesignedPalette designed =
      state_->layered() ? design_layers(state_->surveys, request, job)
                        : fewhue::design(state_->surveys[0], request, request.colors, job);
  job.finish();
  return public_palette(designed.palette, request);
}

Design PaletteDesigner::design(const Options& options, double enough_mse) const {
  state_->require_images();
  if (options.alpha != state_->options.alpha || state_->layered())
    reject("alpha must be the designer's own, and not independent");
  if (!(enough_mse >= 0)) reject("enough_mse must not be negative");
  Job job(options);
  job.begin_stage(0);
  Design found = design_enough(state_->surveys[0], request_for_remap(options), enough_mse, job);
  job.finish();
  return found;
}

Palette design_palette(const ImageView& image, const Options& options) {
  PaletteDesigner designer(options);
  designer.add(image);
  return designer.palette();
}

}  // namespace fewhue
