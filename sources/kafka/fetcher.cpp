#include "sources/kafka/fetcher.h"

namespace sketchdb {
namespace {

constexpr int kPollMs = 50;
constexpr size_t kQueuedMessages = 100'000;
constexpr size_t kBytesBesideMessage = 512;
constexpr size_t kBytesPerWaking = 16'000'000;

}  // namespace

KafkaProperties fetcher_properties() {
  return {
      {"queued.min.messages", std::to_string(kQueuedMessages)},
      // Small turns keep a backlog's partitions at about the same time, so they share their cells.
      {"max.partition.fetch.bytes", "262144"},
      // A request for idle partitions alone holds up the others for this long.
      {"fetch.wait.max.ms", "100"},
      {"socket.timeout.ms", "30000"},  // A full reply has to arrive within it, on a slow link too.
  };
}

void Fetcher::start(const Partition& partition, int64_t offset) {
  fetches_.try_emplace(partition, client_, partition, offset, queue_);
}

void Fetcher::release() {
  for (rd_kafka_message_t* message : std::span(messages_).first(count_)) {
    bytes_since_waking_ += message->len + kBytesBesideMessage;
    rd_kafka_message_destroy(message);
  }
  count_ = passed_ = 0;
}

// Once its queue has been full, librdkafka before 2.2 fetches nothing for a second, unless it has
// some other request to send. The answer to this one is not waited for.
void Fetcher::wake_brokers() {
  if (has_queue_backoff() || bytes_since_waking_ < kBytesPerWaking ||
      rd_kafka_queue_length(queue_.get()) >= kQueuedMessages)
    return;
  bytes_since_waking_ = 0;
  Offsets ends;
  for (const auto& [partition, fetch] : fetches_) ends[partition] = RD_KAFKA_OFFSET_END;
  rd_kafka_offsets_for_times(client_.handle(), list_of(ends).get(), 1);
}

std::span<const rd_kafka_message_t* const> Fetcher::waiting() {
  if (is_all_passed()) {
    release();
    wake_brokers();
    const ssize_t count =
        rd_kafka_consume_batch_queue(queue_.get(), kPollMs, messages_.data(), messages_.size());
    count_ = static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
  return {messages_.data() + passed_, count_ - passed_};
}

}  // namespace sketchdb
