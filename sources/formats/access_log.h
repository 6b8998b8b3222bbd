// Lines that a web server wrote to a format string.
#pragma once

#include "sources/formats/format.h"

namespace sketchdb {

std::unique_ptr<Format> make_common(const Schema& schema, const std::vector<std::string>& keys);
std::unique_ptr<Format> make_combined(const Schema& schema, const std::vector<std::string>& keys);
std::unique_ptr<Format> make_log_format(const Schema& schema, const std::vector<std::string>& keys);

}  // namespace sketchdb
