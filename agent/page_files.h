#pragma once

#include <map>
#include <string_view>

namespace sketchdb {

// The files of agent/page, by name.
std::map<std::string_view, std::string_view> page_files();

}  // namespace sketchdb
