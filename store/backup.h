// Copies a file that may be in use. Copying its bytes would miss the commits still in its log.
#pragma once

#include <string>

namespace sketchdb {

// Never overwrites. The copy is one file, which opens from a read-only folder.
void back_up(const std::string& path, const std::string& copy);

}  // namespace sketchdb
