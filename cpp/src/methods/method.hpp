// What a quantization method is given, and what it returns. A method only designs a palette: the
// pipeline owns validation, sampling, alpha, kept colours, mapping and dithering.
#pragma once

#include <fewhue/fewhue.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/color.hpp"
#include "base/job.hpp"
#include "image/space.hpp"
#include "survey/survey.hpp"

namespace fewhue {

// A method's options, checked against its table and with the defaults filled in.
class Settings {
 public:
  Settings(const MethodInfo& method, const std::map<std::string, OptionValue>& given);

  // A choice is its place in the list of choices.
  double number(const std::string& name) const { return values_.at(name); }
  int integer(const std::string& name) const { return static_cast<int>(number(name)); }
  // For options without a default.
  std::optional<double> optional(const std::string& name) const;

 private:
  std::map<std::string, double> values_;
};

struct Problem {
  // Visible pixels in raster order; never empty, but perhaps with fewer distinct colours than
  // `colors`. space.pixels(sample) gives them in byte units.
  const Colors& sample;
  // Row length of the sample: the image's own if the sample is the whole image, and else that of a
  // square, whose last row may be short.
  int width;
  const WorkingSpace& space;
  int colors;  // the most centres to return, at least 1
  // Empty for a cold start. Else at most `colors` entries; for a published method each of them wins
  // a pixel, and there are fewer than `colors` only if the sample has no more.
  const Colors& start;
  const Settings& settings;
  std::uint64_t seed;
  Job& job;

  // A method may plan around these or ignore them.
  const Colors& fixed;   // entries that the palette has besides the method's own
  const Survey* survey;  // null if the sample is all that is known

  bool history = false;  // whether to fill Proposal::stages
};

struct Proposal {
  std::vector<Vec4> centres;  // finite, in byte units; at least one. Duplicates are dropped later
  int iterations = 0;
  bool converged = true;
  std::vector<std::vector<Vec4>> stages = {};  // the centres after each iteration, for a history
};

// How the pipeline treats a method. The defaults suit a published one, which must stay as it is.
struct Policy {
  Space space = Space::rgb;                                            // unless the caller chooses
  Sampling (*sampling)(const Settings&, int colors, Space) = nullptr;  // null: a plain sample
  bool polish = false;      // whether the pipeline may move the entries and fill vacancies
  bool importance = false;  // whether it takes ImageView::importance
};

struct Method {
  MethodInfo info;
  Proposal (*design)(const Problem&);
  Policy policy = {};
};

Method auto_method();
const Method& find_method(const MethodName& name);

// For a method's table of options.
OptionInfo real_option(std::string name, std::string summary, std::optional<double> default_value,
                       double minimum, double maximum);
OptionInfo integer_option(std::string name, std::string summary,
                          std::optional<double> default_value, double minimum, double maximum);
// The first choice is the default.
OptionInfo choice_option(std::string name, std::string summary, std::vector<std::string> choices);

}  // namespace fewhue
