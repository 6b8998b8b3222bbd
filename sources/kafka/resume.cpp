#include "sources/kafka/resume.h"

#include <algorithm>

namespace sketchdb {
namespace {

// To whole minutes, since the events of a partition are in order only roughly.
Span between(Time before, Time after) {
  const Time from = before == kStartOfTime ? 0 : std::min(before, after);
  const Time to = std::max(before, after);
  return {from - (from % kMinute + kMinute) % kMinute, to - to % kMinute + kMinute};
}

constexpr const char* kRemade = " was deleted and made again";

Gap gap_in(const Partition& partition, const char* what, Span times = {}) {
  return {times, "the Kafka topic " + partition.topic + what};
}

// A log whose oldest record is newer than the last that was read has nothing that was counted. Any
// other is taken to be the same one, since a gap can be owned up to and a double count cannot.
void decide_doubts(std::map<Partition, Finding>& logs,
                   const std::map<Partition, Bookmark>& bookmarks, Probe& probe) {
  Offsets starts;
  for (const auto& [partition, log] : logs) {
    if (log.kind == Finding::kCutOrRemade) starts[partition] = log.start;
  }
  for (const auto& [partition, oldest] : probe.records_from(starts)) {
    const Bookmark& old = bookmarks.at(partition);
    const bool all_new =
        !oldest || old.first.offset < 0 || oldest->time > std::max(old.first.time, old.last.time);
    logs.at(partition).kind = all_new ? Finding::kRemade : Finding::kCut;
  }
  std::erase_if(logs, [](const auto& one) { return one.second.kind == Finding::kCutOrRemade; });
}

Resumption resumption_of(const Partition& partition, const Bookmark& old, const Finding& log) {
  Resumption next{old.next, old, {}};
  if (log.kind == Finding::kRemade) {
    next = {0, {old.generation + 1, log.start, {}, {}, old.event_time}, {}};
    if (!old.vanished) next.gap = gap_in(partition, kRemade);
  } else if (log.kind == Finding::kCut) {
    next.stored = 0;
    ++next.at.generation;
    next.at.next = std::max(log.start, std::min(old.next, log.end));
    next.at.last = {-1, 0, old.last.time};
    next.gap = gap_in(partition, " lost its newest records");
  } else if (old.next < log.start) {
    next.at.next = log.start;
    // With no last record, the first is one that was seen and never stored.
    if (old.last.offset >= 0 || old.first.offset < log.start)
      next.gap = gap_in(partition, " had records expire before they were read");
  }
  next.at.vanished = false;

  return next;
}

}  // namespace

std::map<Partition, Resumption> resume(const std::map<Partition, Bookmark>& known,
                                       const std::vector<Partition>& partitions, Probe& probe,
                                       const EventTimeOf& event_time_of) {
  std::map<Partition, Bookmark> bookmarks;
  for (const Partition& partition : partitions)
    bookmarks[partition] = known.contains(partition) ? known.at(partition) : Bookmark();
  std::map<Partition, Finding> logs = probe.find(bookmarks);
  decide_doubts(logs, bookmarks, probe);

  std::map<Partition, Resumption> all;
  Offsets after_gaps;
  for (const auto& [partition, log] : logs) {
    Resumption& next = all[partition] = resumption_of(partition, bookmarks.at(partition), log);
    if (!known.contains(partition)) next.gap.reset();
    if (next.gap) after_gaps[partition] = next.at.next;
  }

  const Probe::Firsts firsts = probe.records_from(after_gaps);
  std::erase_if(all,
                [&](const auto& one) { return one.second.gap && !firsts.contains(one.first); });
  for (const auto& [partition, first] : firsts) {
    Resumption& next = all.at(partition);
    const Time before = next.at.event_time;
    const Time after = first ? event_time_of(*first) : kStartOfTime;
    Span times = between(before, after == kStartOfTime ? system_time() : after);
    // A new log that is filled with old events does not tell when the other one ended.
    if (logs.at(partition).kind == Finding::kRemade && after <= before)
      times.cover(between(before, system_time()));
    if (next.gap) next.gap->times = times;
  }
  return all;
}

Resumption vanish(const Partition& partition, const Bookmark& old) {
  Bookmark at = old;
  ++at.generation;
  at.vanished = true;
  at.event_time = system_time();
  return {0, at, gap_in(partition, kRemade, between(old.event_time, at.event_time))};
}

}  // namespace sketchdb
