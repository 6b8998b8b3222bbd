// One librdkafka consumer handle, and the questions that any can ask. One thread at a time.
#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "sketches/error.h"
#include "sources/kafka/options.h"

namespace sketchdb {

struct Partition {
  std::string topic;
  int32_t number = 0;

  std::string text() const { return topic + "[" + std::to_string(number) + "]"; }
  auto operator<=>(const Partition&) const = default;
};

using Offsets = std::map<Partition, int64_t>;
using Leaders = std::map<Partition, int32_t>;  // Negative for none.
using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;
using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;

PartitionList list_of(const Offsets& offsets);

// Whether a full queue can be made to hold up fetching for less than a second.
bool has_queue_backoff();

// The cluster did not answer, or not yet as it should. Worth trying again.
class KafkaError : public Error {
 public:
  KafkaError(rd_kafka_resp_err_t error, const std::string& message) : Error(message), code(error) {}

  bool is_missing_topic() const {
    return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
           code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
  }

  rd_kafka_resp_err_t code;
};

// Throws KafkaError, "ACTION: reason", unless `code` is none.
void check_kafka(rd_kafka_resp_err_t code, const std::string& action);

class KafkaClient {
 public:
  using Rebalance = std::function<void(rd_kafka_resp_err_t, rd_kafka_topic_partition_list_t&)>;

  // The user's properties override `usual`, and `own` overrides both. Throws UsageError.
  KafkaClient(const KafkaOptions& options, KafkaProperties usual, const KafkaProperties& own,
              Rebalance rebalance = {});
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic(const std::string& name);

  // Starts afresh, if it can. From 2.1 on, librdkafka takes a remade topic's leaders for outdated
  // news, and never fetches from them. No queue or fetch of this client may be left.
  void renew();

  // Why the last connection failed, as of the last poll, or else the last question that went
  // unanswered; then forgets it.
  std::string take_failure() { return std::exchange(failure_, {}); }
  void note_failure(std::string failure) { failure_ = std::move(failure); }

  // These throw KafkaError.
  std::string cluster_id();
  Leaders partitions_of(const std::string& name);

  // `which` is RD_KAFKA_OFFSET_BEGINNING or _END. The end is that of the committed records.
  // Partitions for which there is no answer are left out.
  Offsets offsets_at(int64_t which, const Leaders& partitions);

 private:
  using Topic = std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)>;

  using Handle = std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)>;

  Handle new_handle();
  void ask_leader(Offsets asked, std::chrono::steady_clock::time_point deadline, Offsets& answers);

  std::vector<std::pair<std::string, std::string>> properties_;  // In order, as some have aliases.
  std::string failure_;
  Rebalance rebalance_;
  Handle handle_;
  std::map<std::string, Topic> topics_;
};

using Queue = std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)>;

Queue new_queue(KafkaClient& client);

// Has a partition fetched into `queue` for as long as it lives.
class Fetch {
 public:
  Fetch(KafkaClient& client, const Partition& partition, int64_t offset, const Queue& queue);
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;
  ~Fetch() { rd_kafka_consume_stop(topic_, partition_); }

 private:
  rd_kafka_topic_t* topic_;
  int32_t partition_;
};

}  // namespace sketchdb
