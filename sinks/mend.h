// Makes a refused parcel fit where upstream stands, without counting anything twice.
#pragma once

#include "model/parcel.h"

namespace sketchdb {

// What the sender knows of a parcel that upstream is ahead of.
enum class Lineage : uint8_t {
  kInherited,  // It was in the outbox at the start, so a copy of the outbox may have shipped it.
  kOwn,        // Nobody else has had it.
};

struct Mended {
  // Upstream has other content under these ranges' names. Nothing was changed; ship under new ones.
  std::vector<size_t> diverged;
  bool repeated = false;  // Upstream had some of its input, so its cells were taken out.
  bool lost = false;      // It may not have had all, so a gap took their place.
};

// The parcel has one range for each stream, with all its marks, and its events lie within `times`.
// A stream that is behind is moved up without a gap: what it lacks was in earlier outbox entries,
// whose own stream tells of them.
Mended mend(Parcel& parcel, Span times, const std::vector<Stream>& standing, Lineage lineage);

}  // namespace sketchdb
