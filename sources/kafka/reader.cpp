#include "sources/kafka/reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;

constexpr auto kShareInterval = 50ms;
constexpr auto kRetryInterval = 500ms;
constexpr auto kQuietInterval = 3s;  // Between the flushes and checks of a reader with no records.
constexpr auto kElderAge = 5min;

}  // namespace

KafkaReader::KafkaReader(KafkaParts& parts) : parts_(parts), fetcher_(parts.fetching) {}

void KafkaReader::start(const std::vector<Partition>& partitions) {
  std::map<Partition, std::optional<Bookmark>> stored;
  std::map<std::string, std::map<Partition, Bookmark>> by_topic;
  const std::string cluster = parts_.probe.cluster_id(partitions[0].topic);
  for (const Partition& partition : partitions) {
    const auto [topic, is_new] = by_topic.try_emplace(partition.topic);
    if (is_new) {
      // What the clients remember of a topic may be of an earlier one with its name.
      parts_.fetching.partitions_of(partition.topic);
      topic->second = bookmarks_in(parts_.lookup(stream_prefix(cluster, partition.topic)));
    }
    const auto found = topic->second.find(partition);
    stored[partition] = found == topic->second.end() ? std::nullopt : std::optional(found->second);
  }
  const auto event_time_of = [&](const Record& record) {
    return parts_.lines.event_time_of(record);
  };
  for (auto& [partition, resumption] : resume(stored, parts_.probe, event_time_of)) {
    const Bookmark& at = resumption.at;
    const std::string prefix = stream_prefix(cluster, partition.topic);
    std::shared_ptr<Origin>& origin = origins_[prefix];
    if (!origin)
      origin = std::make_shared<Origin>(Origin{"topic " + partition.topic, 0, prefix, 0});
    fetcher_.start(partition, at.next);
    cursors_[partition] = {stream_name(cluster, partition, at.generation),
                           origin,
                           resumption.stored,
                           at,
                           {},
                           at.last,
                           at.next,
                           at.last};
    parts_.assignment.note_stored({{partition, at.next}});
    if (!resumption.gap) continue;
    parts_.say(fmt::format("{}; partition {} has a gap, and goes on from offset {}",
                           resumption.gap->cause, partition.number, at.next));
    gaps_.push_back(std::move(*resumption.gap));
    has_news_ = true;
  }
}

void KafkaReader::follow_share() {
  share_at_ = Timer::now() + kShareInterval;
  rd_kafka_poll(parts_.fetching.handle(), 0);  // Its errors would pile up.
  const Assignment::Share share = parts_.assignment.share();
  if (std::exchange(revocations_, share.revocations) != share.revocations && !cursors_.empty())
    throw StartOver("the group took partitions away");
  std::vector<Partition> added;
  for (const Partition& partition : share.partitions) {
    if (!cursors_.contains(partition)) added.push_back(partition);
  }
  if (added.empty()) return;
  try {
    start(added);
    parts_.trouble.end("Kafka is being read again");
  } catch (const Error& error) {
    share_at_ = Timer::now() + kRetryInterval;
    if (!parts_.stop)
      parts_.trouble.report(
          "start", fmt::format("cannot start reading Kafka: {}; trying again", error.what()));
  }
}

// Holes before the log's end are transaction markers or aborted records. Moving past them keeps
// their expiry from looking like a loss.
void KafkaReader::take_event(Cursor& cursor, const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    has_news_ = has_news_ || message.offset > cursor.at.next;
    cursor.at.next = std::max(cursor.at.next, message.offset);
    return;
  }
  // An offset out of range, or a topic that is gone, stops the fetching; starting anew sorts it
  // out.
  const bool expected = message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
                        message.err == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION ||
                        message.err == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
  done_ = done_ || expected;
  if (expected) return;
  parts_.bad_batches.report(
      rd_kafka_err2name(message.err),
      printable(fmt::format("{}, partition {}: {}; trying again", cursor.origin->name,
                            message.partition, rd_kafka_message_errstr(&message))));
  // librdkafka goes past a batch that it cannot check or decompress, and this reader must not.
  done_ = true;
  std::this_thread::sleep_for(kRetryInterval);
}

// Takes the records at the start of `messages` that are of one partition, or else one event.
// Returns how many, which is none if the chunk cannot have the first.
size_t KafkaReader::take_run(std::span<const rd_kafka_message_t* const> messages, Chunk& chunk) {
  const rd_kafka_message_t& first = *messages[0];
  const auto found =
      cursors_.find({first.rkt == nullptr ? "" : rd_kafka_topic_name(first.rkt), first.partition});
  if (found == cursors_.end()) return 1;
  Cursor& cursor = found->second;
  if (first.err != RD_KAFKA_RESP_ERR_NO_ERROR) take_event(cursor, first);
  if (first.err != RD_KAFKA_RESP_ERR_NO_ERROR || first.offset < cursor.at.next) return 1;
  if (chunk.postmarks.empty()) chunk.origin = cursor.origin;
  if (chunk.origin != cursor.origin) return 0;

  size_t taken = 0;
  for (const rd_kafka_message_t* message : messages) {
    if (message->rkt != first.rkt || message->partition != first.partition ||
        message->err != RD_KAFKA_RESP_ERR_NO_ERROR || message->offset < cursor.at.next ||
        !parts_.lines.append(*message, chunk))
      break;
    cursor.at.next = message->offset + 1;
    ++taken;
  }
  if (taken == 0) return 0;
  if (cursor.checked.offset < 0) cursor.checked = Anchor::of(Record::of(first));
  cursor.unhashed = Record::of(*messages[taken - 1]);
  return taken;
}

void KafkaReader::fill(Chunk& chunk) {
  chunk.lines = {};
  chunk.too_long = false;
  chunk.postmarks.clear();
  while (!done_) {
    const auto messages = fetcher_.waiting();
    const size_t taken = messages.empty() ? 0 : take_run(messages, chunk);
    fetcher_.pass(taken);
    if (taken == 0 || (taken == messages.size() && !fetcher_.has_more())) return;
  }
}

Poll KafkaReader::next(Chunk& chunk) {
  if (done_ || parts_.stop) return Poll::kDone;
  if (Timer::now() >= share_at_) follow_share();
  fill(chunk);
  if (!chunk.postmarks.empty()) return Poll::kReady;
  if (cursors_.empty() || (!std::exchange(has_news_, false) && Timer::now() < flush_at_))
    return Poll::kIdle;
  // Only a chunk leads to a flush.
  flush_at_ = Timer::now() + kQuietInterval;
  chunk.lines = {chunk.space(), 0};
  chunk.origin = cursors_.begin()->second.origin;
  return Poll::kReady;
}

void KafkaReader::settle(Cursor& cursor) {
  if (!cursor.unhashed) return;
  cursor.at.last = Anchor::of(*cursor.unhashed);
  cursor.at.event_time = parts_.lines.event_time_of(*cursor.unhashed);
  cursor.unhashed.reset();
  if (cursor.at.elder.offset < 0) cursor.at.elder = cursor.checked;
}

void KafkaReader::judge(const std::map<Partition, Anchor>& anchors) {
  for (const auto& [partition, log] : parts_.probe.find(anchors)) {
    Cursor& cursor = cursors_.at(partition);
    if (log.kind == Finding::kGone) {
      // A log that ends before the range began has put no record into it.
      if (cursor.at.next > cursor.checked_to && log.end > cursor.checked_to)
        throw StartOver("the log changed while it was read");
      done_ = true;
    }
    if (cursor.at.last.offset >= 0) cursor.checked = cursor.at.last;
    cursor.checked_to = cursor.at.next;
  }
}

void KafkaReader::check_logs() {
  const bool all = Timer::now() - all_checked_at_ >= kQuietInterval;
  const std::set<Partition> readable = parts_.assignment.share().partitions;
  std::map<std::string, std::map<Partition, Anchor>> by_topic;
  std::set<std::string> moved;
  for (const auto& [partition, cursor] : cursors_) {
    const bool needs = cursor.at.next > cursor.checked_to;
    if (needs) moved.insert(partition.topic);
    if (needs || (all && readable.contains(partition)))
      by_topic[partition.topic][partition] = cursor.checked;
  }
  for (const auto& [topic, anchors] : by_topic) {
    try {
      judge(anchors);
    } catch (const KafkaError& error) {
      // Records of a deleted topic cannot be read again, and no new one has given any.
      if (!moved.contains(topic) || parts_.probe.is_missing(topic)) continue;
      parts_.trouble.report(
          "check", fmt::format("cannot confirm what was read from Kafka: {}; it will be read again",
                               error.what()));
      throw StartOver(error.what());
    }
  }

  if (all) all_checked_at_ = Timer::now();
}

std::vector<Range> KafkaReader::take_ranges() {
  for (auto& [partition, cursor] : cursors_) settle(cursor);
  check_logs();
  flush_at_ = Timer::now() + kQuietInterval;
  const bool ageing = Timer::now() - elders_at_ >= kElderAge;
  if (ageing) elders_at_ = Timer::now();
  std::vector<Range> ranges;
  for (auto& [partition, cursor] : cursors_) {
    if (ageing && cursor.next_elder.offset != cursor.at.last.offset)
      cursor.at.elder = std::exchange(cursor.next_elder, cursor.at.last);
    const auto from = static_cast<uint64_t>(std::exchange(cursor.from, cursor.at.next));
    ranges.push_back({cursor.stream, from, cursor.at.position()});
  }
  return ranges;
}

}  // namespace sketchdb
