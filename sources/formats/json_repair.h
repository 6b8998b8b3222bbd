// Turns what servers write in place of JSON into JSON with the same meaning.
#pragma once

#include <string>
#include <string_view>

namespace sketchdb {

// Mends \xHH escapes, raw control characters, invalid UTF-8, lone surrogates, and the value that a
// template leaves out in `"key":,`. Anything else is left for the parser to refuse.
std::string repair_json(std::string_view line);

}  // namespace sketchdb
