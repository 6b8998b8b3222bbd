// A secret that keys the hashes of distinct counts, so that a stored hash cannot be tested against
// a guessed value. A file keeps only its fingerprint.
#pragma once

#include <string>

#include "model/schema.h"

namespace sketchdb {

struct Salt {
  std::string fingerprint;
  uint64_t hash_seed = kDataSketchesSeed;

  static Salt from_secret(std::string_view secret);
  // No salt if `path` is empty.
  static Salt from_file(const std::string& path);

  // Lets `schema` hash new events. Throws UsageError unless it was created with this salt.
  void unlock(Schema& schema) const;
};

}  // namespace sketchdb
