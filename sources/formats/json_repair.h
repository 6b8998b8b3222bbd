// Turns what servers write in place of JSON into JSON with the same meaning.
#pragma once

#include <string>
#include <string_view>

namespace sketchdb {

// Mends \xHH escapes, invalid UTF-8 and lone surrogates. Anything else is left for the parser to
// refuse.
std::string repair_json(std::string_view line);

}  // namespace sketchdb
