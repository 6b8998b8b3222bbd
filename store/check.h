// Verifies everything in a file that can be verified.
#pragma once

#include "store/snapshot.h"

namespace sketchdb {

struct CheckReport {
  uint64_t cells = 0;
  uint64_t streams = 0;
  std::vector<std::string> faults;  // The first few.
};

CheckReport check_file(Snapshot& file);

}  // namespace sketchdb
