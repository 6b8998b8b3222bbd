// Lines read by an RE2 pattern, whose named groups are the keys.
#pragma once

#include "sources/formats/format.h"

namespace sketchdb {

std::unique_ptr<Format> make_regex(const Schema& schema, const std::vector<std::string>& keys);

}  // namespace sketchdb
