#include "sources/formats/json_scalars.h"

namespace sketchdb {
namespace {

bool take_one_of(std::string_view& text, char one, char other) {
  const bool found = text.starts_with(one) || text.starts_with(other);
  if (found) text.remove_prefix(1);
  return found;
}

bool take_digits(std::string_view& text) {
  const size_t before = text.size();
  while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
  return text.size() < before;
}

}  // namespace

bool is_json_number(std::string_view token) {
  if (token == "NaN") return true;
  take_one_of(token, '-', '-');
  if (token == "Infinity") return true;
  if (!take_digits(token)) return false;
  if (take_one_of(token, '.', '.') && !take_digits(token)) return false;
  if (!take_one_of(token, 'e', 'E')) return token.empty();
  take_one_of(token, '+', '-');
  return take_digits(token) && token.empty();
}

bool has_valid_escapes(std::string_view record) {
  constexpr std::string_view kSingle = R"("\/bfnrt)";
  constexpr std::string_view kHex = "0123456789abcdefABCDEF";
  for (size_t at = record.find('\\'); at != record.npos; at = record.find('\\', at + 2)) {
    const std::string_view rest = record.substr(at + 1, 5);
    const bool valid = rest.starts_with('u')
                           ? rest.size() == 5 && rest.find_first_not_of(kHex, 1) == rest.npos
                           : !rest.empty() && kSingle.find(rest[0]) != kSingle.npos;
    if (!valid) return false;
  }
  return true;
}

}  // namespace sketchdb
