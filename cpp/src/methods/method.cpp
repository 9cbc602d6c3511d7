// Finds a method, and checks its options against its table.
#include "methods/method.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "base/util.hpp"

namespace fewhue {
namespace {

std::string text_of(const OptionValue& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return "'" + *word + "'";
  std::ostringstream text;
  text.precision(12);
  text << std::get<double>(value);
  return text.str();
}

double checked(const OptionInfo& option, const OptionValue& value) {
  std::string allowed;
  if (option.choices.empty()) {
    const double* number = std::get_if<double>(&value);
    if (number != nullptr && *number >= option.minimum && *number <= option.maximum &&
        (!option.integer || *number == std::floor(*number))) {
      return *number;
    }
    allowed = std::string(option.integer ? "an integer" : "a number") + " from " +
              text_of(option.minimum) + " to " + text_of(option.maximum);
  }
  for (int i = 0; i < count_of(option.choices); ++i) {
    if (value == OptionValue(option.choices[i])) return i;
    allowed += (i == 0 ? "one of " : ", ") + option.choices[i];
  }
  reject(option.name + " must be " + allowed + ", not " + text_of(value));
}

[[noreturn]] void reject_unknown(const MethodInfo& method, const std::string& name) {
  std::string known;
  for (const OptionInfo& option : method.options)
    known += (known.empty() ? "" : ", ") + option.name;
  reject("method '" + method.name + "' has no option '" + name + "'; it takes " +
         (known.empty() ? "none" : known));
}

}  // namespace

const Method& find_method(const MethodName& name) {
  if (name.look_up_ != nullptr) return name.look_up_(name);
  if (name != "auto") reject("method was edited in place: assign the whole name to it");
  // Never destroyed, as another thread may be in a call while the process exits.
  static const Method& usual = *new Method(auto_method());
  return usual;
}

Settings::Settings(const MethodInfo& method, const std::map<std::string, OptionValue>& given) {
  for (const OptionInfo& option : method.options) {
    const auto found = given.find(option.name);
    if (found != given.end()) {
      values_[option.name] = checked(option, found->second);
    } else if (option.default_value) {
      values_[option.name] = checked(option, *option.default_value);
    }
  }
  for (const auto& item : given) {
    if (values_.count(item.first) == 0) reject_unknown(method, item.first);
  }
}

std::optional<double> Settings::optional(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

OptionInfo real_option(std::string name, std::string summary, std::optional<double> default_value,
                       double minimum, double maximum) {
  OptionInfo option{std::move(name), std::move(summary), std::nullopt, minimum, maximum, false, {}};
  if (default_value) option.default_value = *default_value;
  return option;
}

OptionInfo integer_option(std::string name, std::string summary,
                          std::optional<double> default_value, double minimum, double maximum) {
  OptionInfo option =
      real_option(std::move(name), std::move(summary), default_value, minimum, maximum);
  option.integer = true;
  return option;
}

OptionInfo choice_option(std::string name, std::string summary, std::vector<std::string> choices) {
  const OptionValue first = choices[0];
  return {std::move(name), std::move(summary), first, 0, 0, false, std::move(choices)};
}

}  // namespace fewhue
