// The baseline for the Kafka source: a librdkafka consumer that reads a topic and does no more.
//
// Usage: read_kafka BROKERS TOPIC MESSAGES plain|tuned. Prints the seconds that it took.

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <deque>

#include "sources/kafka/client.h"

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

// librdkafka's own, where the agent has others.
const KafkaProperties kDefaults{{"check.crcs", "false"}, {"fetch.max.bytes", "52428800"}};
// The quickest that was found, with messages taken in batches.
const KafkaProperties kTuned{{"check.crcs", "false"}, {"queued.min.messages", "1000000"}};

double read_topic(const std::string& brokers, const std::string& topic, uint64_t messages,
                  bool tuned) {
  const Timer::time_point start = Timer::now();
  KafkaOptions options;
  options.brokers = brokers;
  KafkaClient client(options, {}, tuned ? kTuned : kDefaults);
  const Queue queue = new_queue(client);
  std::deque<Fetch> fetches;
  for (const auto& [partition, has_leader] : client.partitions_of(topic))
    fetches.emplace_back(client, partition, 0, queue);

  std::array<rd_kafka_message_t*, 1024> batch{};
  while (messages > 0) {
    const ssize_t count =
        rd_kafka_consume_batch_queue(queue.get(), 10, batch.data(), tuned ? batch.size() : 1);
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
  if (argc != 5) throw sketchdb::UsageError("usage: read_kafka BROKERS TOPIC MESSAGES plain|tuned");
  fmt::print("{}\n", sketchdb::read_topic(argv[1], argv[2], std::stoull(argv[3]),
                                          std::string_view(argv[4]) == "tuned"));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
