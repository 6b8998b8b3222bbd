// The table of forms that a result can be asked for in.
#pragma once

#include "query/result.h"

namespace sketchdb {

struct Output {
  std::string_view name;
  std::string (*render)(const Result&);
  std::string_view content_type;
  bool has_notes;
};

// Throws UsageError.
const Output& find_output(std::string_view name);

}  // namespace sketchdb
