// Making users' text safe to store and to show.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sketchdb {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_utf8(std::string_view bytes);

// Spells each byte that is not part of valid UTF-8 as `prefix` and two hex digits.
std::string escape_invalid_utf8(std::string_view bytes, std::string_view prefix = "\\x");

// For a terminal: control characters and direction overrides become visible escapes.
std::string printable(std::string_view text);

// For a message: printable, cut short and in single quotes.
std::string quote(std::string_view text);

std::string json_string(std::string_view text);

// Between two marks, with each one inside doubled, as SQL and CSV have it.
std::string enclosed(std::string_view text, char mark);

template <typename Items, typename Write>
std::string json_list(const Items& items, std::string_view separator, Write write) {
  std::string out = "[";
  for (const auto& item : items) {
    if (out.size() > 1) out += separator;
    out += write(item);
  }
  return out + "]";
}

// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);

// "1 line", "1,200 lines".
std::string counted(uint64_t number, std::string_view noun);
std::string counted(uint64_t number, std::string_view one, std::string_view several);

// 92160 as "92 KB".
std::string byte_size(uint64_t bytes);

// "64KB", "1.5 GB" or "512MiB" in bytes. Throws UsageError.
uint64_t parse_byte_size(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

// The name that `typed` is most likely a slip for, or nothing.
std::string_view nearest_name(std::string_view typed, std::span<const std::string> names);

// "did you mean 'x'?" where one of `names` is near, otherwise the list of them.
std::string suggest(std::string_view typed, std::span<const std::string> names);

}  // namespace sketchdb
