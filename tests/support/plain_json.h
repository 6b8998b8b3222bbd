// A slow JSON reader, a byte at a time, that shares no parsing with the product's.
#pragma once

#include "model/text.h"
#include "tests/support/json_lines.h"

namespace sketchdb::testing {

class PlainJson {
 public:
  static JsonOutcome read(std::string_view line, const std::vector<std::string>& keys) {
    line = trimmed(line.substr(std::min(line.find_first_not_of('\0'), line.size())));
    if (line.empty()) return JsonValues();
    PlainJson reader(line, keys);
    if (!reader.take("{") || !reader.members("") || !reader.rest_.empty()) return std::nullopt;
    return reader.values_;
  }

 private:
  static constexpr std::string_view kDigits = "0123456789";
  static constexpr std::string_view kNowhere = "[]";  // A path that leads to no wanted key.

  PlainJson(std::string_view line, const std::vector<std::string>& keys)
      : rest_(line), keys_(keys), values_(keys.size()) {}

  bool skip(std::string_view characters) {
    const size_t size = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(size);
    return size > 0;
  }
  bool take_here(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  bool comes(std::string_view text) {
    skip(" \t\r");
    return rest_.starts_with(text);
  }
  bool take(std::string_view text) { return comes(text) && take_here(text); }

  std::optional<unsigned> hex_at(size_t at, size_t size) const {
    const std::string hex(rest_.substr(std::min(at, rest_.size()), size));
    if (hex.size() < size || hex.find_first_not_of("0123456789abcdefABCDEF") != hex.npos) return {};
    return std::stoul(hex, nullptr, 16);
  }

  static void append_character(unsigned code, std::string& out) {
    const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> (6 * more));
    for (unsigned i = more; i-- > 0;) out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
  }

  bool unicode_escape(std::string& out) {
    const std::optional<unsigned> unit = hex_at(0, 4);
    if (!unit) return false;
    const unsigned low = rest_.substr(4).starts_with("\\u") ? hex_at(6, 4).value_or(0) : 0;
    if (*unit < 0xd800 || *unit > 0xdfff) {
      append_character(*unit, out);
    } else if (*unit < 0xdc00 && low >= 0xdc00 && low <= 0xdfff) {
      append_character(0x10000 + (*unit - 0xd800) * 0x400 + (low - 0xdc00), out);
      rest_.remove_prefix(6);
    } else {
      out += "\\u" + std::string(rest_.substr(0, 4));
    }
    rest_.remove_prefix(4);
    return true;
  }

  bool escape(std::string& out) {
    if (take_here("u")) return unicode_escape(out);
    if (const std::optional<unsigned> byte = hex_at(1, 2); byte && take_here("x")) {
      out += static_cast<char>(*byte);
      rest_.remove_prefix(2);
      return true;
    }
    const size_t which = rest_.empty() ? rest_.npos : std::string_view("\"\\/bfnrt").find(rest_[0]);
    if (which == rest_.npos) return false;
    out += "\"\\/\b\f\n\r\t"[which];
    rest_.remove_prefix(1);
    return true;
  }

  // After its opening quote.
  bool string(std::string& out) {
    out.clear();
    while (!take_here("\"")) {
      if (rest_.empty() || static_cast<uint8_t>(rest_[0]) < 0x20) return false;
      const char c = rest_[0];
      rest_.remove_prefix(1);
      if (c != '\\') out += c;
      if (c == '\\' && !escape(out)) return false;
    }
    out = escape_invalid_utf8(out);
    return true;
  }

  bool number() {
    if (take_here("NaN")) return true;
    const bool dash = take_here("-");
    if (take_here("Infinity")) return true;
    if (!skip(kDigits)) return dash;
    if (take_here(".") && !skip(kDigits)) return false;
    if (!take_here("e") && !take_here("E")) return true;
    if (!take_here("+")) take_here("-");
    return skip(kDigits);
  }

  bool items(std::string& out) {
    if (take("]")) return true;
    if (!value(std::string(kNowhere), out)) return false;
    for (std::string unused; take(","); out = kStructured) {
      if (!value(std::string(kNowhere), unused)) return false;
    }
    return take("]");
  }

  bool value(const std::string& path, std::string& out) {
    if (take("\"")) return string(out);
    if (take("[")) return items(out);
    if (take("{")) {
      out = kStructured;
      return members(path + ".");
    }
    const char* start = rest_.data();
    const bool valid = take_here("null") || take_here("true") || take_here("false") || number();
    out.assign(start, rest_.data());
    if (out == "null") out.clear();
    return valid;
  }

  bool members(const std::string& prefix) {
    if (take("}")) return true;
    do {
      std::string name;
      std::string unused;
      if (!take("\"") || !string(name) || !take(":")) return false;
      const auto place =
          static_cast<size_t>(std::ranges::find(keys_, prefix + name) - keys_.begin());
      if (comes(",") || comes("}")) continue;
      if (!value(prefix + name, place < keys_.size() ? values_[place] : unused)) return false;
    } while (take(","));
    return take("}");
  }

  std::string_view rest_;
  const std::vector<std::string>& keys_;
  JsonValues values_;
};

}  // namespace sketchdb::testing
