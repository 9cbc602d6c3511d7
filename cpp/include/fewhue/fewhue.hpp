// fewhue: reduce an image to at most 256 colours.
//
// The same input, options and seed give the same bytes on every instruction set and thread count.
// Free functions may be called from any number of threads; an object belongs to one at a time.
// Bad arguments throw std::invalid_argument, which names the cause. Running out of memory throws
// std::bad_alloc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "export.h"

#if defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4251 4275)  // exported classes use the standard library
#endif

namespace fewhue {

// Images

// A colour with straight (not premultiplied) alpha.
struct Color {
  std::uint8_t r = 0, g = 0, b = 0, a = 255;

  friend bool operator==(Color x, Color y) {
    return x.r == y.r && x.g == y.g && x.b == y.b && x.a == y.a;
  }
  friend bool operator!=(Color x, Color y) { return !(x == y); }
};

// Always in RGBA order, whatever the order of the image.
using Palette = std::vector<Color>;

enum class Channels { grey, grey_alpha, rgb, rgba, bgr, bgra };

// Samples are in native byte order and need no alignment. Floats must lie in 0..1, give or take
// half a level, and signed integers in 0..255.
enum class Depth { uint8, uint16, float32, float64, int32, int64 };

// Borrowed pixels, at most 2^40 of them. Strides are in bytes, and may be zero or negative.
struct ImageView {
  ImageView() = default;
  // Tightly packed rows. Assign to the strides for any other layout.
  FEWHUE_API ImageView(const void* pixels, std::int64_t columns, std::int64_t rows,
                       Channels order = Channels::rgb, Depth sample = Depth::uint8);

  const void* data = nullptr;
  std::int64_t width = 0, height = 0;
  Channels channels = Channels::rgb;
  Depth depth = Depth::uint8;
  std::ptrdiff_t row_stride = 0, pixel_stride = 0, channel_stride = 0;

  // Optional weight of each pixel in palette design: width x height values in packed rows,
  // finite, not negative and not all zero.
  const float* weights = nullptr;
  // Optional, for "importance-som" alone: the caller's own map in place of importance(), in the
  // same layout, from 0 to 1. Each bin of the method's histogram takes the mean over its pixels.
  const float* importance = nullptr;
  // Optional opaque colour. Every call then reads the image as a browser would show it over that.
  std::optional<Color> background;
  // Set where the view holds a copy of the pixels, which lasts as long as any copy of the view.
  std::shared_ptr<const void> storage;
};

// An image from a pointer to each row. Evenly spaced rows are borrowed, and others are copied.
FEWHUE_API ImageView view_of_rows(const void* const* rows, std::int64_t width, std::int64_t height,
                                  Channels channels = Channels::rgb, Depth depth = Depth::uint8);
// An image that holds what fill(y, row) writes. It is called once for each row, from the top.
FEWHUE_API ImageView read_rows(const std::function<void(std::int64_t, void*)>& fill,
                               std::int64_t width, std::int64_t height,
                               Channels channels = Channels::rgb, Depth depth = Depth::uint8);

// The curves of ITU-R BT.2100.
enum class Hdr { none, pq, hlg };

// A colour space as PNG's cHRM, gAMA and cICP chunks give it. The default is sRGB.
struct RgbSpace {
  // x and y of white, red, green and blue.
  std::array<double, 8> chromaticities = {0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};
  std::optional<double> power;  // light is the level to this power; unset for sRGB's curve
  bool narrow_range = false;    // black is 16 and white is 235
  Hdr hdr = Hdr::none;          // takes the place of `power`
};

// Whether a conversion would change next to nothing.
FEWHUE_API bool is_srgb(const RgbSpace& space);

// Converts `count` packed RGB pixels in place. White stays white, colours that sRGB lacks are
// clipped, and primaries that span no colours are taken for sRGB's, as viewers take them.
// HDR is tone-mapped: light up to half of paper's 203 nits is kept, and brighter light rolls off.
FEWHUE_API void convert_to_srgb(std::uint8_t* rgb, std::int64_t count, const RgbSpace& space);
// The same from 16 bits a sample, which HDR needs if it is not to come out in bands.
FEWHUE_API void convert_to_srgb(const std::uint16_t* rgb, std::int64_t count, const RgbSpace& space,
                                std::uint8_t* srgb);

// A generated picture to try things on, as packed RGB. It has what makes quantization hard: long
// gradients, shaded objects, fine texture, and one small accent, a green sail.
constexpr int kSampleWidth = 640, kSampleHeight = 400;
FEWHUE_API std::vector<std::uint8_t> sample_image();

// Options

// Where the distance between colours is measured. `rgb` gives the least squared error;
// `perceptual` looks better. Both measure a translucent colour as seen over black and over white.
enum class Space { rgb, perceptual };

enum class Dither { none, floyd_steinberg, atkinson, bayer, blue_noise };

// What becomes of alpha in quantize(), remap() and palette design. Animations take `blend` alone.
enum class Alpha {
  blend,  // error is measured as seen over black and over white; colour under alpha 0 is ignored
  // Alpha is cut at 128, and entry 0 is clear, used or not. A clear entry of `keep`, or of a given
  // palette, moves to the front, and else one is put there. Translucent entries are refused.
  binary,
  // Colour counts alike at every alpha, also 0, as it does in a filtered texture. Clear,
  // translucent and opaque pixels each have entries of their own; the translucent ones are found by
  // k-means over the four channels, and not dithered. A given palette with no clear entry gets a
  // clear copy of each entry if it needs them. There is no `start`, `target_psnr` or `history`.
  independent,
  // As `blend`, but the palette need not make room: `keep` may fill it, and remap() never adds to
  // it. Pixels that have no entry of their alpha take the nearest that there is.
  nearest,
};

// Thrown when Options::progress returns false.
class FEWHUE_API Cancelled : public std::exception {
 public:
  const char* what() const noexcept override;
};

// The value of a method's option: a number, or one of its choices.
struct OptionValue : std::variant<double, std::string> {
  OptionValue() = default;
  // The variant alone would refuse an integer, as narrowing.
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  OptionValue(Number number) : variant(static_cast<double>(number)) {}
  OptionValue(std::string choice) : variant(std::move(choice)) {}
  OptionValue(const char* choice) : variant(std::string(choice)) {}
  OptionValue(std::variant<double, std::string> value) : variant(std::move(value)) {}
};

struct Method;

// A name from methods(). A program links the published methods only if it makes one of these from
// text, so assign the whole name, and do not edit it in place.
class MethodName : public std::string {
 public:
  MethodName() : std::string("auto") {}
  FEWHUE_API MethodName(std::string_view name);
  MethodName(const std::string& name) : MethodName(std::string_view(name)) {}
  MethodName(const char* name) : MethodName(std::string_view(name)) {}

 private:
  friend const Method& find_method(const MethodName& name);
  const Method& (*look_up_)(const std::string&) = nullptr;
};

struct Options {
  // Palette design.
  int colors = 256;  // 1..256, an upper bound
  MethodName method;
  std::map<std::string, OptionValue> method_options;
  Palette start;  // go on learning from this palette; see MethodInfo::warm_start
  Palette keep;   // these come out exactly, first in the palette, in this order
  std::array<int, 4> bits = {8, 8, 8, 8};  // RGBA entries lie on round(q * 255 / (2^bits - 1))
  std::uint64_t seed = 0;

  // quantize() alone: use the fewest colours, up to `colors`, that reach this PSNR in dB. Flat
  // background that comes out exactly is not counted, so it cannot hide the subject's error.
  std::optional<double> target_psnr;
  // quantize() alone: fill Result::history, at the cost of mapping the image once an iteration.
  bool history = false;

  // PaletteDesigner alone: every image counts alike whatever its size, and not every pixel.
  bool equal_weights = false;

  Alpha alpha = Alpha::blend;

  // Unset: perceptual for "auto", rgb for the published methods.
  std::optional<Space> space;

  // Mapping.
  Dither dither = Dither::none;
  std::optional<double> dither_strength;  // 0..1; unset adapts to the image
  bool linear_light = false;              // dither preserves light, not sRGB code values

  int threads = 0;  // 0: one for each core, up to 8. Small images use one.

  // Called often, on the calling thread, with the fraction done. Return false to cancel.
  // An exception that it throws reaches the caller.
  std::function<bool(double)> progress;

  // quantize() and remap(): fill Result::mse.
  bool measure = false;
  // remap() alone: the palette was designed for this image, so dither as quantize() would.
  bool fitted = false;

  // quantize() and remap(): if not 0, each tile uses one of so many palettes, as on a game console.
  // They stand one after another in the result's palette, which has at most 256 entries. Alpha is
  // cut at 128, and with Alpha::binary entry 0 of each palette is clear.
  // - quantize() designs each with `colors` entries: the clear one if the image needs it, those of
  //   `keep`, and the rest from dark to light, the last repeated if there is room. Art that fits
  //   such palettes comes back unchanged, if a short search finds them. Of the methods' options
  //   only "effort" counts, and there is no `start`, `target_psnr` or `history`.
  // - remap() cuts the given palette into equal parts.
  int palettes = 0;
  int tile_width = 8, tile_height = 8;
};

// Quantizing

struct Result {
  Palette palette;
  std::vector<std::uint8_t> indices;   // packed rows; empty if the caller gave a buffer
  std::vector<std::int64_t> counts;    // pixels for each entry
  int iterations = 0;                  // 0 if no iterative method ran
  bool converged = true;               // false if the method stopped at max_iterations
  std::optional<bool> target_reached;  // set if there was a target_psnr
  std::vector<double> history;         // the undithered MSE after each iteration, if asked for
  // If asked for: the mean squared error, summed over RGB, as seen over black or white, whichever
  // is worse. Flat background that comes out exactly is not counted. It is from about 16,000
  // pixels.
  std::optional<double> mse;
  std::vector<std::uint8_t> tile_palettes;  // with Options::palettes, each tile's, in packed rows
};

// Designs a palette and maps the image to it. Undithered, each pixel gets its nearest entry;
// but in the perceptual space a grey pixel takes a neutral entry in place of a clearly coloured
// one.
//
// An image with no more than `colors` colours comes back unchanged. No entry is a duplicate, and
// none but a kept one is unused. After the kept entries come the clear one, the translucent ones
// and the opaque ones. With two colours or more, alpha 0 and 255 survive exactly; the colour under
// alpha 0 is ignored.
//
// If `indices` is given, its width x height bytes are filled in place of Result::indices.
FEWHUE_API Result quantize(const ImageView& image, const Options& options,
                           std::uint8_t* indices = nullptr);
// The same with the default options. A program that calls only this links the least code.
FEWHUE_API Result quantize(const ImageView& image);

// The palette phase of quantize() alone. If any pixel has alpha under 128 and `colors` leaves room,
// an entry is clear or translucent, so that remap() need not append one.
FEWHUE_API Palette design_palette(const ImageView& image, const Options& options = {});

// Maps the image to `palette`, which keeps its order and its unused entries; ties go to the lowest
// index. If the palette has no translucent entry, alpha is cut at 128. If the image then has clear
// pixels and the palette no clear entry, one is appended. Design options are ignored.
FEWHUE_API Result remap(const ImageView& image, const Palette& palette, const Options& options = {},
                        std::uint8_t* indices = nullptr);

// The colour importance of each pixel as "importance-som" computes it, in packed rows: the square
// root of its bin's frequency over the largest, and 0 if it is clear. Of the options, that method's
// `method_options`, `space`, `seed` and `progress` count.
FEWHUE_API std::vector<float> importance(const ImageView& image, const Options& options = {});

struct Design {
  Palette palette;
  // As Result::mse without dither, but of the pixels that the design saw, among which smooth areas
  // may count more. It is 0 only if the palette has every colour.
  double mse = 0;
};

// One palette for many images of any sizes, in one pass and bounded memory.
class FEWHUE_API PaletteDesigner {
 public:
  explicit PaletteDesigner(const Options& options = {});
  PaletteDesigner(PaletteDesigner&&) noexcept;
  PaletteDesigner& operator=(PaletteDesigner&&) noexcept;
  ~PaletteDesigner();

  // The image is not needed after the call.
  void add(const ImageView& image);
  // As if it were added so many `times`, which need not be whole.
  void add_repeated(const ImageView& image, double times);
  // The palette of all images added so far; there must be one.
  Palette palette() const;
  // The same under other options, and with its error. It has about the fewest colours that leave no
  // more than `enough_mse`. `alpha` must be the designer's own, and not `independent`.
  Design design(const Options& options, double enough_mse = 0) const;

  // Takes in all that another designer with the same options has seen. The same merges in the same
  // order give the same palette. Neither this nor save() works after an importance map.
  void merge(const PaletteDesigner& other);
  // What has been seen, for another process or machine with this version: colour samples and
  // counts, of bounded size.
  std::vector<std::uint8_t> save() const;
  // Replaces what has been seen by what save() gave under the same options.
  void load(const std::uint8_t* saved, std::size_t size);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct DominantColor {
  Color color;       // opaque
  double share = 0;  // of the visible pixels, each weighted by its alpha
};

// Finds the main colours of one or more images, in one pass and bounded memory. Unlike a palette,
// they favour neither small accents nor smooth areas.
class FEWHUE_API ColorTally {
 public:
  // Of the options, `colors`, `space` (rgb if unset), `seed` and `progress` count.
  explicit ColorTally(const Options& options);
  ColorTally(ColorTally&&) noexcept;
  ColorTally& operator=(ColorTally&&) noexcept;
  ~ColorTally();

  void add(const ImageView& image);
  // Largest share first: exactly `colors` where the visible pixels have that many, and none if
  // there are no visible pixels.
  std::vector<DominantColor> dominant_colors() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Files

// `best` takes several times as long, for a slightly smaller file.
enum class Effort { normal, best };

// An ancillary chunk, such as "iCCP" or "tEXt", without its length and checksum.
struct PngChunk {
  std::string type;
  std::vector<std::uint8_t> data;
};

// A piece of text, named by its PNG keyword, such as "Copyright" or "XML:com.adobe.xmp".
struct Note {
  std::string keyword;             // 1 to 79 bytes of Latin-1
  std::string text;                // UTF-8; other bytes are stored as Latin-1
  std::optional<PngChunk> stored;  // if it came from a PNG: what a PNG gets, as it is
};

// What travels with the pixels. A PNG holds all of it, and a GIF only the text, without keywords.
struct Tags {
  // The colour tags, in their order of precedence.
  std::optional<std::array<std::uint8_t, 4>> cicp;
  std::vector<std::uint8_t> icc_profile;
  std::optional<std::uint8_t> srgb_intent;
  std::optional<double> gamma;                          // about 0.45, as in a gAMA chunk
  std::optional<std::array<double, 8>> chromaticities;  // as in RgbSpace

  std::optional<std::array<double, 2>> dpi;  // across and down
  std::vector<Note> text;

  // For HDR, beside `cicp`: the data of PNG's mDCV and cLLI chunks, or nothing.
  std::vector<std::uint8_t> mastering_display, light_levels;
};

// The space that the colour tags give. It is unset if only the profile can tell, or if `cicp` names
// a space that we do not know. HDR is among those unless you ask to `tone_map` it.
FEWHUE_API std::optional<RgbSpace> rgb_space(const Tags& tags, bool tone_map = false);

// Adds tags to a PNG or GIF that lacks them, or to its first bytes if they hold the whole header.
FEWHUE_API std::vector<std::uint8_t> with_tags(std::vector<std::uint8_t> file, const Tags& tags);

struct PngOptions {
  Effort effort = Effort::normal;
  std::vector<PngChunk> chunks;  // each is written where the format wants it, and else in order
  int threads = 0;               // these two are as in Options
  std::function<bool(double)> progress;
  Tags tags;
};

// An indexed PNG of width x height indices in packed rows. The palette is written as it is.
FEWHUE_API std::vector<std::uint8_t> encode_png(const Palette& palette, const std::uint8_t* indices,
                                                std::int64_t width, std::int64_t height,
                                                const PngOptions& options = {});

// A grey PNG of these levels. At 8 bits they are its samples, as the reader of a mask expects. With
// `least_bits` of 1, 2 or 4, it has the fewest bits from there that show them exactly.
FEWHUE_API std::vector<std::uint8_t> encode_grey_png(const std::uint8_t* levels, std::int64_t width,
                                                     std::int64_t height,
                                                     const PngOptions& options = {},
                                                     int least_bits = 8);

// A still GIF, at most 65535 pixels a side. The palette keeps its order. Alpha is cut at 128, and
// all clear pixels take the first clear entry.
FEWHUE_API std::vector<std::uint8_t> encode_gif(const Palette& palette, const std::uint8_t* indices,
                                                std::int64_t width, std::int64_t height);

// Fills `pixels` with the entry of each of width x height indices: packed RGBA, or else RGB.
FEWHUE_API void expand_indices(const Palette& palette, const std::uint8_t* indices,
                               std::int64_t width, std::int64_t height, bool with_alpha,
                               std::uint8_t* pixels);

// `lightness` is dark to light, `hue` is the greys and then red through green to blue, and `count`
// is the most used first. Clear entries come before all others, and ties keep their order.
enum class PaletteOrder { lightness, hue, count };

// The same picture with its palette in order. If `sorted` is given, it is filled in place of
// Result::indices; it may be `indices` itself.
FEWHUE_API Result sort_palette(const Palette& palette, const std::uint8_t* indices,
                               std::int64_t width, std::int64_t height, PaletteOrder order,
                               std::uint8_t* sorted = nullptr);

// Displays
//
// `bits` is 1, 2, 4 or 8 for each pixel, or 0 for the fewest that hold the palette.

// Rows from the top, each padded with zeros to a whole byte, with the first pixel in the high bits.
FEWHUE_API std::vector<std::uint8_t> pack_indices(const Palette& palette,
                                                  const std::uint8_t* indices, std::int64_t width,
                                                  std::int64_t height, int bits = 0);

// C source with the packed rows, the palette and the sizes. Any `name` gives valid identifiers.
FEWHUE_API std::vector<std::uint8_t> encode_c_header(const Palette& palette,
                                                     const std::uint8_t* indices,
                                                     std::int64_t width, std::int64_t height,
                                                     const std::string& name, int bits = 0);

// A binary PBM of an opaque picture that uses at most two colours. The darker becomes black.
FEWHUE_API std::vector<std::uint8_t> encode_pbm(const Palette& palette, const std::uint8_t* indices,
                                                std::int64_t width, std::int64_t height);

// An uncompressed BMP of an opaque picture, at 1, 4 or 8 bits. `dpi` is across and down.
FEWHUE_API std::vector<std::uint8_t> encode_bmp(const Palette& palette, const std::uint8_t* indices,
                                                std::int64_t width, std::int64_t height,
                                                int bits = 0,
                                                const std::array<double, 2>& dpi = {96, 96});

// Compressing

enum class Format { png, gif };

// The file that the pixels came from, if compress() is to know it. It is borrowed.
struct InputFile {
  // The file as it could stand in for the result: in the same format, with the same tags.
  const std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  // If it is indexed: its entries, and its indices in packed rows. A lossless result keeps both.
  Palette palette;
  const std::uint8_t* indices = nullptr;
};

struct CompressOptions {
  // The SSIMULACRA2 score to reach, 0..100; 100 is `lossless`. A GIF, or a file that needs a
  // palette, comes as near as a palette can. Unset: as good as a plain dithered palette image, but
  // no better than the eye can tell.
  std::optional<double> quality;
  // The best picture that fits, but no better than `quality` if both are set.
  std::optional<std::int64_t> max_bytes;
  int colors = 256;  // an upper bound on a palette; fewer imply `needs_palette`
  Effort effort = Effort::normal;
  Palette keep;  // these four are as in Options
  std::uint64_t seed = 0;
  int threads = 0;
  std::function<bool(double)> progress;
  std::vector<PngChunk> chunks;  // as in PngOptions; they count toward max_bytes
  Format format = Format::png;   // a GIF cuts alpha at 128, and takes no chunks
  Tags tags;                     // They count toward max_bytes too.
  // With `quality`: a palette that reaches this score will do, though it misses `quality`.
  std::optional<double> least_quality;
  // Keeps every sample, at 8 or 16 bits, and the colour under alpha 0.
  bool lossless = false;
  InputFile input;
  bool needs_palette = false;  // asks for a palette, and so for loss
};

// How good a compressed picture or animation is.
struct Verdict {
  // By ssimulacra2(), of a picture whose sides are mirrored out to at least 64 pixels. For an
  // animation, the mean of the frames'.
  double score = 100;
  bool lossless = false;     // whether every visible pixel keeps its samples
  bool input_stays = false;  // whether nothing beats InputFile::bytes
};

struct Compressed {
  std::vector<std::uint8_t> bytes;  // a copy of the input's, if that stays
  int colors = 0;                   // in the palette; 0 for a file without one, and for the input
  bool lossless = false;            // these three are as in Verdict
  double score = 100;
  bool input_stays = false;
};

// Thrown if no file fits max_bytes.
class FEWHUE_API OverBudget : public std::invalid_argument {
 public:
  OverBudget(const std::string& message, std::int64_t smallest);
  ~OverBudget() override;

  std::int64_t smallest_bytes;  // of any file that could be made
};

// The smallest file that looks right, and never a larger one than the input.
//
// What already fits stays. Unless `quality`, `max_bytes` or a palette asks for loss, the pixels are
// kept if they have at most 256 colours, if they are grey, at 8 or 16 bits, or if loss would save
// next to nothing. They are also kept if they came from compress() and the request is no stricter.
//
// Otherwise each pixel is chosen for its error and for the bits that it costs. Flat areas, kept
// colours and alpha 0 and 255 stay exact. The result is checked for its score and for its worst
// spot, and where it falls short it gets more bytes.
FEWHUE_API Compressed compress(const ImageView& image, const CompressOptions& options = {});

// Animation

struct AnimationOptions : Options {
  // About the squared error, in RGB levels, that repainting a pixel must gain to be worth its
  // bytes. More makes smaller files. Unset: a value that suits the space, and 0 for a frame with
  // few enough colours to be shown exactly. Whatever the slack, a pixel that does not change in the
  // source does not change on screen. A flat background, which is one colour over at least 1% of
  // the frame, gets no slack.
  //
  // Entries are also chosen for their bytes, as by compress(), and the dither sets how much error
  // they pass on. That is off with an ordered dither, a slack of 0, `palette`, `linear_light` or
  // Space::rgb: a pixel that is repainted then gets the entry that the dither gives it.
  std::optional<double> slack;
  // One palette for all frames, with the alpha rules of remap(); a GIF cuts its alpha at 128.
  // Empty: each frame has its own, which goes on from the one before.
  Palette palette;
  // GIF's repeat count: 0 is for ever, and unset plays once.
  std::optional<int> loop = 0;
};

struct AnimationFileOptions : AnimationOptions {
  Format format = Format::gif;  // png is APNG
  // As in CompressOptions; the score is the mean of the frames'. With a quality and a free palette
  // of 256 colours, no frame falls far below it. Either has entries chosen for their bytes, and
  // cannot go with `slack`. If no file fits, OverBudget suggests a width and a rate.
  std::optional<double> quality;
  std::optional<std::int64_t> max_bytes;
  // Without those two, whether frames that could be shown exactly may lose as others do, as when a
  // GIF is to be made smaller. Frames of at most 64 colours still do not.
  bool trade_exact_frames = false;
  std::vector<PngChunk> chunks;         // for an APNG; they count toward max_bytes
  Tags tags;                            // So do these.
  std::optional<double> least_quality;  // these three are as in CompressOptions
  bool lossless = false;
  InputFile input;
  // An APNG has no palette where a goal is then better met, unless this is set or an option of
  // palette design is.
  bool needs_palette = false;
  // A frame that changes nothing on screen gives its time to the one before.
  bool merges_frames = false;
  // Follow compress(): trade exact frames, merge frames, check every frame's score, keep the pixels
  // where loss would save next to nothing, and mark a lossy file so that a second run leaves it.
  bool compresses = false;
};

// Writes a GIF or an APNG as the two classes below do, in as many passes over the frames as a
// quality, a budget or the design of an APNG's palette needs. For a GIF, memory does not grow with
// the frames. After an exception other than std::invalid_argument, start a new encoder.
//
//   while (!encoder.is_done()) {
//     for (const Frame& frame : frames) write(encoder.add(frame.view, frame.milliseconds));
//     write(encoder.finish_pass());
//   }
class FEWHUE_API AnimationEncoder {
 public:
  explicit AnimationEncoder(const AnimationFileOptions& options);
  AnimationEncoder(AnimationEncoder&&) noexcept;
  AnimationEncoder& operator=(AnimationEncoder&&) noexcept;
  ~AnimationEncoder();

  // Whether the same frames may be needed more than once.
  bool takes_passes() const;
  bool is_done() const;
  // Once it is false, the rest of this pass's frames may be left out.
  bool wants_frames() const;
  // Both return the next bytes of the file, if there are any yet.
  std::vector<std::uint8_t> add(const ImageView& frame, double milliseconds);
  std::vector<std::uint8_t> finish_pass();
  // Once it is done, if the options have a goal or `compresses`.
  std::optional<Verdict> verdict() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Streams a GIF; memory does not grow with the number of frames. Alpha is cut at 128. A frame gets
// at most 255 designed colours, as one index means "unchanged"; one with exactly 256 keeps them.
// Frames have one size, at most 65535 a side. Each is read once, and all other work keeps to the
// rectangle that changed. After an exception other than std::invalid_argument, start a new encoder.
class FEWHUE_API GifEncoder {
 public:
  explicit GifEncoder(const AnimationOptions& options = {});
  GifEncoder(GifEncoder&&) noexcept;
  GifEncoder& operator=(GifEncoder&&) noexcept;
  ~GifEncoder();

  // Both return the next bytes of the file. GIF counts in 10 ms, so the running total is rounded.
  // Players slow down frames under 20 ms; one that would be so short is skipped, unless it is the
  // first or the last, and the next gets its time. A duration of 0 means 100 ms, as in a browser.
  std::vector<std::uint8_t> add(const ImageView& frame, double milliseconds);
  std::vector<std::uint8_t> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Writes an APNG with AnimationOptions::palette, which PaletteDesigner can make. Frames have one
// size, and each is read once and compressed as it comes. The file is handed over at the end,
// because it starts with the number of frames.
class FEWHUE_API ApngEncoder {
 public:
  explicit ApngEncoder(const AnimationOptions& options);
  ApngEncoder(ApngEncoder&&) noexcept;
  ApngEncoder& operator=(ApngEncoder&&) noexcept;
  ~ApngEncoder();

  // Browsers slow down frames under 11 ms; one that would be so short is skipped, unless it is the
  // first or the last, and the next gets its time. A duration of 0 means 100 ms, as in a browser.
  void add(const ImageView& frame, double milliseconds);
  std::vector<std::uint8_t> finish(const std::vector<PngChunk>& chunks = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The rectangle of a frame that replaces the same part of the frame before; never empty.
struct Patch {
  std::int64_t x = 0, y = 0, width = 0, height = 0;
  std::vector<std::uint8_t> indices;
};

// Maps frames to AnimationOptions::palette without flicker, for formats such as APNG. Design
// options are checked, and the method sets the default space. Timing is the caller's: browsers show
// an APNG frame of under 11 ms for 100 ms.
class FEWHUE_API FrameMapper {
 public:
  explicit FrameMapper(const AnimationOptions& options);
  FrameMapper(FrameMapper&&) noexcept;
  FrameMapper& operator=(FrameMapper&&) noexcept;
  ~FrameMapper();

  // The first patch is the whole frame.
  Patch add(const ImageView& frame);
  // The given palette, with a clear entry appended if some frame needed one.
  Palette palette() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Measuring

// Summed over three channels (one, if both images are grey) and averaged over pixels, in 8-bit
// levels. With alpha, the mean of the errors seen over black and over white.
struct Difference {
  double mae = 0, mse = 0;
  double psnr = 0;  // dB; infinite for equal images
};
// Of the options, `progress` counts.
FEWHUE_API Difference difference(const ImageView& a, const ImageView& b,
                                 const Options& options = {});

// The mean CIEDE2000 of two sRGB images under D65; about 1 is just noticeable. With alpha, the mean
// of the differences seen over black and over white. It is the same on every machine. Of the
// options, `progress` counts.
FEWHUE_API double delta_e(const ImageView& a, const ImageView& b, const Options& options = {});
// The CIEDE2000 of two colours, each given as L*, a* and b* of at most 1000 either way.
FEWHUE_API double ciede2000(const std::array<double, 3>& a, const std::array<double, 3>& b);

// How good `shown` looks, by Jon Sneyers's SSIMULACRA2 2.1: 100 if it equals the original, 90 if it
// cannot be told from it, 70 high, 50 medium, and no lower bound. An original with an alpha channel
// gets the worse of its scores over a dark and a light grey; otherwise `shown` is seen over mid
// grey. With a side under 8, only the full-size scale is measured. The score is the same on every
// machine. Of the options, `threads` and `progress` count.
FEWHUE_API double ssimulacra2(const ImageView& original, const ImageView& shown,
                              const Options& options = {});

// Introspection

struct OptionInfo {
  std::string name, summary;
  std::optional<OptionValue> default_value;  // unset: the method chooses, as the summary says
  double minimum = 0, maximum = 0;           // inclusive, for a number
  bool integer = false;
  std::vector<std::string> choices;  // empty for a number
};

struct MethodInfo {
  std::string name, summary, reference;
  bool warm_start = false;  // whether it takes Options::start
  std::vector<OptionInfo> options;
  Space space = Space::rgb;  // where it works if Options::space is unset
};

FEWHUE_API std::vector<MethodInfo> methods();

// "scalar", "sse2", "avx2", "avx512" or "neon": the best that the CPU has, or the one that the
// environment variable FEWHUE_SIMD names at first use. If this CPU lacks that one, every call that
// handles pixels throws std::invalid_argument.
FEWHUE_API std::string simd_level();

}  // namespace fewhue

#if defined(_MSC_VER)
#pragma warning(pop)
#endif
