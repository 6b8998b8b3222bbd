// Decides where partitions go on from, given what is stored and what their logs hold now.
#pragma once

#include "sources/kafka/probe.h"

namespace sketchdb {

struct Resumption {
  int64_t stored = 0;  // Where the stream of `at` stands in the store.
  Bookmark at;
  std::optional<Gap> gap;
};

using EventTimeOf = std::function<Time(const Record&)>;

// For partitions of one topic. Those that cannot be asked about are left out. One of which nothing
// is known starts at its oldest record, with no gap. Throws KafkaError.
std::map<Partition, Resumption> resume(const std::map<Partition, Bookmark>& known,
                                       const std::vector<Partition>& partitions, Probe& probe,
                                       const EventTimeOf& event_time_of);

// For a partition that its topic no longer has. It keeps its place, in case that news was stale.
Resumption vanish(const Partition& partition, const Bookmark& old);

}  // namespace sketchdb
