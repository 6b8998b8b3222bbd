// Adds one file's cells and streams to another, inside the target's transaction.
#pragma once

#include "store/snapshot.h"
#include "store/store.h"
#include "store/tiers.h"

namespace sketchdb {

// Throws Error if the schemas differ, or if the two hold some but not all of the same input.
MergeReport merge_file(Snapshot& from, Tables& into, State& state, Tiers& tiers, Time clock);

}  // namespace sketchdb
