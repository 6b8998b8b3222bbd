#include "model/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <numeric>
#include <utility>

#include "model/insist.h"

namespace sketchdb {
namespace {

// The length of the valid character that `bytes` starts with, or 0.
size_t character_size(std::string_view bytes) {
  const auto ones = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(bytes[0])));
  if (ones == 0) return 1;
  return is_utf8(bytes.substr(0, ones)) ? ones : 0;
}

bool steers_terminal(std::string_view character) {
  const auto within = [&](std::string_view low, std::string_view high) {
    return character >= low && character <= high;
  };
  // Spelled as bytes: compilers warn of direction overrides in source text.
  return character < " " || within("\x7f", "\xc2\x9f") || within("\xe2\x80\xaa", "\xe2\x80\xae") ||
         within("\xe2\x81\xa6", "\xe2\x81\xa9");
}

std::string escape_bytes(std::string_view bytes, std::string_view prefix, bool controls_too) {
  std::string out;
  while (!bytes.empty()) {
    const size_t size = character_size(bytes);
    const std::string_view character = bytes.substr(0, std::max<size_t>(size, 1));
    if (size == 0 || (controls_too && steers_terminal(character))) {
      for (const char byte : character) {
        out += fmt::format("{}{:02X}", prefix, static_cast<uint8_t>(byte));
      }
    } else {
      out += character;
    }
    bytes.remove_prefix(character.size());
  }
  return out;
}

// Edits from one to the other, a swap of neighbours being one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string bare_letters(std::string_view name) {
  std::string letters = lower_case(name.substr(0, 100));
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == '@'; });
  return letters;
}

}  // namespace

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

std::string escape_invalid_utf8(std::string_view bytes, std::string_view prefix) {
  return is_utf8(bytes) ? std::string(bytes) : escape_bytes(bytes, prefix, false);
}

std::string printable(std::string_view text) { return escape_bytes(text, "\\x", true); }

std::string quote(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 80);
  while (size > 76 && size < text.size() && (static_cast<uint8_t>(text[size]) & 0xc0U) == 0x80) {
    --size;
  }
  return fmt::format("'{}{}'", printable(text.substr(0, size)), size < text.size() ? "..." : "");
}

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : escape_invalid_utf8(text)) {
    if (c == '"' || c == '\\') out += '\\';
    if (static_cast<uint8_t>(c) < 0x20 || c == 0x7f) {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::string enclosed(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

std::string with_commas(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(uint64_t number, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", with_commas(number), number == 1 ? one : several);
}

std::string counted(uint64_t number, std::string_view noun) {
  return counted(number, noun, std::string(noun) + "s");
}

std::string byte_size(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1000;
  std::string_view prefixes = "KMGTPE";
  for (; size >= 999.5; size /= 1000) prefixes.remove_prefix(1);
  return fmt::format("{:.{}f} {}B", size, size < 9.95 ? 1 : 0, prefixes[0]);
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return out;
}

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string_view nearest_name(std::string_view typed, std::span<const std::string> names) {
  const std::string wanted = bare_letters(typed);
  std::string_view nearest;
  size_t least = 1 + (wanted.size() + 1) / 4;
  for (const std::string& name : names) {
    const size_t distance = edit_distance(wanted, bare_letters(name));
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string suggest(std::string_view typed, std::span<const std::string> names) {
  const std::string_view nearest = nearest_name(typed, names);
  if (!nearest.empty()) return fmt::format("did you mean {}?", quote(nearest));
  if (names.empty()) return "there are none";
  return printable(fmt::format("choose from {}", fmt::join(names, ", ")));
}

uint64_t parse_byte_size(std::string_view text) {
  static const std::map<std::string, double> units{
      {"", 1},      {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
      {"tb", 1e12}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  double number = 0;
  const char* rest = std::from_chars(text.begin(), text.end(), number).ptr;
  const auto unit = units.find(lower_case(trimmed({rest, text.end()})));
  const double bytes = unit == units.end() ? 0 : number * unit->second;
  insist(bytes >= 1 && bytes < 1e18, "{} is not a size, such as 500MB or 2GiB", quote(text));
  return static_cast<uint64_t>(bytes);
}

}  // namespace sketchdb
