// Finds the stream that a file continues, by its content.
#pragma once

#include "sources/content.h"
#include "sources/fingerprint.h"
#include "sources/source.h"

namespace sketchdb {

struct Recognition {
  std::string stream;    // Empty if the file is new.
  Fingerprint counted;   // Of the part that has been counted already.
  uint64_t lines = 0;    // In that part.
  bool covered = false;  // The file is an older, shorter copy of the stream, and adds nothing.
};

// Picks the longest stream that the file agrees with, and leaves `content` after the counted part.
Recognition recognise(Content& content, const StreamLookup& lookup);

}  // namespace sketchdb
