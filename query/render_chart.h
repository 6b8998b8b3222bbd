#pragma once

#include "query/result.h"

namespace sketchdb {

// For a terminal: a table for each aggregate, with a bar in each row that shows its interval.
// Throws UsageError unless there are groups and a number to draw.
std::string render_chart(const Result& result);

}  // namespace sketchdb
