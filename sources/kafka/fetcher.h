// The records of many partitions as one flow. One thread at a time.
#pragma once

#include <array>
#include <span>

#include "sources/kafka/client.h"

namespace sketchdb {

// For the client of a Fetcher.
KafkaProperties fetcher_properties();

class Fetcher {
 public:
  // `client` must outlive it.
  explicit Fetcher(KafkaClient& client) : client_(client), queue_(new_queue(client)) {}
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher() { release(); }

  // Throws KafkaError.
  void start(const Partition& partition, int64_t offset);
  // What is waiting of it stays, until all that waits has been passed.
  void stop(const Partition& partition) { fetches_.erase(partition); }

  // Records and errors that have not been passed; waits a moment if there are none. They last
  // until the next call.
  std::span<const rd_kafka_message_t* const> waiting();
  void pass(size_t count) { passed_ += count; }
  bool is_all_passed() const { return passed_ == count_; }
  // Whether more are likely to come at once.
  bool has_more() const { return count_ == messages_.size(); }

 private:
  void release();
  void wake_brokers();

  KafkaClient& client_;
  Queue queue_;
  std::map<Partition, Fetch> fetches_;
  std::array<rd_kafka_message_t*, 256> messages_{};
  size_t count_ = 0;
  size_t passed_ = 0;
  size_t bytes_since_waking_ = 0;
};

}  // namespace sketchdb
