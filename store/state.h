// What a file knows of itself besides its cells and streams.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/time.h"

namespace sketchdb {

// Both only advance, and both lie on edges of the next tier's buckets, if there is one.
struct TierMarks {
  Time rolled_to = kStartOfTime;      // Events before this are in the next tier too.
  Time complete_from = kStartOfTime;  // This tier has no cells before this.

  bool operator==(const TierMarks&) const = default;
};

struct State {
  std::vector<TierMarks> marks;  // One for each tier.
  uint64_t events = 0;           // Ever taken.
  Span seen;                     // Their times.
  uint64_t expired_events = 0;   // Of those, how many no tier holds any more.
  Span expired;
  Span imported;  // The buckets of imported sketches, which say nothing of other times or tuples.
  std::string crowded_dimension;  // At fault when a bucket last passed the tuple cap.
  std::map<std::string, std::string> lookalikes;

  // Of events and imports together.
  Span extent() const;

  std::string encode() const;
  static State decode(std::string_view bytes);
  bool operator==(const State&) const = default;
};

}  // namespace sketchdb
