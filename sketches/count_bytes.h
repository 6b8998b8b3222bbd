#pragma once

#include <cstddef>
#include <string_view>

namespace sketchdb {

// How many of the bytes equal `value`, at the speed of the widest vectors that the CPU has.
size_t count_bytes(std::string_view bytes, char value);

}  // namespace sketchdb
