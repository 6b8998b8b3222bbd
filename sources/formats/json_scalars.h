// The grammar of what simdjson's first stage leaves unchecked: numbers, words and escapes.
#pragma once

#include <bit>
#include <string_view>

#include "sketches/bytes.h"

namespace sketchdb {

// The lone dash is nginx's, for a variable that is not set.
inline bool is_json_word(std::string_view token) {
  return token == "null" || token == "false" || token == "true" || token == "-";
}

// Leading zeros pass, for nginx's status 000. So do NaN and Infinity as Python writes them: they
// are bad values, not bad lines.
bool is_json_number(std::string_view token);

// True for the usual number, at little cost: up to 8 digits, perhaps with a point between them.
// `token` is padded.
inline bool is_short_json_number(std::string_view token) {
  if (token.size() - 1 >= 8) return false;
  const uint64_t bytes = (load<uint64_t>(token.data()) ^ 0x3030303030303030U)
                         << (64 - 8 * token.size());
  const uint64_t others = ((bytes + 0x7676767676767676U) | bytes) & 0x8080808080808080U;
  if (others == 0) return true;
  const auto bit = static_cast<size_t>(std::countr_zero(others));
  return (others & (others - 1)) == 0 && bit != 63 && token[token.size() - 8 + bit / 8] == '.' &&
         token[0] != '.';
}

// Whether each backslash starts one of JSON's escapes.
bool has_valid_escapes(std::string_view record);

}  // namespace sketchdb
