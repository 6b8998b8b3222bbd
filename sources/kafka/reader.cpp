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
constexpr auto kRestInterval = 3s;
constexpr auto kLongestStall = 60s;
constexpr size_t kMostQuietChecked = 32;
constexpr int kReadingPerFailedStart = 3;  // In time, since a try holds up the other partitions.

}  // namespace

KafkaReader::KafkaReader(KafkaParts& parts) : parts_(parts), fetcher_(parts.fetching) {
  if (parts.opened_at) start_at_ = *parts.opened_at + kRetryInterval;
  parts.opened_at = Timer::now();
}

void KafkaReader::note_gap(const Partition& partition, Resumption& resumption) {
  if (!resumption.gap) return;
  parts_.say(fmt::format(
      "{}; partition {} has a gap, and {}", resumption.gap->cause, partition.number,
      resumption.at.vanished ? "is gone"
                             : fmt::format("goes on from offset {}", resumption.at.next)));
  gaps_.push_back(std::move(*resumption.gap));
  has_news_ = true;
}

// Returns whether all of them have started.
bool KafkaReader::start_topic(const std::vector<Partition>& partitions) {
  const std::string& topic = partitions[0].topic;
  parts_.fetching.partitions_of(topic);  // The cluster's id comes with this.
  const std::string cluster = parts_.fetching.cluster_id();
  const std::string prefix = stream_prefix(cluster, topic);
  std::map<Partition, Bookmark> known = bookmarks_in(parts_.lookup(prefix));
  const Leaders existing = parts_.fetching.partitions_of(topic);
  for (const Partition& partition : partitions) {
    const auto seen = parts_.first_seen.find(partition);
    if (seen == parts_.first_seen.end()) continue;
    Bookmark& at = known[partition];
    if (at.first.offset >= 0 || at.generation != seen->second.generation) continue;
    at.first = seen->second.first;
    at.event_time = seen->second.event_time;
  }
  auto resumptions = resume(known, partitions, parts_.probe, [&](const Record& record) {
    return parts_.lines.event_time_of(record);
  });

  std::shared_ptr<Origin>& origin = origins_[prefix];
  if (!origin) origin = std::make_shared<Origin>(Origin{"topic " + topic, 0, prefix, 0});
  for (auto& [partition, resumption] : resumptions) {
    const Bookmark& at = resumption.at;
    fetcher_.start(partition, at.next);
    cursors_[partition] = {stream_name(cluster, partition, at.generation),
                           origin,
                           resumption.stored,
                           at,
                           {},
                           at,
                           Timer::now(),
                           Timer::now()};
    parts_.assignment.note_stored({{partition, at.next}});
    note_gap(partition, resumption);
  }
  // Nobody is given a partition that is gone, so it falls to the reader of the first.
  for (const auto& [partition, old] : known) {
    if (!resumptions.contains({topic, 0}) || existing.contains(partition) || old.vanished ||
        old.first.offset < 0)
      continue;
    Resumption gone = vanish(partition, old);
    vanished_[stream_name(cluster, partition, gone.at.generation)] = gone.at.position();
    note_gap(partition, gone);
  }
  return resumptions.size() == partitions.size();
}

void KafkaReader::follow_share() {
  const Timer::time_point began = Timer::now();
  share_at_ = began + kShareInterval;
  rd_kafka_poll(parts_.fetching.handle(), 0);  // Its errors would pile up.
  const Assignment::Share share = parts_.assignment.share();
  if (std::exchange(revocations_, share.revocations) != share.revocations && !cursors_.empty())
    throw StartOver("the group took partitions away");
  if (began < start_at_) return;
  std::map<std::string, std::vector<Partition>> added;
  for (const auto& [partition, leader] : share.partitions) {
    if (!cursors_.contains(partition)) added[partition.topic].push_back(partition);
  }
  std::optional<std::string> failure;
  for (const auto& [topic, partitions] : added) {
    try {
      if (!parts_.stop && !start_topic(partitions)) failure = parts_.probe.client().take_failure();
    } catch (const Error& error) {
      failure = error.what();
    }
  }
  if (added.empty() || parts_.stop) return;
  if (!failure) return parts_.trouble.end("Kafka is being read again");
  const Timer::time_point now = Timer::now();
  start_at_ =
      now + kRetryInterval + (now - began) * (cursors_.empty() ? 0 : kReadingPerFailedStart);
  parts_.trouble.report(
      "start", fmt::format("cannot start reading Kafka: {}; trying again", printable(*failure)));
}

// Holes before the log's end are transaction markers or aborted records. Moving past them keeps
// their expiry from looking like a loss.
void KafkaReader::take_event(const Partition& partition, Cursor& cursor,
                             const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    has_news_ = has_news_ || message.offset > cursor.at.next;
    cursor.at.next = std::max(cursor.at.next, message.offset);
    return;
  }
  // librdkafka goes past a batch that it cannot check or decompress, and this reader must not.
  cursor.rests = true;
  // An offset out of range, or a topic that is gone, is sorted out by starting anew.
  if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
      message.err == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION ||
      KafkaError(message.err, "").is_missing_topic()) {
    done_ = true;
    return;
  }
  parts_.bad_batches.report(
      partition.text() + rd_kafka_err2name(message.err),
      printable(fmt::format("{}, partition {}: {}; trying again", cursor.origin->name,
                            message.partition, rd_kafka_message_errstr(&message))));
  fetcher_.stop(partition);
  rests_end_at_ = std::min(rests_end_at_, Timer::now() + kRestInterval);
}

void KafkaReader::end_rests() {
  rests_end_at_ = Timer::time_point::max();
  for (auto& [partition, cursor] : cursors_) {
    if (std::exchange(cursor.rests, false)) fetcher_.start(partition, cursor.at.next);
  }
}

void KafkaReader::take_first(const Partition& partition, Cursor& cursor, const Record& record) {
  cursor.checked.last = Anchor::of(record);
  if (cursor.at.first.offset >= 0) return;
  cursor.at.first = cursor.checked.first = cursor.checked.last;
  Bookmark& seen = parts_.first_seen[partition] = cursor.at;
  seen.event_time = parts_.lines.event_time_of(record);
}

// Takes the records at the start of `messages` that are of one partition, or else one event.
// Returns how many, which is none if the chunk cannot have the first.
size_t KafkaReader::take_run(std::span<const rd_kafka_message_t* const> messages, Chunk& chunk) {
  const rd_kafka_message_t& first = *messages[0];
  const auto found =
      cursors_.find({first.rkt == nullptr ? "" : rd_kafka_topic_name(first.rkt), first.partition});
  if (found == cursors_.end() || found->second.rests) return 1;
  Cursor& cursor = found->second;
  if (first.err != RD_KAFKA_RESP_ERR_NO_ERROR) take_event(found->first, cursor, first);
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
  if (cursor.checked.last.offset < 0) take_first(found->first, cursor, Record::of(first));
  cursor.unhashed = Record::of(*messages[taken - 1]);
  return taken;
}

void KafkaReader::fill(Chunk& chunk) {
  chunk.lines = {};
  chunk.too_long = false;
  chunk.postmarks.clear();
  while (!done_) {
    if (fetcher_.is_all_passed() && Timer::now() >= rests_end_at_) end_rests();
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
  chunk.lines = {chunk.space(), chunk.space()};
  chunk.origin = cursors_.begin()->second.origin;
  return Poll::kReady;
}

void KafkaReader::settle(Cursor& cursor) {
  if (!cursor.unhashed) return;
  cursor.at.last = Anchor::of(*cursor.unhashed);
  cursor.at.event_time = parts_.lines.event_time_of(*cursor.unhashed);
  cursor.unhashed.reset();
}

void KafkaReader::judge(Cursor& cursor, const Finding& log) {
  if (log.kind != Finding::kSame) {
    // A log that ends before the range began has put no record into it.
    if (cursor.has_moved() && log.end > cursor.checked.next)
      throw StartOver("the log changed while it was read");
    done_ = true;
  }
  // A client can be stuck on what it knows of an earlier topic, with no record to show it.
  if (cursor.has_moved() || cursor.rests || log.end <= cursor.at.next)
    cursor.lively_at = Timer::now();
  if (Timer::now() - cursor.lively_at > kLongestStall) done_ = true;
  cursor.checked = cursor.at;
}

void KafkaReader::check_topic(const std::map<Partition, Bookmark>& bookmarks) {
  std::map<Partition, Finding> logs;
  std::string failure;
  try {
    logs = parts_.probe.find(bookmarks);
    failure = parts_.probe.client().take_failure();
  } catch (const KafkaError& error) {
    // Records of a deleted topic cannot be read again, and no new one has given any.
    if (error.is_missing_topic()) return;
    failure = error.what();
  }
  for (const auto& [partition, bookmark] : bookmarks) {
    Cursor& cursor = cursors_.at(partition);
    cursor.checked_at = Timer::now();
    if (logs.contains(partition)) {
      judge(cursor, logs.at(partition));
    } else if (cursor.has_moved()) {
      parts_.trouble.report(
          "check", fmt::format("cannot confirm what was read from Kafka: {}; it will be read again",
                               printable(failure)));
      throw StartOver(failure);
    } else {
      done_ = true;  // Starting anew sets it aside, and brings new clients.
    }
  }
}

// By topic: all that have moved, and the quiet ones in turn.
std::map<std::string, std::map<Partition, Bookmark>> KafkaReader::due_for_check() {
  const Leaders readable = parts_.assignment.share().partitions;
  const Timer::time_point stale = Timer::now() - kQuietInterval;
  std::map<std::string, std::map<Partition, Bookmark>> due;
  std::multimap<Timer::time_point, Partition> quiet;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.has_moved()) {
      due[partition.topic][partition] = cursor.checked;
    } else if (!parts_.stop && cursor.checked_at <= stale && readable.contains(partition)) {
      quiet.emplace(cursor.checked_at, partition);
    }
  }
  size_t count = 0;
  for (const auto& [checked_at, partition] : quiet) {
    if (++count > kMostQuietChecked) break;
    due[partition.topic][partition] = cursors_.at(partition).checked;
  }
  return due;
}

std::vector<Range> KafkaReader::take_ranges() {
  for (auto& [partition, cursor] : cursors_) settle(cursor);
  for (const auto& [topic, bookmarks] : due_for_check()) check_topic(bookmarks);
  flush_at_ = Timer::now() + kQuietInterval;
  std::vector<Range> ranges;
  for (auto& [partition, cursor] : cursors_) {
    const auto from = static_cast<uint64_t>(std::exchange(cursor.from, cursor.at.next));
    ranges.push_back({cursor.stream, from, cursor.at.position()});
  }
  for (auto& [stream, position] : std::exchange(vanished_, {}))
    ranges.push_back({stream, 0, std::move(position)});
  return ranges;
}

}  // namespace sketchdb
