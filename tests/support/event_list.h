// What a file was given, as a plain list, and the judge of its answers.
#pragma once

#include <map>

#include "tests/support/random_query.h"

namespace sketchdb::sample {

struct ListedEvent : Event {
  bool without_size = false;  // Folded by a schema that had no sketch of it.
  bool lost = false;          // Expired from a file before that was merged into this one.
};

struct EventList {
  std::vector<ListedEvent> events;
  bool may_overflow = false;
  bool may_have_gap = false;
};

// How often each kind of answer was met, to show that the test reaches them all.
using Sightings = std::map<std::string, int>;

// Asks `file`, and fails the test unless the result agrees with `list`.
void judge(Snapshot& file, const EventList& list, const RandomQuery& query, Sightings& sightings);

}  // namespace sketchdb::sample
