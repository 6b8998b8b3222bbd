// The baseline for the Kafka source: a librdkafka consumer that reads a topic and does nothing
// else. Usage: read_kafka BROKERS TOPIC MESSAGES. Prints the seconds until it has read them all.

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <deque>

#include "sources/kafka/client.h"

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

double read_topic(const std::string& brokers, const std::string& topic, uint64_t messages) {
  const Timer::time_point start = Timer::now();
  KafkaOptions options;
  options.brokers = brokers;
  // The quickest of librdkafka's ways: in batches, with a deep queue and no checksums.
  KafkaClient client(options, {}, {{"queued.min.messages", "1000000"}, {"check.crcs", "false"}});
  const Queue queue = new_queue(client);
  std::deque<Fetch> fetches;
  for (const auto& [partition, has_leader] : client.partitions_of(topic))
    fetches.emplace_back(client, partition, 0, queue);

  std::array<rd_kafka_message_t*, 1024> batch{};
  while (messages > 0) {
    const ssize_t count = rd_kafka_consume_batch_queue(queue.get(), 10, batch.data(), batch.size());
    for (ssize_t i = 0; i < count; ++i) {
      const Message message(batch[static_cast<size_t>(i)], rd_kafka_message_destroy);
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) --messages;
    }
  }
  return std::chrono::duration<double>(Timer::now() - start).count();
}

}  // namespace
}  // namespace sketchdb

int main(int argc, char** argv) try {
  if (argc != 4) throw sketchdb::UsageError("usage: read_kafka BROKERS TOPIC MESSAGES");
  fmt::print("{}\n", sketchdb::read_topic(argv[1], argv[2], std::stoull(argv[3])));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
