// What outlasts each reading of a Kafka source, such as its place in a group.
#pragma once

#include <atomic>

#include "model/schema.h"
#include "model/trouble.h"
#include "sources/kafka/options.h"
#include "sources/source.h"

namespace sketchdb {

struct PartitionLag {
  std::string topic;
  int32_t partition = 0;
  int64_t records = 0;
};

// The stored streams whose names start so. May throw Error, and is then asked again.
using PrefixLookup = std::function<std::vector<Stream>(const std::string& prefix)>;

struct KafkaParts;

class Kafka {
 public:
  // `options`, `schema` and `stop` must outlive it. Throws UsageError on bad properties.
  Kafka(const KafkaOptions& options, const Schema& schema, PrefixLookup lookup, const Say& say,
        const std::atomic<bool>& stop);
  ~Kafka();

  // Reads from the stored positions, as reading 0, until `stop` or until it has to look at them
  // again; then it is done or throws StartOver, and the caller opens another. One at a time.
  std::unique_ptr<Source> open();

  // Any thread may call these.
  void note_stored(const std::vector<Range>& ranges);
  std::vector<PartitionLag> lags() const;

 private:
  std::unique_ptr<KafkaParts> parts_;
};

}  // namespace sketchdb
