#include "sources/formats/url_parts.h"

#include <algorithm>
#include <array>

#include "model/text.h"

namespace sketchdb {
namespace {

using ByteSet = std::array<bool, 256>;

constexpr ByteSet set_of(std::string_view bytes) {
  ByteSet set{};
  for (const char byte : bytes) set[static_cast<uint8_t>(byte)] = true;
  return set;
}

// find_first_of() calls memchr for each byte of the text.
std::string_view before_any(std::string_view text, const ByteSet& stops) {
  return {text.begin(),
          std::ranges::find_if(text, [&](char c) { return stops[static_cast<uint8_t>(c)]; })};
}

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

std::string_view lowered(std::string_view text, Arena& arena) {
  return std::ranges::any_of(text, is_upper) ? arena.keep(lower_case(text)) : text;
}

std::string_view method_of(std::string_view text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, [](char c) {
                                return is_upper(c) || c == '-' || c == '_';
                              }));
  return word.size() == text.size() || text[word.size()] == ' ' ? word : std::string_view();
}

// What follows "scheme://", if the text starts with that.
std::optional<std::string_view> after_scheme(std::string_view text) {
  static constexpr ByteSet kEnds = set_of(":/?# ");
  const std::string_view rest = text.substr(before_any(text, kEnds).size());
  return rest.starts_with("://") ? std::optional(rest.substr(3)) : std::nullopt;
}

constexpr ByteSet kAuthorityEnds = set_of("/?# ");

std::string_view path_of(std::string_view text, Arena& arena) {
  static constexpr ByteSet kEnds = set_of("?#;");
  if (const std::string_view method = method_of(text); !method.empty()) {
    text.remove_prefix(std::min(method.size() + 1, text.size()));
    const size_t space = text.rfind(' ');
    if (space != text.npos && text.substr(space).starts_with(" HTTP/"))
      text = text.substr(0, space);
  }
  if (text.starts_with('/') || text == "*") return before_any(text, kEnds);
  const std::optional<std::string_view> rest = after_scheme(text);
  if (!rest) return {};
  const std::string_view path =
      before_any(rest->substr(before_any(*rest, kAuthorityEnds).size()), kEnds);
  return path.empty() ? arena.keep("/") : path;
}

std::string_view host_of(std::string_view text, Arena& arena) {
  std::string_view host = before_any(after_scheme(text).value_or(text), kAuthorityEnds);
  if (const size_t user = host.find('@'); user != host.npos)
    host.remove_prefix(host.rfind('@') + 1);
  host =
      host.starts_with('[') ? host.substr(0, host.find(']') + 1) : host.substr(0, host.find(':'));
  if (host.ends_with('.')) host.remove_suffix(1);
  return lowered(host, arena);
}

std::string_view extension_of(std::string_view path, Arena& arena) {
  constexpr size_t kLongest = 16;
  for (size_t size = 0; size < std::min(path.size(), kLongest); ++size) {
    const char c = path[path.size() - size - 1];
    if (c == '.') return lowered(path.substr(path.size() - size), arena);
    if (c == '/') break;
  }
  return {};
}

}  // namespace

std::string_view take_part(Part part, std::string_view text, Arena& arena) {
  switch (part) {
    case Part::kMethod:
      return method_of(text);
    case Part::kPath:
      return path_of(text, arena);
    case Part::kHost:
      return host_of(text, arena);
    case Part::kExtension:
      return extension_of(text, arena);
    default:
      return text;
  }
}

}  // namespace sketchdb
