#pragma once

#include <algorithm>
#include <cassert>
#include <climits>
#include <stdexcept>
#include <string>
#include <vector>

namespace fewhue {

// Refuses what a caller of the public API gave. Within the core, preconditions are assert()ed.
[[noreturn]] inline void reject(const std::string& cause) { throw std::invalid_argument(cause); }

// For containers whose size is bounded far below 2^31: palettes and samples.
template <class Container>
int count_of(const Container& items) {
  assert(items.size() <= INT_MAX);
  return static_cast<int>(items.size());
}

template <class Container, class Value>
bool contains(const Container& items, const Value& value) {
  return std::find(items.begin(), items.end(), value) != items.end();
}

template <class Container, class Predicate>
bool any_of(const Container& items, Predicate predicate) {
  return std::any_of(items.begin(), items.end(), predicate);
}

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <class Container, class Predicate>
void erase_where(Container& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate), items.end());
}

// Halves round up. Unlike std::lround it is inlined, and it is exact on every platform.
inline int round_to_int(double value) {
  const double shifted = value + 0.5;
  const int truncated = static_cast<int>(shifted);
  return truncated - (shifted < truncated ? 1 : 0);
}

}  // namespace fewhue
