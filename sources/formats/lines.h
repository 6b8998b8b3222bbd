// Cutting text into lines.
#pragma once

#include <algorithm>
#include <string_view>

#include "model/text.h"

namespace sketchdb {

// Removes the first line from `lines` and returns it, without its newline.
inline std::string_view take_line(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line;
}

// A line without what editors, `cat` and crashes leave around it: spaces, a BOM, a run of NULs.
inline std::string_view content_of(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  return trimmed(line);
}

}  // namespace sketchdb
