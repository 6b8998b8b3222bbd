// One librdkafka consumer handle, and the questions that any can ask. One thread at a time.
#pragma once

#include <librdkafka/rdkafka.h>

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
using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;
using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;

PartitionList list_of(const Offsets& offsets);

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

  // Why the last connection failed, as of the last poll; then forgets it.
  std::string take_failure() { return std::exchange(failure_, {}); }

  // These throw KafkaError.
  std::string cluster_id();
  // For each partition, whether it has a leader.
  std::map<Partition, bool> partitions_of(const std::string& name);
  // `which` is RD_KAFKA_OFFSET_BEGINNING or _END. The end is that of the committed records.
  Offsets offsets_at(int64_t which, const std::vector<Partition>& partitions);

 private:
  using Topic = std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)>;

  std::string failure_;
  Rebalance rebalance_;
  std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> handle_;
  std::map<std::string, Topic> topics_;
};

using Queue = std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)>;

Queue new_queue(KafkaClient& client);

// Has a partition fetched into `queue` for as long as it lives.
class Fetch {
 public:
  Fetch(KafkaClient& client, const Partition& partition, int64_t offset, const Queue& queue);
  Fetch(Fetch&& other) noexcept
      : topic_(std::exchange(other.topic_, nullptr)), partition_(other.partition_) {}
  Fetch& operator=(Fetch&&) = delete;
  ~Fetch();

 private:
  rd_kafka_topic_t* topic_;
  int32_t partition_;
};

}  // namespace sketchdb
