#pragma once

#include <fmt/format.h>

#include "sketches/error.h"

namespace sketchdb {

// Throws UsageError with the message unless `holds`.
template <typename... Args>
void insist(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw UsageError(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace sketchdb
