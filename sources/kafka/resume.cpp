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

}  // namespace

std::map<Partition, Resumption> resume(const std::map<Partition, std::optional<Bookmark>>& stored,
                                       Probe& probe, const EventTimeOf& event_time_of) {
  std::map<Partition, Anchor> anchors;
  for (const auto& [partition, at] : stored) anchors[partition] = at ? at->last : Anchor();
  const std::map<Partition, Finding> logs = probe.find(anchors);

  std::map<Partition, Resumption> all;
  Offsets after_gaps;
  for (const auto& [partition, found] : stored) {
    const Finding& log = logs.at(partition);
    const Bookmark old = found.value_or(Bookmark());
    Resumption& resumption = all[partition] = {old.next, old, {}};
    const auto lose = [&, &which = partition](const char* what) {
      resumption.gap = Gap{{}, "the Kafka topic " + which.topic + what};
      after_gaps[which] = resumption.at.next;
    };
    if (log.kind == Finding::kGone || old.next > log.end) {
      // Reading a shortened log from its start would count most of it twice.
      const bool cut = log.kind == Finding::kThere ||
                       probe.find({{partition, old.elder}}).at(partition).kind == Finding::kThere;
      resumption.stored = 0;
      resumption.at = {old.generation + 1,
                       cut ? std::min(old.next, log.end) : log.start,
                       {},
                       {},
                       old.event_time};
      lose(cut ? " lost its newest records" : " was deleted and made again");
    } else if (old.next < log.start) {
      resumption.at.next = log.start;
      if (found) lose(" had records expire before they were read");
    }
  }

  const std::map<Partition, Record> firsts = probe.records_from(after_gaps);
  for (auto& [partition, resumption] : all) {
    if (!resumption.gap) continue;
    const auto first = firsts.find(partition);
    const Time after = first == firsts.end() ? kStartOfTime : event_time_of(first->second);
    resumption.gap->times =
        between(resumption.at.event_time, after == kStartOfTime ? system_time() : after);
  }
  return all;
}

}  // namespace sketchdb
