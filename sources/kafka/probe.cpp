#include "sources/kafka/probe.h"

#include <fmt/format.h>

#include <span>

namespace sketchdb {
namespace {

constexpr int kPatienceMs = 5000;
constexpr size_t kMostAtOnce = 32;  // Each record comes with its whole batch.

// A broker sends a larger batch than this all the same.
const KafkaProperties kFetchLittle{
    {"queued.min.messages", "16"},  // Its own markers count too, and would hold the fetch up.
    {"fetch.message.max.bytes", "65536"},
    {"fetch.min.bytes", "1"},
    {"fetch.wait.max.ms", "5"},
};

}  // namespace

Probe::Probe(const KafkaOptions& options) : client_(options, {}, kFetchLittle) {}

// Returns false if it waited in vain.
bool Probe::fetch_some(const Offsets& offsets, Firsts& records) {
  // Each has a new queue, since one that holds anything is not fetched for.
  std::map<Partition, Queue> queues;
  std::map<Partition, Fetch> fetches;
  for (const auto& [partition, offset] : offsets) {
    const Queue& queue = queues.emplace(partition, new_queue(client_)).first->second;
    fetches.try_emplace(partition, client_, partition, offset, queue);
  }
  bool in_time = true;
  for (const auto& [partition, queue] : queues) {
    const Message message(rd_kafka_consume_queue(queue.get(), in_time ? kPatienceMs : 0),
                          rd_kafka_message_destroy);
    in_time = in_time && message;
    const rd_kafka_resp_err_t outcome = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (outcome == RD_KAFKA_RESP_ERR_NO_ERROR) {
      records[partition] = Record::of(*message);
    } else if (outcome == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      records[partition] = std::nullopt;
    } else {
      client_.note_failure(
          fmt::format("reading {}: {}", partition.text(), rd_kafka_err2str(outcome)));
    }
  }
  return in_time;
}

Probe::Firsts Probe::records_from(const Offsets& offsets) {
  Firsts records;
  for (auto next = offsets.begin(); next != offsets.end();) {
    Offsets some;
    while (next != offsets.end() && some.size() < kMostAtOnce) some.insert(*next++);
    if (fetch_some(some, records)) continue;
    client_.renew();
    break;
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

std::map<Partition, Probe::Sight> Probe::look_for(const std::map<Partition, Anchor>& anchors,
                                                  const std::map<Partition, Finding>& logs) {
  std::map<Partition, Sight> sights;
  Offsets wanted;
  for (const auto& [partition, anchor] : anchors) {
    if (anchor.offset >= logs.at(partition).end) {
      sights[partition] = Sight::kOther;
    } else if (anchor.offset < logs.at(partition).start) {
      sights[partition] = Sight::kExpired;
    } else {
      wanted[partition] = anchor.offset;
    }
  }
  for (const auto& [partition, record] : records_from(wanted)) {
    const Anchor& anchor = anchors.at(partition);
    if (!record || record->offset != anchor.offset) {
      sights[partition] = Sight::kHole;
    } else {
      sights[partition] = Anchor::of(*record).hash == anchor.hash ? Sight::kThere : Sight::kOther;
    }
  }
  return sights;
}

std::map<Partition, Finding> Probe::find(const std::map<Partition, Bookmark>& bookmarks) {
  rd_kafka_poll(client_.handle(), 0);  // Its errors would pile up.
  const std::string& topic = bookmarks.begin()->first.topic;
  Leaders leaders = client_.partitions_of(topic);
  client_.note_failure("a partition of " + topic + " has no leader");
  std::erase_if(leaders,
                [&](const auto& one) { return one.second < 0 || !bookmarks.contains(one.first); });
  const Offsets starts = client_.offsets_at(RD_KAFKA_OFFSET_BEGINNING, leaders);
  std::erase_if(leaders, [&](const auto& one) { return !starts.contains(one.first); });
  std::map<Partition, Finding> logs;
  std::map<Partition, Anchor> lasts;
  for (const auto& [partition, end] : client_.offsets_at(RD_KAFKA_OFFSET_END, leaders)) {
    logs[partition] = {Finding::kSame, starts.at(partition), end};
    lasts[partition] = bookmarks.at(partition).last;
  }

  std::map<Partition, Finding> findings;
  std::map<Partition, Anchor> firsts;
  std::optional<bool> compacted;
  for (const auto& [partition, last] : look_for(lasts, logs)) {
    Finding& log = logs.at(partition);
    if (last == Sight::kHole && !compacted) compacted = may_be_compacted(topic);
    if (last == Sight::kOther || (last == Sight::kHole && compacted == false) ||
        bookmarks.at(partition).next > log.end)
      log.kind = Finding::kCut;
    if (last == Sight::kThere) {
      findings[partition] = log;
    } else {
      firsts[partition] = bookmarks.at(partition).first;
    }
  }
  // A hole proves nothing here, since the topic may have been compacted at some time.
  for (const auto& [partition, first] : look_for(firsts, logs)) {
    Finding& log = findings[partition] = logs.at(partition);
    if (log.kind == Finding::kCut && first != Sight::kThere) log.kind = Finding::kCutOrRemade;
    if (first == Sight::kOther) log.kind = Finding::kRemade;
  }
  return findings;
}

}  // namespace sketchdb
