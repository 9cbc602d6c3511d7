// The public operations on tags: what they say of the colours, and adding them to a file.
#include "formats/tags.hpp"

#include <algorithm>
#include <cmath>

#include "base/util.hpp"
#include "formats/gif_format.hpp"
#include "formats/png_chunks.hpp"

namespace fewhue {
namespace {

// cICP has the numbers of ITU-T H.273.
constexpr int kUnspecified = 2, kPq = 16, kHlg = 18;
// Browsers show the curves of standard-range video as they show sRGB's (13).
constexpr std::array<int, 8> kSrgbCurves = {1, 6, 7, 11, 12, 13, 14, 15};

std::optional<std::array<double, 8>> primaries_numbered(int number) {
  constexpr double kX = 0.3127, kY = 0.3290;  // D65
  switch (number) {
    case 1: return RgbSpace().chromaticities;
    case 4: return {{0.310, 0.316, 0.670, 0.330, 0.210, 0.710, 0.140, 0.080}};  // BT.470 M
    case 5: return {{kX, kY, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060}};        // BT.601, 625 lines
    case 7:                                                                     // SMPTE 240M
    case 6: return {{kX, kY, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070}};        // BT.601, 525 lines
    case 8: return {{0.310, 0.316, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049}};  // film
    case 9: return {{kX, kY, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046}};        // BT.2020
    case 11: return {{0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}};  // DCI-P3
    case 12: return {{kX, kY, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}};        // Display P3
    case 22: return {{kX, kY, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077}};        // EBU 3213
    default: return std::nullopt;
  }
}

std::optional<RgbSpace> space_numbered(const std::array<std::uint8_t, 4>& cicp, bool tone_map) {
  const auto primaries = primaries_numbered(cicp[0]);
  if (!primaries) return std::nullopt;
  RgbSpace space = {*primaries, std::nullopt, cicp[3] == 0};
  const int curve = cicp[1];
  if (curve == 4 || curve == 5 || curve == 8) {
    space.power = curve == 4 ? 2.2 : curve == 5 ? 2.8 : 1.0;
  } else if (tone_map && (curve == kPq || curve == kHlg)) {
    space.hdr = curve == kPq ? Hdr::pq : Hdr::hlg;
  } else if (!contains(kSrgbCurves, curve)) {
    return std::nullopt;
  }
  return space;
}

}  // namespace

std::optional<RgbSpace> rgb_space(const Tags& tags, bool tone_map) {
  if (const auto& cicp = tags.cicp) {
    if (auto space = space_numbered(*cicp, tone_map)) return space;
    if ((*cicp)[0] != kUnspecified && (*cicp)[1] != kUnspecified) return std::nullopt;
  }
  if (!tags.icc_profile.empty()) return std::nullopt;
  RgbSpace space;
  if (tags.srgb_intent) return space;
  space.chromaticities = tags.chromaticities.value_or(space.chromaticities);
  // Programs write a gamma of 1/2.2 to mean sRGB.
  if (tags.gamma && std::abs(*tags.gamma - 0.4545) > 0.01) space.power = 1 / *tags.gamma;
  return space;
}

bool is_srgb(const RgbSpace& space) {
  const auto& xy = space.chromaticities;
  return !space.power && !space.narrow_range && space.hdr == Hdr::none &&
         std::equal(xy.begin(), xy.end(), RgbSpace().chromaticities.begin(),
                    [](double a, double b) { return std::abs(a - b) <= 1e-3; });
}

std::vector<std::uint8_t> with_tags(std::vector<std::uint8_t> file, const Tags& tags) {
  if (starts_with(file, "GIF8")) {
    insert_gif_blocks(file, gif_text_blocks(tags));
  } else {
    insert_png_chunks(file, png_chunks(tags));
  }
  return file;
}

}  // namespace fewhue
