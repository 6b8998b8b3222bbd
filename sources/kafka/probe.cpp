#include "sources/kafka/probe.h"

#include <array>
#include <span>

namespace sketchdb {
namespace {

constexpr int kPatienceMs = 5000;

// A broker sends a larger batch than this all the same.
const KafkaProperties kFetchLittle{
    {"queued.min.messages", "16"},  // Its own markers count too, and would hold the fetch up.
    {"fetch.message.max.bytes", "65536"},
    {"fetch.min.bytes", "1"},
    {"fetch.wait.max.ms", "5"},
};

}  // namespace

Probe::Probe(const KafkaOptions& options) : client_(options, {}, kFetchLittle) {}

std::string Probe::cluster_id(const std::string& topic) {
  client_.partitions_of(topic);  // The id comes with metadata, which this also renews.
  return client_.cluster_id();
}

bool Probe::is_missing(const std::string& topic) try {
  client_.partitions_of(topic);
  return false;
} catch (const KafkaError& error) {
  return error.is_missing_topic();
}

std::map<Partition, Record> Probe::records_from(const Offsets& offsets) {
  std::map<Partition, Record> records;
  // Each has a new queue, since one that holds anything is not fetched for.
  std::map<Partition, Queue> queues;
  std::vector<Fetch> fetches;
  for (const auto& [partition, offset] : offsets) {
    const Queue& queue = queues.emplace(partition, new_queue(client_)).first->second;
    fetches.emplace_back(client_, partition, offset, queue);
  }
  for (const auto& [partition, queue] : queues) {
    const Message message(rd_kafka_consume_queue(queue.get(), kPatienceMs),
                          rd_kafka_message_destroy);
    const rd_kafka_resp_err_t outcome = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (outcome == RD_KAFKA_RESP_ERR__PARTITION_EOF) continue;
    check_kafka(outcome, "reading " + partition.text());
    records[partition] = Record::of(*message);
  }
  return records;
}

bool Probe::may_be_compacted(const std::string& topic) {
  using Resource = rd_kafka_ConfigResource_t;
  const std::unique_ptr<Resource, void (*)(Resource*)> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()),
      rd_kafka_ConfigResource_destroy);
  const Queue replies = new_queue(client_);
  Resource* asked = resource.get();
  rd_kafka_DescribeConfigs(client_.handle(), &asked, 1, nullptr, replies.get());
  const std::unique_ptr<rd_kafka_event_t, void (*)(rd_kafka_event_t*)> reply(
      rd_kafka_queue_poll(replies.get(), kPatienceMs), rd_kafka_event_destroy);
  check_kafka(reply ? rd_kafka_event_error(reply.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT,
              "describing " + topic);
  size_t count = 0;
  const Resource** described = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(reply.get()), &count);
  // There are no entries for a user who may not see them.
  const rd_kafka_ConfigEntry_t** entries =
      count > 0 ? rd_kafka_ConfigResource_configs(described[0], &count) : nullptr;
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (std::string_view(rd_kafka_ConfigEntry_name(entry)) == "cleanup.policy" && value != nullptr)
      return std::string_view(value) != "delete";
  }
  return true;
}

std::map<Partition, Finding> Probe::find(const std::map<Partition, Anchor>& anchors) {
  rd_kafka_poll(client_.handle(), 0);  // Its errors would pile up.
  std::vector<Partition> partitions;
  partitions.reserve(anchors.size());
  for (const auto& [partition, anchor] : anchors) partitions.push_back(partition);
  const Offsets starts = client_.offsets_at(RD_KAFKA_OFFSET_BEGINNING, partitions);
  const Offsets ends = client_.offsets_at(RD_KAFKA_OFFSET_END, partitions);

  std::map<Partition, Finding> findings;
  Offsets wanted;
  for (const auto& [partition, anchor] : anchors) {
    Finding& finding =
        findings[partition] = {Finding::kUnknown, starts.at(partition), ends.at(partition)};
    if (anchor.offset >= finding.end) finding.kind = Finding::kGone;
    if (finding.start <= anchor.offset && anchor.offset < finding.end)
      wanted[partition] = anchor.offset;
  }
  const std::map<Partition, Record> records = records_from(wanted);
  for (const auto& [partition, offset] : wanted) {
    const auto record = records.find(partition);
    Finding::Kind& kind = findings[partition].kind;
    if (record != records.end() && record->second.offset == offset) {
      kind = Anchor::of(record->second).hash == anchors.at(partition).hash ? Finding::kThere
                                                                           : Finding::kGone;
    } else if (!may_be_compacted(partition.topic)) {
      kind = Finding::kGone;
    }
  }
  return findings;
}

}  // namespace sketchdb
