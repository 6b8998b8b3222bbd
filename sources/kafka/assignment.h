// Which partitions are this agent's to read: all of the topics', or its share in a consumer group.
//
// It has a thread and a connection of its own, and fetches nothing, so a member stays in its group
// and the lag stays true however long reading has to wait. Safe to share between threads.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "model/trouble.h"
#include "sources/kafka/client.h"

namespace sketchdb {

class Assignment {
 public:
  // `options` must outlive it. Throws UsageError.
  Assignment(const KafkaOptions& options, const Say& say);

  struct Share {
    Leaders partitions;  // Those that can be read now.
    uint64_t revocations = 0;
  };
  // Throws Error once the client has failed for good.
  Share share();

  // The store has all before these offsets. The group is told too, for tools that show lag.
  void note_stored(const Offsets& offsets);
  // Offsets that are not stored yet, for each partition.
  Offsets lags();

 private:
  void run(const std::stop_token& leave);
  void poll();
  void rebalance(rd_kafka_resp_err_t event, const rd_kafka_topic_partition_list_t& partitions);
  bool survey();
  void survey_topic(const std::string& topic, Leaders& led);
  void commit_offsets(bool even_if_unchanged);
  void leave_group();
  Leaders readable() const;

  const KafkaOptions& options_;
  Trouble connection_;
  Trouble group_;
  std::map<std::string, Trouble> topics_;

  std::mutex mutex_;
  Leaders led_;                   // The topics' partitions that have a leader.
  std::set<Partition> assigned_;  // By the group.
  uint64_t revocations_ = 0;
  std::string fatal_;
  Offsets stored_;
  Offsets ends_;
  Offsets committed_;
  bool survey_due_ = true;

  KafkaClient client_;
  std::jthread thread_;
};

}  // namespace sketchdb
