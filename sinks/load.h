// The oldest entries of an outbox, made into one parcel. Merging a backlog saves round trips, and
// is what lets a relay ship less than it takes.
#pragma once

#include "model/parcel.h"
#include "sinks/file_sink.h"

namespace sketchdb {

struct Load {
  OutboxState state;
  uint64_t entries = 0;    // None in a greeting.
  uint64_t last_hash = 0;  // Of the last entry.
  Span times = {};
  Parcel parcel = {};
  std::string fault = {};  // Why the first entry cannot be read. The load is then empty.

  uint64_t last() const { return state.removed + entries; }
};

// Throws Error only if the file cannot be read.
Load next_load(FileSink& file, uint64_t most_entries);

// Why a receiver with the parcel's own schema would call it corrupt, or nothing.
std::string fault_of(const Parcel& parcel);

}  // namespace sketchdb
