// One reading of a Kafka source: its share of partitions, each from where the store stands.
//
// librdkafka goes on at the same offset in a topic that was deleted and made anew. So before any
// ranges are handed out, the record that each began after is looked up again.
#pragma once

#include "sources/kafka/assignment.h"
#include "sources/kafka/fetcher.h"
#include "sources/kafka/kafka.h"
#include "sources/kafka/messages.h"
#include "sources/kafka/resume.h"

namespace sketchdb {

struct KafkaParts {
  const KafkaOptions& options;
  const std::atomic<bool>& stop;
  PrefixLookup lookup;
  Say say;
  MessageLines lines;
  KafkaClient fetching;
  Probe probe{options};
  Assignment assignment{options, say};
  Trouble trouble{say};
  Trouble bad_batches{say};  // Never ends, as each new start would end it.
};

class KafkaReader final : public Source {
 public:
  explicit KafkaReader(KafkaParts& parts);

  Poll next(Chunk& chunk) override;
  // Has one for each partition, so that even a quiet reader learns if the store has lost some.
  std::vector<Range> take_ranges() override;
  std::vector<Gap> take_gaps() override { return std::exchange(gaps_, {}); }

 private:
  using Timer = std::chrono::steady_clock;

  struct Cursor {
    std::string stream;
    std::shared_ptr<Origin> origin;
    int64_t from = 0;  // Of the range under way.
    Bookmark at;
    std::optional<Record> unhashed;  // The last record, until `at` has it.
    Anchor checked;                  // The last record as of the last check, or else the first.
    int64_t checked_to = 0;

    Anchor next_elder;
  };

  void follow_share();
  void start(const std::vector<Partition>& partitions);
  void fill(Chunk& chunk);
  size_t take_run(std::span<const rd_kafka_message_t* const> messages, Chunk& chunk);
  void take_event(Cursor& cursor, const rd_kafka_message_t& message);
  void settle(Cursor& cursor);
  void check_logs();
  void judge(const std::map<Partition, Anchor>& anchors);

  KafkaParts& parts_;
  Fetcher fetcher_;
  std::map<Partition, Cursor> cursors_;
  std::map<std::string, std::shared_ptr<Origin>> origins_;  // By the prefix of a topic's streams.

  std::vector<Gap> gaps_;
  std::optional<uint64_t> revocations_;
  bool has_news_ = false;  // That no lines carry.
  bool done_ = false;
  Timer::time_point share_at_;
  Timer::time_point flush_at_;
  Timer::time_point all_checked_at_ = Timer::now();
  Timer::time_point elders_at_ = Timer::now();
};

}  // namespace sketchdb
