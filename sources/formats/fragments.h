// The lines that a container runtime writes: each holds all or part of one line of the program's
// stdout or stderr.
#pragma once

#include <vector>

#include "sources/formats/format.h"

namespace sketchdb {

struct Fragment {
  enum Kind : uint8_t { kBlank, kMalformed, kPartial, kFinal };

  std::string_view line;
  Kind kind = kBlank;
  bool on_stderr = false;
  std::string_view content;  // In `line`, or in the arena.
};

// Both add one fragment for each line.
void read_cri(std::string_view lines, Arena& arena, std::vector<Fragment>& fragments);
void read_docker(std::string_view lines, Arena& arena, std::vector<Fragment>& fragments);

}  // namespace sketchdb
