// One JSON object on each line.
#pragma once

#include "sources/formats/format.h"

namespace sketchdb {

std::unique_ptr<Format> make_ndjson(const Schema& schema, const std::vector<std::string>& keys);

}  // namespace sketchdb
