#include "sources/kafka/assignment.h"

#include <fmt/format.h>

#include <array>
#include <span>

#include "model/text.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

constexpr int kPollMs = 100;
constexpr auto kSurveyInterval = 2s;
constexpr auto kSurveyIntervalInTrouble = 500ms;
constexpr auto kLongestLeaving = 3s;

// Taking a slow member for dead can cost time but no count, so the wait is short.
KafkaProperties usual_for(const KafkaOptions& options) {
  if (options.properties.contains("group.protocol")) return {};
  return {{"session.timeout.ms", "10000"}, {"heartbeat.interval.ms", "1000"}};
}

KafkaProperties own_for(const KafkaOptions& options) {
  if (options.group.empty()) return {};
  return {{"group.id", options.group}};
}

}  // namespace

Assignment::Assignment(const KafkaOptions& options, const Say& say)
    : options_(options),
      connection_(say),
      group_(say),
      client_(
          options, usual_for(options), own_for(options),
          [this](rd_kafka_resp_err_t event, auto& partitions) { rebalance(event, partitions); }) {
  Offsets topics;
  for (const std::string& topic : options.topics) {
    topics_.try_emplace(topic, say);
    topics[{topic, RD_KAFKA_PARTITION_UA}] = RD_KAFKA_OFFSET_INVALID;
  }
  if (!options.group.empty()) {
    rd_kafka_poll_set_consumer(client_.handle());
    check_kafka(rd_kafka_subscribe(client_.handle(), list_of(topics).get()), "subscribing");
  }
  thread_ = std::jthread([this](const std::stop_token& leave) { run(leave); });
}

Leaders Assignment::readable() const {
  Leaders partitions = led_;
  if (!options_.group.empty())
    std::erase_if(partitions, [&](const auto& one) { return !assigned_.contains(one.first); });
  return partitions;
}

Assignment::Share Assignment::share() {
  const std::scoped_lock lock(mutex_);
  if (!fatal_.empty()) throw Error("Kafka: " + fatal_);
  return {readable(), revocations_};
}

void Assignment::note_stored(const Offsets& offsets) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [partition, offset] : offsets) {
    if (options_.group.empty() || assigned_.contains(partition)) stored_[partition] = offset;
  }
}

Offsets Assignment::lags() {
  const std::scoped_lock lock(mutex_);
  Offsets lags;
  for (const auto& [partition, offset] : stored_) {
    if (ends_.contains(partition))
      lags[partition] = std::max<int64_t>(ends_[partition] - offset, 0);
  }
  return lags;
}

// librdkafka has to be answered, and is told to fetch nothing.
void Assignment::rebalance(rd_kafka_resp_err_t event,
                           const rd_kafka_topic_partition_list_t& partitions) {
  const bool gained = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  rd_kafka_t* handle = client_.handle();
  const PartitionList none = list_of({});
  if (std::string_view(rd_kafka_rebalance_protocol(handle)) == "COOPERATIVE") {
    rd_kafka_error_destroy(gained ? rd_kafka_incremental_assign(handle, none.get())
                                  : rd_kafka_incremental_unassign(handle, none.get()));
  } else {
    rd_kafka_assign(handle, gained ? none.get() : nullptr);
  }
  if (gained) group_.end("joined the Kafka group " + quote(options_.group));

  const std::scoped_lock lock(mutex_);
  for (const auto& one : std::span(partitions.elems, static_cast<size_t>(partitions.cnt))) {
    const Partition partition{one.topic, one.partition};
    if (gained) {
      assigned_.insert(partition);
    } else {
      assigned_.erase(partition);
      stored_.erase(partition);
    }
  }
  if (!gained && partitions.cnt > 0) ++revocations_;
  survey_due_ = true;
}

void Assignment::poll() {
  if (options_.group.empty()) {
    rd_kafka_poll(client_.handle(), kPollMs);
    return;
  }
  const Message message(rd_kafka_consumer_poll(client_.handle(), kPollMs),
                        rd_kafka_message_destroy);
  if (std::array<char, 512> reason{};
      rd_kafka_fatal_error(client_.handle(), reason.data(), reason.size()) !=
      RD_KAFKA_RESP_ERR_NO_ERROR) {
    const std::scoped_lock lock(mutex_);
    fatal_ = printable(reason.data());
  }
  if (!message || message->rkt != nullptr) return;  // The survey tells of topics.
  group_.report(rd_kafka_err2name(message->err),
                fmt::format("the Kafka group {}: {}; trying again", quote(options_.group),
                            printable(rd_kafka_message_errstr(message.get()))));
}

void Assignment::survey_topic(const std::string& topic, Leaders& led) try {
  for (const auto& [partition, leader] : client_.partitions_of(topic)) {
    if (leader >= 0) led[partition] = leader;
  }
  topics_.at(topic).end("the Kafka topic " + quote(topic) + " can be read now");
} catch (const KafkaError& error) {
  if (error.code < 0) throw;  // The client's own errors are negative, and the broker's positive.
  topics_.at(topic).report(
      rd_kafka_err2name(error.code),
      fmt::format("the Kafka topic {} {}; waiting for it", quote(topic),
                  error.is_missing_topic()
                      ? "does not exist"
                      : fmt::format("cannot be read ({})", rd_kafka_err2str(error.code))));
}

// Returns whether all is well.
bool Assignment::survey() {
  Leaders led;
  bool well = true;
  try {
    for (const std::string& topic : options_.topics) {
      const size_t before = led.size();
      survey_topic(topic, led);
      well = well && led.size() > before;
    }
    client_.take_failure();
    connection_.end("Kafka at " + printable(options_.brokers) + " answers again");
  } catch (const KafkaError& error) {
    well = false;
    poll();
    const std::string failure = client_.take_failure();
    connection_.report("down", printable(fmt::format(
                                   "cannot reach Kafka at {}: {}; trying again", options_.brokers,
                                   failure.empty() ? rd_kafka_err2str(error.code) : failure)));
  }
  std::unique_lock lock(mutex_);
  led_ = std::move(led);
  const Leaders partitions = readable();
  lock.unlock();
  Offsets ends = client_.offsets_at(RD_KAFKA_OFFSET_END, partitions);
  lock.lock();
  ends_ = std::move(ends);
  return well && ends_.size() == partitions.size();
}

void Assignment::commit_offsets(bool even_if_unchanged) {
  std::unique_lock lock(mutex_);
  if (options_.group.empty() || stored_.empty() || (stored_ == committed_ && !even_if_unchanged))
    return;
  committed_ = stored_;
  lock.unlock();
  rd_kafka_commit(client_.handle(), list_of(committed_).get(), 1);
}

// The others then take over at once, and not only when the session has run out.
void Assignment::leave_group() {
  const Queue events = new_queue(client_);
  rd_kafka_error_destroy(rd_kafka_consumer_close_queue(client_.handle(), events.get()));
  const Timer::time_point deadline = Timer::now() + kLongestLeaving;
  while (rd_kafka_consumer_closed(client_.handle()) == 0 && Timer::now() < deadline)
    rd_kafka_queue_poll_callback(events.get(), 10);
}

void Assignment::run(const std::stop_token& leave) {
  for (Timer::time_point survey_at; !leave.stop_requested();) {
    const bool due = std::exchange(survey_due_, false) || Timer::now() >= survey_at;
    if (due)
      survey_at =
          survey() ? Timer::now() + kSurveyInterval : Timer::now() + kSurveyIntervalInTrouble;
    // A commit that met a rebalance is lost, so each survey repeats it.
    commit_offsets(due && !led_.empty());
    poll();
  }
  commit_offsets(false);
  if (!options_.group.empty()) leave_group();
}

}  // namespace sketchdb
