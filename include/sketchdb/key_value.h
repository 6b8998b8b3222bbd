// One part of an event, as a key and its value would be in a line of JSON.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace sketchdb {

// It owns nothing: its text must last until the call that it is given to returns.
// Empty text, "-", a null pointer and an empty optional are all a missing value. A number and its
// text are one value, so 200 and "200" count as the same.
struct KeyValue {
  KeyValue(std::string_view name, std::string_view text) : key(name), value(text) {}
  KeyValue(std::string_view name, const char* text)
      : key(name), value(std::string_view(text != nullptr ? text : "")) {}

  template <std::integral Whole>
  KeyValue(std::string_view name, Whole number) : key(name) {
    if constexpr (std::same_as<Whole, bool>) {
      value = std::string_view(number ? "true" : "false");
    } else if constexpr (std::signed_integral<Whole>) {
      value = int64_t{number};
    } else {
      value = uint64_t{number};
    }
  }
  template <std::floating_point Real>
  KeyValue(std::string_view name, Real number) : key(name), value(static_cast<double>(number)) {}

  template <typename T>
  KeyValue(std::string_view name, const std::optional<T>& maybe)
      : KeyValue(maybe ? KeyValue(name, *maybe) : KeyValue(name, "")) {}

  std::string_view key;
  std::variant<std::string_view, int64_t, uint64_t, double> value;
};

}  // namespace sketchdb
