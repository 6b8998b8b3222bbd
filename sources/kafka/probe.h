// Looks at single records of a log, apart from the reading of it. One thread at a time.
#pragma once

#include <optional>

#include "sources/kafka/bookmark.h"

namespace sketchdb {

// What has become of a log since a bookmark was put in it.
struct Finding {
  enum Kind : uint8_t {
    kSame,  // As far as can be told.
    kCut,   // It has lost its newest records.
    kRemade,
    kCutOrRemade,
  };

  Kind kind = kSame;
  int64_t start = 0;
  int64_t end = 0;
};

// A partition that cannot be asked is left out of an answer, so that it holds up no other.
class Probe {
 public:
  explicit Probe(const KafkaOptions& options);

  KafkaClient& client() { return client_; }

  // The bookmarks are of one topic. Throws KafkaError if that cannot be asked about.
  std::map<Partition, Finding> find(const std::map<Partition, Bookmark>& bookmarks);

  // The first record from each offset on, or none at the log's end.
  using Firsts = std::map<Partition, std::optional<Record>>;
  Firsts records_from(const Offsets& offsets);

 private:
  enum class Sight : uint8_t { kThere, kOther, kHole, kExpired };

  std::map<Partition, Sight> look_for(const std::map<Partition, Anchor>& anchors,
                                      const std::map<Partition, Finding>& logs);
  bool fetch_some(const Offsets& offsets, Firsts& records);
  bool may_be_compacted(const std::string& topic);

  KafkaClient client_;
};

}  // namespace sketchdb
