#include "formats/display.hpp"

#include <algorithm>

#include "base/util.hpp"
#include "formats/png_rows.hpp"

namespace fewhue {
namespace {

constexpr char kHexDigits[] = "0123456789abcdef";
constexpr std::size_t kBytesPerLine = 16;

// Appends the rows, each padded with zeros to `stride` bytes.
void append_rows(Bytes& out, const IndexRows& rows, std::int64_t stride, bool bottom_up) {
  const std::size_t start = out.size();
  out.resize(start + static_cast<std::size_t>(stride * rows.height));
  for (std::int64_t y = 0; y < rows.height; ++y) {
    const std::int64_t place = bottom_up ? rows.height - 1 - y : y;
    pack_bits(rows.indices + y * rows.width, rows.width, rows.bits,
              out.data() + start + place * stride);
  }
}

void append_little_endian(Bytes& out, std::int64_t value, int bytes = 4) {
  for (int i = 0; i < bytes; ++i) out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

// Letters and digits stay, and other ASCII parts them. Bytes beyond ASCII become their hex digits,
// so that names in other scripts stay distinct. No result has a form that C or C++ reserves.
std::string identifier_for(const std::string& name) {
  std::string word;
  for (const char letter : name) {
    const auto c = static_cast<unsigned char>(letter);
    if (c >= 128) {
      word += {kHexDigits[c >> 4], kHexDigits[c & 15]};
    } else if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      word += letter;
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.empty() || word[0] <= '9') word.insert(0, "image_");
  if (word.back() == '_') word.pop_back();
  return word;
}

}  // namespace

Bytes packed_rows(const IndexRows& rows) {
  Bytes out;
  append_rows(out, rows, rows.row_bytes(), false);
  return out;
}

Bytes c_header(const IndexRows& rows, const Palette& palette, const std::string& name) {
  using std::to_string;
  const std::string word = identifier_for(name);
  std::string macro = word;
  for (char& c : macro) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  const bool alpha = any_of(palette, [](Color c) { return c.a != 255; });
  const Bytes pixels = packed_rows(rows);

  Bytes out;
  append_text(out, "#ifndef FEWHUE_" + macro + "_H\n#define FEWHUE_" + macro + "_H\n\n");
  append_text(out, "#include <stdint.h>\n\n");
  const auto define = [&](const char* suffix, std::int64_t value) {
    append_text(out, "#define " + macro + suffix + to_string(value) + "\n");
  };
  define("_IMAGE_WIDTH ", rows.width);
  define("_IMAGE_HEIGHT ", rows.height);
  define("_BITS_PER_PIXEL ", rows.bits);
  define("_ROW_BYTES ", rows.row_bytes());
  define("_PALETTE_SIZE ", count_of(palette));
  append_text(out, "\nstatic const uint8_t " + word + "_palette[" + to_string(palette.size()) +
                       (alpha ? "][4] = { /* RGBA */\n" : "][3] = { /* RGB */\n"));
  for (const Color c : palette) {
    append_text(out, "  {" + to_string(c.r) + ", " + to_string(c.g) + ", " + to_string(c.b) +
                         (alpha ? ", " + to_string(c.a) : "") + "},\n");
  }
  append_text(
      out, "};\n\n/* Rows from the top, padded to whole bytes; first pixel in the high bits. */\n");
  append_text(out,
              "static const uint8_t " + word + "_pixels[" + to_string(pixels.size()) + "] = {");
  std::string line;
  for (std::size_t start = 0; start < pixels.size(); start += kBytesPerLine) {
    const std::size_t count = std::min(kBytesPerLine, pixels.size() - start);
    if (line.size() != 2 + 6 * count) {
      line = "\n ";
      for (std::size_t i = 0; i < count; ++i) line += " 0x00,";
    }
    for (std::size_t i = 0; i < count; ++i) {
      line[6 * i + 5] = kHexDigits[pixels[start + i] >> 4];
      line[6 * i + 6] = kHexDigits[pixels[start + i] & 15];
    }
    append_text(out, line);
  }
  append_text(out, "\n};\n\n#endif\n");
  return out;
}

Bytes pbm_file(const IndexRows& rows) {
  Bytes out;
  append_text(out, "P4\n" + std::to_string(rows.width) + " " + std::to_string(rows.height) + "\n");
  append_rows(out, rows, rows.row_bytes(), false);
  return out;
}

Bytes bmp_file(const IndexRows& rows, const Palette& palette, const std::array<double, 2>& dpi) {
  constexpr std::int64_t kFileHeader = 14, kInfoHeader = 40;
  constexpr double kInchesPerMetre = 1 / 0.0254, kMostPerMetre = 1e9;
  // Drivers often expect the pixels of a small palette where a full table would end.
  const std::int64_t slots = rows.bits < 8 ? 1 << rows.bits : count_of(palette);
  const std::int64_t stride = (rows.row_bytes() + 3) / 4 * 4, size = stride * rows.height;
  const std::int64_t start = kFileHeader + kInfoHeader + 4 * slots;
  if (start + size > INT32_MAX) reject("BMP holds at most 2 GB; write a PNG");
  Bytes out = {'B', 'M'};
  for (const std::int64_t field :
       {start + size, std::int64_t{0}, start, kInfoHeader, rows.width, rows.height})
    append_little_endian(out, field);
  append_little_endian(out, 1, 2);  // planes
  append_little_endian(out, rows.bits, 2);
  append_little_endian(out, 0);  // no compression
  append_little_endian(out, size);
  for (const double dots : dpi) {
    const double per_metre = dots > 0 ? std::min(dots * kInchesPerMetre, kMostPerMetre) : 0;
    append_little_endian(out, round_to_int(per_metre));
  }
  append_little_endian(out, count_of(palette));
  append_little_endian(out, 0);  // all entries matter
  for (const Color c : palette) out.insert(out.end(), {c.b, c.g, c.r, 0});
  out.resize(static_cast<std::size_t>(start));
  append_rows(out, rows, stride, true);
  return out;
}

}  // namespace fewhue
