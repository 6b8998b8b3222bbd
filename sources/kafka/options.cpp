#include "sources/kafka/options.h"

#include <librdkafka/rdkafka.h>

#include <array>
#include <memory>

#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestTopicName = 249;
constexpr const char* kCountingOnce = "counting each record once depends on it";

const std::map<std::string_view, const char*> kFixedProperties{
    {"auto.offset.reset", kCountingOnce},
    {"isolation.level", kCountingOnce},
    {"enable.auto.commit", kCountingOnce},
    {"auto.commit.enable", kCountingOnce},
    {"enable.auto.offset.store", kCountingOnce},
    {"enable.partition.eof", kCountingOnce},
    {"group.id", "use the key `group`"},
    {"bootstrap.servers", "use the key `brokers`"},
    {"metadata.broker.list", "use the key `brokers`"},
};

}  // namespace

void check_topic_name(const std::string& name) {
  insist(!name.empty() && name.size() <= kLongestTopicName &&
             lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") ==
                 name.npos,
         "{} cannot name a topic; list each one, in letters, digits, '.', '_' and '-'",
         quote(name));
}

void check_kafka_property(const std::string& name, const std::string& value) {
  // librdkafka takes a topic's properties with or without this prefix.
  const auto fixed =
      kFixedProperties.find(std::string_view(name).substr(name.starts_with("topic.") ? 6 : 0));
  if (fixed != kFixedProperties.end())
    throw UsageError(fmt::format("{} cannot be set: {}", quote(name), fixed->second));
  const std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> scratch(rd_kafka_conf_new(),
                                                                             rd_kafka_conf_destroy);
  std::array<char, 512> fault{};
  const rd_kafka_conf_res_t result =
      rd_kafka_conf_set(scratch.get(), name.c_str(), value.c_str(), fault.data(), fault.size());
  insist(result == RD_KAFKA_CONF_OK, "librdkafka says: {}", printable(fault.data()));
}

}  // namespace sketchdb
