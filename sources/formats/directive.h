// Finds the format string in what was pasted from a web server's config.
#pragma once

#include <string>
#include <string_view>

namespace sketchdb {

// Takes a whole log_format, LogFormat or CustomLog directive, its quoted pieces, or the bare
// string. Throws UsageError.
std::string format_in_directive(std::string_view text);

}  // namespace sketchdb
