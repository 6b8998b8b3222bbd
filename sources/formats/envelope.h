// A container runtime's wrapping around any other format, with partial lines joined.
#pragma once

#include "sources/formats/format.h"

namespace sketchdb {

// `name` is docker or cri. Throws UsageError.
std::unique_ptr<Format> wrap_in_envelope(const std::string& name, std::unique_ptr<Format> inner);

}  // namespace sketchdb
