#include "sources/kafka/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>
#include <span>
#include <thread>
#include <tuple>

#include "model/text.h"

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr int kPatienceMs = 3000;

const KafkaProperties kUsual{
    {"client.id", "sketchdb"},
    {"check.crcs", "true"},
    {"fetch.max.bytes", "4000000"},  // A reply is unpacked all at once.
    {"reconnect.backoff.max.ms", "2000"},
    {"socket.keepalive.enable", "true"},
    {"socket.timeout.ms", "10000"},  // Until then, questions still go to a broker that is silent.
    {"topic.metadata.refresh.interval.ms", "5000"},  // New and remade topics show this soon.
};

const KafkaProperties kFixed{
    {"auto.offset.reset", "error"},   {"isolation.level", "read_committed"},
    {"enable.auto.commit", "false"},  {"enable.auto.offset.store", "false"},
    {"enable.partition.eof", "true"},
};

// librdkafka can wait for ever here after a topic was deleted (its issue 4362), and the handle is
// then left behind. Leaving a group is done beforehand.
void destroy(rd_kafka_t* handle) {
  std::packaged_task<void()> task(
      [handle] { rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); });
  const std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  done.wait_for(std::chrono::seconds(1));
}

}  // namespace

PartitionList list_of(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())),
                     rd_kafka_topic_partition_list_destroy);
  for (const auto& [partition, offset] : offsets)
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)
        ->offset = offset;
  return list;
}

void check_kafka(rd_kafka_resp_err_t code, const std::string& action) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw KafkaError(code, fmt::format("{}: {}", action, rd_kafka_err2str(code)));
}

bool has_queue_backoff() { return rd_kafka_version() >= 0x02020000; }

KafkaClient::KafkaClient(const KafkaOptions& options, KafkaProperties usual,
                         const KafkaProperties& own, Rebalance rebalance)
    : rebalance_(std::move(rebalance)), handle_(nullptr, destroy) {
  usual["bootstrap.servers"] = options.brokers;
  if (has_queue_backoff()) usual["fetch.queue.backoff.ms"] = "5";
  for (const KafkaProperties& layer : {kUsual, usual, options.properties, own, kFixed})
    properties_.insert(properties_.end(), layer.begin(), layer.end());
  handle_ = new_handle();
}

KafkaClient::Handle KafkaClient::new_handle() {
  std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> conf(rd_kafka_conf_new(),
                                                                    rd_kafka_conf_destroy);
  std::array<char, 512> fault{};
  const auto refuse = [&] { throw UsageError("librdkafka says: " + printable(fault.data())); };
  // Its own log has a line for every try.
  if (std::ranges::none_of(properties_, [](const auto& one) { return one.first == "debug"; }))
    rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  for (const auto& [name, value] : properties_) {
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), fault.data(), fault.size()) !=
        RD_KAFKA_CONF_OK)
      refuse();
  }
  rd_kafka_conf_set_opaque(conf.get(), this);

  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
      static_cast<KafkaClient*>(self)->failure_ = reason;
  });
  if (rebalance_) {
    rd_kafka_conf_set_rebalance_cb(
        conf.get(),
        [](rd_kafka_t*, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* partitions,
           void* self) { static_cast<KafkaClient*>(self)->rebalance_(event, *partitions); });
  }
  Handle made(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), fault.data(), fault.size()), destroy);
  if (!made) refuse();
  std::ignore = conf.release();  // The handle owns it now.
  return made;
}

void KafkaClient::renew() try {
  Handle made = new_handle();
  topics_.clear();
  handle_ = std::move(made);
} catch (const UsageError& error) {  // A certificate's file may be away for a moment.
  failure_ = error.what();
}

rd_kafka_topic_t* KafkaClient::topic(const std::string& name) {
  if (!topics_.contains(name)) {
    Topic made(rd_kafka_topic_new(handle(), name.c_str(), nullptr), rd_kafka_topic_destroy);
    if (!made) check_kafka(rd_kafka_last_error(), "topic " + name);
    topics_.emplace(name, std::move(made));
  }
  return topics_.at(name).get();
}

std::string KafkaClient::cluster_id() {
  char* id = rd_kafka_clusterid(handle(), kPatienceMs);
  if (id == nullptr) check_kafka(RD_KAFKA_RESP_ERR__TIMED_OUT, "asking for the cluster's id");
  const std::string text = printable(id);
  rd_kafka_mem_free(handle(), id);
  return text;
}

Leaders KafkaClient::partitions_of(const std::string& name) {
  const rd_kafka_metadata_t* found = nullptr;
  check_kafka(rd_kafka_metadata(handle(), 0, topic(name), &found, kPatienceMs), "topic " + name);
  const std::unique_ptr<const rd_kafka_metadata_t, void (*)(const rd_kafka_metadata_t*)> owner(
      found, rd_kafka_metadata_destroy);
  Leaders partitions;
  for (const auto& one : std::span(found->topics, static_cast<size_t>(found->topic_cnt))) {
    check_kafka(one.err, "topic " + name);
    for (const auto& partition : std::span(one.partitions, static_cast<size_t>(one.partition_cnt)))
      partitions[{name, partition.id}] = partition.leader;
  }
  return partitions;
}

// librdkafka fails a whole question for one partition's sake, so halves are tried in turn.
// NOLINTNEXTLINE(misc-no-recursion)
void KafkaClient::ask_leader(Offsets asked, Timer::time_point deadline, Offsets& answers) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Timer::now()).count();
  if (left <= 0) return;
  const PartitionList list = list_of(asked);
  const rd_kafka_resp_err_t outcome =
      rd_kafka_offsets_for_times(handle(), list.get(), static_cast<int>(left));
  for (const auto& one : std::span(list->elems, static_cast<size_t>(list->cnt))) {
    const Partition partition{one.topic, one.partition};
    const rd_kafka_resp_err_t error = outcome == RD_KAFKA_RESP_ERR_NO_ERROR ? one.err : outcome;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && one.offset >= 0) {
      answers[partition] = one.offset;
    } else {
      failure_ = fmt::format("{} has no offsets: {}", partition.text(), rd_kafka_err2str(error));
    }
  }
  // The client's own errors are negative, and the broker's positive.
  if (outcome <= 0 || asked.size() == 1) return;
  Offsets half;
  while (half.size() < asked.size()) half.insert(asked.extract(asked.begin()));
  ask_leader(std::move(half), deadline, answers);
  ask_leader(std::move(asked), deadline, answers);
}

Offsets KafkaClient::offsets_at(int64_t which, const Leaders& partitions) {
  std::map<int32_t, Offsets> by_leader;
  for (const auto& [partition, leader] : partitions) by_leader[leader][partition] = which;
  Offsets answers;
  for (auto& [leader, asked] : by_leader)
    ask_leader(std::move(asked), Timer::now() + std::chrono::milliseconds(kPatienceMs), answers);
  return answers;
}

Queue new_queue(KafkaClient& client) {
  return {rd_kafka_queue_new(client.handle()), rd_kafka_queue_destroy};
}

Fetch::Fetch(KafkaClient& client, const Partition& partition, int64_t offset, const Queue& queue)
    : topic_(client.topic(partition.topic)), partition_(partition.number) {
  if (rd_kafka_consume_start_queue(topic_, partition_, offset, queue.get()) != 0)
    check_kafka(rd_kafka_last_error(), "reading " + partition.text());
}

}  // namespace sketchdb
