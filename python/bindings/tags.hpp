// Python's Metadata, which is a tuple, arrives as Tags.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

template <>
struct pybind11::detail::type_caster<fewhue::Tags> {
  PYBIND11_TYPE_CASTER(fewhue::Tags, const_name("Metadata"));

  bool load(handle metadata, bool /*convert*/) {
    const auto bytes = [&](const char* field) {
      const auto data = metadata.attr(field).cast<std::optional<std::string>>().value_or("");
      return std::vector<std::uint8_t>(data.begin(), data.end());
    };
    value.icc_profile = bytes("icc_profile");
    value.mastering_display = bytes("mastering_display");
    value.light_levels = bytes("light_levels");
    const auto cicp = bytes("cicp");
    if (cicp.size() == 4) std::copy_n(cicp.begin(), 4, value.cicp.emplace().begin());
    read(metadata.attr("srgb_intent"), value.srgb_intent);
    read(metadata.attr("gamma"), value.gamma);
    read(metadata.attr("chromaticity"), value.chromaticities);
    read(metadata.attr("dpi"), value.dpi);
    using Text = std::string;
    for (const handle note : metadata.attr("text")) {
      const auto [keyword, text, chunk] = note.cast<std::tuple<Text, Text, Text>>();
      value.text.push_back({keyword, text, std::nullopt});
      // A chunk is its length, its type, its data and its checksum.
      if (chunk.size() >= 12)
        value.text.back().stored = {chunk.substr(4, 4), {chunk.begin() + 8, chunk.end() - 4}};
    }
    return true;
  }

 private:
  template <class Field>
  static void read(const object& given, Field& field) {
    make_caster<Field> caster;
    if (!caster.load(given, true)) throw value_error("bad tag " + std::string(repr(given)));
    field = cast_op<Field>(std::move(caster));
  }
};
