// A survey as bytes, the same on every machine. Each part lists its fields once, in a function
// transfer(), which writes them or reads them as the archive does.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "base/util.hpp"
#include "formats/bytes.hpp"

namespace fewhue {

class Archive {
 public:
  Archive() = default;  // for writing
  Archive(const std::uint8_t* data, std::size_t size) : reads_(true), next_(data), left_(size) {}

  Bytes& written() { return written_; }

  static void require(bool sound) {
    if (!sound) reject("the saved survey is damaged, or is from another version of fewhue");
  }

  template <class Number>
  void number(Number& value) {
    static_assert(sizeof value == 4 || sizeof value == 8);
    std::conditional_t<sizeof value == 4, std::uint32_t, std::uint64_t> word = 0;
    if (!reads_) {
      std::memcpy(&word, &value, sizeof word);
      return append_big_endian(written_, word, sizeof word);
    }
    require(left_ >= sizeof word);
    for (std::size_t i = 0; i < sizeof word; ++i) word = word << 8 | *next_++;
    left_ -= sizeof word;
    std::memcpy(&value, &word, sizeof word);
  }

  // A count or a mass. The limit is far above any data set, and keeps sums from overflowing.
  template <class Number>
  void amount(Number& value) {
    number(value);
    require(value >= 0 && static_cast<double>(value) <= 0x1p61);
  }

  void flag(bool& value) {
    std::uint32_t word = value ? 1 : 0;
    number(word);
    value = word != 0;
  }

  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    auto count = static_cast<std::uint32_t>(items.size());
    number(count);
    require(!reads_ || count <= left_ / 4);
    items.resize(count);
    for (Item& item : items) each(item);
  }

 private:
  bool reads_ = false;
  const std::uint8_t* next_ = nullptr;
  std::size_t left_ = 0;
  Bytes written_;
};

}  // namespace fewhue
