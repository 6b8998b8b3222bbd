#include "sources/formats/json_repair.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "model/text.h"

namespace sketchdb {
namespace {

// The code in an escape such as \x22 or \u00e9 at the start of `text`.
std::optional<unsigned> escaped_code(std::string_view text, std::string_view mark, size_t digits) {
  if (!text.starts_with(mark) || text.size() < mark.size() + digits) return std::nullopt;
  const std::string_view hex = text.substr(mark.size(), digits);
  unsigned code = 0;
  if (std::from_chars(hex.begin(), hex.end(), code, 16).ptr != hex.end()) return std::nullopt;
  return code;
}

void append_byte(unsigned byte, std::string& out) {
  if (byte < 0x20 || byte == '"' || byte == '\\') {
    out += fmt::format("\\u{:04x}", byte);
  } else {
    out += static_cast<char>(byte);
  }
}

// Returns how much of `text` the escape took.
size_t append_escape(std::string_view text, std::string& out) {
  if (const std::optional<unsigned> byte = escaped_code(text, "\\x", 2)) {
    append_byte(*byte, out);
    return 4;
  }
  const unsigned unit = escaped_code(text, "\\u", 4).value_or(0);
  size_t size = 2;
  if (unit >> 11U == 0x1b) {
    const bool paired =
        unit < 0xdc00 && escaped_code(text.substr(6), "\\u", 4).value_or(0) >> 10U == 0x37;
    if (paired) size = 12;
    if (!paired) out += '\\';  // Half a character is kept as the text of its escape.
  }
  out += text.substr(0, size);
  return size;
}

}  // namespace

std::string repair_json(std::string_view line) {
  std::string out;
  bool in_string = false;

  for (size_t at = 0; at < line.size();) {
    const char c = line[at];
    if (in_string && c == '\\') {
      at += append_escape(line.substr(at), out);
      continue;
    }
    if (c == '"') in_string = !in_string;
    out += c;
    ++at;
  }
  return escape_invalid_utf8(out, "\\\\x");
}

}  // namespace sketchdb
