#include "sources/formats/url_parts.h"

#include <algorithm>

#include "model/text.h"
#include "sources/formats/find_any.h"

namespace sketchdb {
namespace {

std::string_view lowered(std::string_view text, Arena& arena) {
  const size_t capital = find_where(text, [](SixteenBytes bytes) { return bytes - 'A' < 26; });
  return capital < text.size() ? arena.keep(lower_case(text)) : text;
}

std::string_view method_of(std::string_view text) {
  const size_t size = find_where(text, [](SixteenBytes bytes) {
    return (bytes - 'A' >= 26) & (bytes != '-') & (bytes != '_');
  });
  return {text.data(), size == text.size() || text[size] == ' ' ? size : 0};
}

// The size of "scheme://" at the start of the text, or zero.
size_t scheme_size(std::string_view text) {
  const size_t size = find_any<':', '/', '?', '#', ' '>(text);
  return text.substr(size).starts_with("://") ? size + 3 : 0;
}

std::string_view authority_of(std::string_view text) {
  return before_any<'/', '?', '#', ' '>(text);
}

std::string_view without_protocol(std::string_view text) {
  constexpr size_t kUsualSize = 9;  // " HTTP/1.1"
  const bool usual = text.size() >= kUsualSize && text[text.size() - kUsualSize] == ' ';
  const size_t space = usual ? text.size() - kUsualSize : text.rfind(' ');
  return space != text.npos && text.substr(space).starts_with(" HTTP/") ? text.substr(0, space)
                                                                        : text;
}

std::string_view path_of(std::string_view text, Arena& arena) {
  if (const std::string_view method = method_of(text); !method.empty()) {
    text = without_protocol(text.substr(std::min(method.size() + 1, text.size())));
  }
  if (text.starts_with('/') || text == "*") return before_any<'?', '#', ';'>(text);
  const size_t scheme = scheme_size(text);
  if (scheme == 0) return {};
  text.remove_prefix(scheme);
  text.remove_prefix(authority_of(text).size());
  return text.starts_with('/') ? path_of(text, arena) : arena.keep("/");
}

std::string_view host_of(std::string_view text, Arena& arena) {
  std::string_view host = authority_of(text.substr(scheme_size(text)));
  if (find_any<'@', ':', '['>(host) < host.size()) {
    host.remove_prefix(host.rfind('@') + 1);
    host = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
  }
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
  if (text.empty()) return {};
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
