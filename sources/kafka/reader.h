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
  Trouble bad_batches{say};  // Never ends, as each new try would end it.
  // The first record seen of each log, whose loss is a gap even if it was never stored.
  std::map<Partition, Bookmark> first_seen = {};
  std::optional<std::chrono::steady_clock::time_point> opened_at = {};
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
    Bookmark checked;  // As of the last check; its last record is the first if it had none.
    Timer::time_point checked_at;
    Timer::time_point lively_at;  // When it last moved, or had nothing to read.
    bool rests = false;           // After an error, so what follows that is not to be taken.

    bool has_moved() const { return at.next > checked.next; }
  };

  void follow_share();
  bool start_topic(const std::vector<Partition>& partitions);
  void note_gap(const Partition& partition, Resumption& resumption);
  void fill(Chunk& chunk);
  size_t take_run(std::span<const rd_kafka_message_t* const> messages, Chunk& chunk);
  void take_first(const Partition& partition, Cursor& cursor, const Record& record);
  void take_event(const Partition& partition, Cursor& cursor, const rd_kafka_message_t& message);
  void end_rests();
  void settle(Cursor& cursor);
  std::map<std::string, std::map<Partition, Bookmark>> due_for_check();
  void check_topic(const std::map<Partition, Bookmark>& bookmarks);
  void judge(Cursor& cursor, const Finding& log);

  KafkaParts& parts_;
  Fetcher fetcher_;
  std::map<Partition, Cursor> cursors_;
  std::map<std::string, std::shared_ptr<Origin>> origins_;  // By the prefix of a topic's streams.

  std::vector<Gap> gaps_;
  std::map<std::string, Position> vanished_;  // Streams to begin with the next ranges.
  std::optional<uint64_t> revocations_;
  bool has_news_ = false;  // That no lines carry.
  bool done_ = false;
  Timer::time_point share_at_;
  Timer::time_point start_at_;
  Timer::time_point flush_at_;
  Timer::time_point rests_end_at_ = Timer::time_point::max();
};

}  // namespace sketchdb
