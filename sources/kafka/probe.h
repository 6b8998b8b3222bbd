// Looks at single records of a log, apart from the reading of it. One thread at a time.
#pragma once

#include "sources/kafka/bookmark.h"

namespace sketchdb {

struct Finding {
  enum Kind : uint8_t {
    kThere,
    kUnknown,  // It has expired, or may have been compacted away.
    kGone,     // This is not the log that it was read from.
  };

  Kind kind = kUnknown;
  int64_t start = 0;  // Of the log.
  int64_t end = 0;
};

// All but is_missing throw KafkaError.
class Probe {
 public:
  explicit Probe(const KafkaOptions& options);

  // Of the cluster that has this topic.
  std::string cluster_id(const std::string& topic);
  // Whether the cluster says so.
  bool is_missing(const std::string& topic);

  std::map<Partition, Finding> find(const std::map<Partition, Anchor>& anchors);

  // The first record from each offset on, where there is one.
  std::map<Partition, Record> records_from(const Offsets& offsets);

 private:
  bool may_be_compacted(const std::string& topic);

  KafkaClient client_;
};

}  // namespace sketchdb
