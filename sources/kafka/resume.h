// Decides where partitions go on from, given what is stored and what their logs hold now.
#pragma once

#include <optional>

#include "sources/kafka/probe.h"

namespace sketchdb {

struct Resumption {
  int64_t stored = 0;  // Where the stream of `at` stands in the store.
  Bookmark at;
  std::optional<Gap> gap;
};

using EventTimeOf = std::function<Time(const Record&)>;

// `stored` has nothing for a partition that was never read. Throws KafkaError.
std::map<Partition, Resumption> resume(const std::map<Partition, std::optional<Bookmark>>& stored,
                                       Probe& probe, const EventTimeOf& event_time_of);

}  // namespace sketchdb
