// What a config says of a Kafka source.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace sketchdb {

using KafkaProperties = std::map<std::string, std::string>;

struct KafkaOptions {
  std::string brokers;
  std::vector<std::string> topics;
  std::string group;  // Empty to read every partition.
  KafkaProperties properties;
  bool message_time = true;  // It stands in for a missing time.
};

// These throw UsageError.
void check_topic_name(const std::string& name);
void check_kafka_property(const std::string& name, const std::string& value);

}  // namespace sketchdb
