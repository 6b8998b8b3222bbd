// Where a partition stands, with enough of what was read to know the same log again. An offset
// alone cannot: a topic that is deleted and made anew counts from 0 once more.
#pragma once

#include "model/position.h"
#include "sources/kafka/client.h"

namespace sketchdb {

struct Record {
  int64_t offset = -1;
  Time time = kStartOfTime;
  std::string key;
  std::string value;

  static Record of(const rd_kafka_message_t& message);
};

// kStartOfTime if it has none.
Time time_of(const rd_kafka_message_t& message);
std::string_view value_of(const rd_kafka_message_t& message);

// A record that was read.
struct Anchor {
  int64_t offset = -1;  // Negative for none.
  uint64_t hash = 0;
  Time time = kStartOfTime;  // The message's own.

  static Anchor of(const Record& record);
};

struct Bookmark {
  uint64_t generation = 0;  // Of the log under this name.
  int64_t next = 0;
  Anchor last;
  Anchor first;  // Ever read. A log that lost its tail has it still, and a new one has not.
  Time event_time = kStartOfTime;  // Of the last record.
  bool vanished = false;           // The topic was without this partition, and that has its gap.

  Position position() const;
};

// A stream's name is kafka:CLUSTER:TOPIC:PARTITION:GENERATION.
std::string stream_prefix(const std::string& cluster, const std::string& topic);
std::string stream_name(const std::string& cluster, const Partition& partition,
                        uint64_t generation);
Partition partition_of(std::string_view stream);

// The latest generation of each partition.
std::map<Partition, Bookmark> bookmarks_in(const std::vector<Stream>& streams);

}  // namespace sketchdb
