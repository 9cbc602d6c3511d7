// The C API, in terms of the public C++ API alone.
#include <fewhue/fewhue.h>
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/util.hpp"

namespace fewhue {
namespace {

static_assert(sizeof(Color) == sizeof(fewhue_color));
static_assert(FEWHUE_BGRA - FEWHUE_GREY == static_cast<int>(Channels::bgra) &&
              FEWHUE_BLUE_NOISE == static_cast<int>(Dither::blue_noise));

// Of the first release of fewhue_options, and of any that there will be.
constexpr std::size_t kLeastOptionsSize = offsetof(fewhue_options, user) + sizeof(void*);
constexpr std::size_t kMostOptionsSize = 4096;

constexpr fewhue_result kNoMemory = {
    FEWHUE_OUT_OF_MEMORY, "out of memory", nullptr, 0, nullptr, 0, 0, 0};

// A result, and the memory that it points to.
struct Outcome : fewhue_result {
  void set(Result result) {
    bytes = std::move(result.indices);
    entries = std::move(result.palette);
  }

  void fail(int code, const char* why) {
    *this = {};
    status = code;
    cause = why;
  }

  std::string cause;
  std::vector<std::uint8_t> bytes;
  Palette entries;
};

fewhue_options checked(const fewhue_options* given) {
  fewhue_options options = {};
  if (given == nullptr) return options;
  if (given->size < kLeastOptionsSize || given->size > kMostOptionsSize)
    reject("the size of the options must be sizeof(fewhue_options)");
  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  const std::size_t known = std::min(given->size, sizeof options);
  if (std::any_of(bytes + known, bytes + given->size, [](unsigned char byte) { return byte != 0; }))
    reject("an option needs a newer version of fewhue");
  std::memcpy(&options, given, known);
  if (options.effort != FEWHUE_NORMAL && options.effort != FEWHUE_BEST)
    reject("effort must be FEWHUE_NORMAL or FEWHUE_BEST");
  if (options.format != FEWHUE_PNG && options.format != FEWHUE_GIF)
    reject("format must be FEWHUE_PNG or FEWHUE_GIF");
  return options;
}

// Calls work(outcome, options), and turns what it throws into a status.
template <class Work>
const fewhue_result* outcome_of(const fewhue_options* options, const Work& work) noexcept try {
  auto outcome = std::make_unique<Outcome>();
  try {
    work(*outcome, checked(options));
  } catch (const OverBudget& error) {
    outcome->fail(FEWHUE_OVER_BUDGET, error.what());
  } catch (const std::invalid_argument& error) {
    outcome->fail(FEWHUE_BAD_ARGUMENT, error.what());
  } catch (const Cancelled&) {
    outcome->fail(FEWHUE_CANCELLED, "cancelled by a callback");
  } catch (const std::bad_alloc&) {
    return &kNoMemory;
  } catch (const std::exception& error) {
    outcome->fail(FEWHUE_FAILED, error.what());
  } catch (...) {
    outcome->fail(FEWHUE_FAILED, "a callback threw an exception");
  }
  outcome->message = outcome->cause.c_str();
  outcome->data = outcome->bytes.data();
  outcome->size = outcome->bytes.size();
  outcome->palette = reinterpret_cast<const fewhue_color*>(outcome->entries.data());
  outcome->colors = count_of(outcome->entries);
  return outcome.release();
} catch (const std::bad_alloc&) {
  return &kNoMemory;
}

ImageView view_of(const fewhue_image* image) {
  if (image == nullptr) reject("image is null");
  if (image->bits != 0 && image->bits != 8 && image->bits != 16) reject("bits must be 8 or 16");
  ImageView view(image->pixels, image->width, image->height,
                 static_cast<Channels>(std::max(image->channels, 0) - FEWHUE_GREY),
                 image->bits == 16 ? Depth::uint16 : Depth::uint8);
  if (image->stride != 0) view.row_stride = image->stride;
  return view;
}

Palette palette_of(const fewhue_color* colors, int count, const std::string& name) {
  if (count < 0 || count > 256) reject(name + " must have from 0 to 256 colours");
  if (count > 0 && colors == nullptr) reject(name + " is null");
  Palette palette(count);
  std::transform(colors, colors + count, palette.begin(),
                 [](fewhue_color c) { return Color{c.r, c.g, c.b, c.a}; });
  return palette;
}

template <class CoreOptions>
CoreOptions core_options(const fewhue_options& given) {
  CoreOptions options;
  if (given.colors != 0) options.colors = given.colors;
  options.keep = palette_of(given.keep, given.keep_count, "keep");
  options.threads = given.threads;
  if (given.progress != nullptr)
    options.progress = [&given](double done) { return given.progress(done, given.user) != 0; };

  if constexpr (std::is_base_of_v<Options, CoreOptions>) {
    if (given.effort == FEWHUE_BEST) options.method_options["effort"] = "best";
    options.dither = static_cast<Dither>(given.dither);
    if (given.dither_strength != 0) options.dither_strength = given.dither_strength;
  } else if (given.effort == FEWHUE_BEST) {
    options.effort = Effort::best;
  }

  if constexpr (!std::is_same_v<Options, CoreOptions>) {
    if (given.quality != 0) options.quality = given.quality;
    if (given.max_bytes != 0) options.max_bytes = given.max_bytes;
    options.format = given.format == FEWHUE_GIF ? Format::gif : Format::png;
    options.lossless = given.lossless != 0;
    options.needs_palette = given.colors != 0;
  }
  return options;
}

void animate(Outcome& outcome, fewhue_frame_source* source, void* user,
             const fewhue_options& given) {
  if (source == nullptr) reject("the source of the frames is null");
  if (given.plays < 0 || given.plays > 65536) reject("plays must be from 0 to 65536");
  auto options = core_options<AnimationFileOptions>(given);
  if (given.plays > 1) options.loop = given.plays - 1;
  if (given.plays == 1) options.loop.reset();
  AnimationEncoder encoder(options);
  while (!encoder.is_done()) {
    for (std::size_t number = 0; encoder.wants_frames(); ++number) {
      fewhue_image frame = {};
      double milliseconds = 0;
      const int answer = source(number, &frame, &milliseconds, user);
      if (answer < 0) throw Cancelled();
      if (answer == 0) break;
      append(outcome.bytes, encoder.add(view_of(&frame), milliseconds));
    }
    append(outcome.bytes, encoder.finish_pass());
  }
  if (const std::optional<Verdict> verdict = encoder.verdict()) {
    outcome.score = verdict->score;
    outcome.lossless = verdict->lossless ? 1 : 0;
  }
}

}  // namespace
}  // namespace fewhue

using namespace fewhue;

const fewhue_result* fewhue_quantize(const fewhue_image* image, const fewhue_options* options) {
  return outcome_of(options, [&](Outcome& outcome, const fewhue_options& given) {
    outcome.set(quantize(view_of(image), core_options<Options>(given)));
  });
}

const fewhue_result* fewhue_remap(const fewhue_image* image, const fewhue_color* palette,
                                  int colors, const fewhue_options* options) {
  return outcome_of(options, [&](Outcome& outcome, const fewhue_options& given) {
    outcome.set(remap(view_of(image), palette_of(palette, colors, "palette"),
                      core_options<Options>(given)));
  });
}

const fewhue_result* fewhue_compress(const fewhue_image* image, const fewhue_options* options) {
  return outcome_of(options, [&](Outcome& outcome, const fewhue_options& given) {
    Compressed file = compress(view_of(image), core_options<CompressOptions>(given));
    outcome.bytes = std::move(file.bytes);
    outcome.score = file.score;
    outcome.lossless = file.lossless ? 1 : 0;
  });
}

const fewhue_result* fewhue_animate(fewhue_frame_source* source, void* user,
                                    const fewhue_options* options) {
  return outcome_of(options, [&](Outcome& outcome, const fewhue_options& given) {
    animate(outcome, source, user, given);
  });
}

void fewhue_free(const fewhue_result* result) {
  if (result != &kNoMemory) delete static_cast<const Outcome*>(result);
}
