#pragma once

#include <map>
#include <string_view>

namespace sketchdb {

// The files of configs/presets, by name.
std::map<std::string_view, std::string_view> preset_texts();

}  // namespace sketchdb
