// Named tests, of which a program runs the one that its argument names.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "promises.hpp"

inline std::map<std::string, void (*)()> checks;

#define CHECK(name)                                                        \
  void name();                                                             \
  [[maybe_unused]] const auto name##_listed = checks.emplace(#name, name); \
  void name()

#define REQUIRE_REFUSED(call, cause) \
  REQUIRE(thrown<std::invalid_argument>([&] { call; }).find(cause) != std::string::npos)

// The message of the exception, or nothing if there was none.
template <class Error>
std::string thrown(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}
