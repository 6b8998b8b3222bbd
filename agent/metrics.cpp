#include "agent/metrics.h"

#include <fmt/format.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "model/text.h"
#include "store/outbox.h"

namespace sketchdb {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

// Adds one of the agent's own families, and then its series.
class Family {
 public:
  Family(std::vector<MetricFamily>& families, std::string_view name, const char* help)
      : family_(families.emplace_back(
            MetricFamily{fmt::format("sketchdb_{}", name),
                         help,
                         name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
                         {}})) {}

  template <typename Number>
  void add(Number value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
    prometheus::ClientMetric& metric = family_.metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

 private:
  MetricFamily& family_;
};

double seconds(Time time) { return static_cast<double>(time) / kSecond; }

void collect_stored(Snapshot& file, const AgentConfig& config, std::vector<MetricFamily>& all) {
  const OutboxState outbox = Outbox(file.database(), file.tables()).state;
  Family(all, "gaps", "Spans of time in which events are known to be missing.")
      .add(file.tables().gaps().size());
  Family last(all, "last_event_timestamp_seconds", "The time of the newest stored event.");
  if (const Time end = std::max(file.state().seen.to, outbox.newest); end > kStartOfTime)
    last.add(seconds(end - 1));
  Family contacts(all, "sender_last_contact_timestamp_seconds",
                  "When a sender last had a batch taken, even an empty one.");
  for (const Contact& contact : file.tables().contacts())
    contacts.add(seconds(contact.time), {{"sender", escape_invalid_utf8(contact.sender)}});
  if (!config.upstream) return;
  Family(all, "outbox_bytes", "Bytes of the batches that wait to be shipped.").add(outbox.bytes);
  Family(all, "outbox_limit_bytes", "Past this, the oldest are dropped.").add(outbox.limit);
  Family(all, "outbox_batches", "Batches that wait to be shipped.")
      .add(outbox.added - outbox.removed);
  Family(all, "outbox_dropped_total", "Batches that left the outbox unshipped.")
      .add(outbox.dropped);
}

}  // namespace

void Metrics::count_lines(const Tally& tally, const Receipt& receipt) {
  const std::scoped_lock lock(mutex_);
  tally_.add(tally);
  overflowed_ += receipt.overflowed;
  expired_ += receipt.expired;
}

void Metrics::watch_lags(size_t source, std::function<std::vector<PartitionLag>()> lags) {
  const std::scoped_lock lock(mutex_);
  lags_[source] = std::move(lags);
}

void Metrics::count_flush(std::chrono::steady_clock::time_point start) {
  const std::scoped_lock lock(mutex_);
  ++flushes_;
  flush_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Tally Metrics::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

void Metrics::collect_own(std::vector<MetricFamily>& all) const {
  const std::scoped_lock lock(mutex_);
  Family(all, "build_info", "The version of sketchdb.").add(1, {{"version", SKETCHDB_VERSION}});
  Family lines(all, "lines_total", "Lines read and flushed, by what became of them.");
  lines.add(tally_.accepted, {{"outcome", "accepted"}, {"reason", ""}});
  lines.add(tally_.blank, {{"outcome", "skipped"}, {"reason", "blank"}});
  lines.add(tally_.filtered, {{"outcome", "skipped"}, {"reason", "filtered"}});
  for (size_t i = 0; i < kReasonNames.size(); ++i) {
    lines.add(tally_.reasons[i],
              {{"outcome", "rejected"}, {"reason", std::string(kReasonNames[i])}});
  }
  Family bad(all, "bad_values_total",
             "Values that were not of their field's type, in events that still count.");
  for (const auto& [name, field] : tally_.fields) bad.add(field.bad, {{"field", name}});
  const auto by_source = [&](const char* name, const char* help, bool kafka,
                             std::atomic<uint64_t> OfSource::* figure) {
    Family family(all, name, help);
    for (size_t i = 0; i < sources_.size(); ++i) {
      if ((config_.sources[i].type == SourceConfig::kKafka) == kafka)
        family.add((sources_[i].*figure).load(),
                   {{"source", escape_invalid_utf8(config_.sources[i].name)}});
    }
  };
  by_source("source_lag_bytes", "Bytes that wait to be read.", false, &OfSource::lag_bytes);
  by_source("source_dropped_total", "Syslog datagrams that were lost before they could be read.",
            false, &OfSource::dropped);
  by_source("kafka_restarts_total", "Times that unstored records were dropped, to be read again.",
            true, &OfSource::restarts);
  Family lag(all, "kafka_lag_records", "Offsets of a partition that are not stored yet.");
  for (const auto& [source, lags] : lags_) {
    for (const PartitionLag& one : lags ? lags() : std::vector<PartitionLag>()) {
      lag.add(one.records, {{"source", escape_invalid_utf8(config_.sources[source].name)},
                            {"topic", one.topic},
                            {"partition", std::to_string(one.partition)}});
    }
  }
  if (!lags_.empty())
    Family(all, "message_times_total", "Lines without a time that took their message's.")
        .add(tally_.stand_in_times);
  Family(all, "source_errors_total", "Files that could not be found or read.")
      .add(source_errors.load());
  uint64_t open_cells = 0;
  for (const OfSource& source : sources_) open_cells += source.open_cells;
  Family(all, "open_cells", "Cells in memory that await a flush.").add(open_cells);
  Family(all, "overflow_events_total", "Events that went to an overflow cell, past the tuple cap.")
      .add(overflowed_);
  Family(all, "expired_events_total", "Events that were older than any tier keeps.").add(expired_);
  Family(all, "store_errors_total", "Commits that failed and will be tried again.")
      .add(store_errors.load());
  Family(all, "store_blocked", "1 while commits fail, as on a full disk, and reading waits.")
      .add(store_blocked.load());

  all.push_back(
      {"sketchdb_flush_seconds", "Time taken to commit a batch.", MetricType::Summary, {{}}});
  all.back().metric[0].summary = {flushes_, flush_seconds_, {}};
}

void Metrics::collect_delivery(std::vector<MetricFamily>& all) const {
  if (config_.upstream) {
    Family(all, "shipped_batches_total", "Batches of cells that upstream took.")
        .add(shipping.batches.load());
    Family(all, "shipped_bytes_total", "Bytes of the batches that upstream answered.")
        .add(shipping.bytes.load());
    Family(all, "ship_errors_total", "Requests to upstream that failed and will be tried again.")
        .add(shipping.errors.load());
    Family(all, "upstream_last_contact_timestamp_seconds", "When upstream last answered, or 0.")
        .add(seconds(shipping.last_contact));
  }
  if (!config_.receives) return;
  Family batches(all, "received_batches_total",
                 "Batches from other agents, by what became of them.");
  batches.add(receiving.taken.load(), {{"outcome", "taken"}});
  batches.add(receiving.conflicting.load(), {{"outcome", "conflict"}});
  batches.add(receiving.mismatched.load(), {{"outcome", "mismatch"}});
  batches.add(receiving.corrupt.load(), {{"outcome", "corrupt"}});
  Family(all, "received_bytes_total", "Bytes of those batches.").add(receiving.bytes.load());
  Family(all, "received_cells_total", "Cells in the batches that were taken.")
      .add(receiving.cells.load());
  Family(all, "ignored_sketches_total", "Sketches in those cells that this schema lacks.")
      .add(receiving.ignored_sketches.load());
}

std::string Metrics::render(bool with_standing_queries,
                            const std::function<void(const std::string&)>& complain) const {
  std::vector<MetricFamily> all;
  collect_own(all);
  collect_delivery(all);
  size_t failed = 0;
  const auto attempt = [&](std::string_view what, auto step) {
    try {
      step();
    } catch (const Error& error) {
      ++failed;
      complain(fmt::format("cannot serve {}: {}", what, error.what()));
    }
  };
  attempt("the file's metrics", [&] {
    if (config_.database.empty()) return;
    Snapshot file(config_.database);
    collect_stored(file, config_, all);
    // A bucket is closed here only once its last lines have had the time to be stored.
    const Time stored_to = system_time() - config_.flush_interval - kSecond;
    for (const StandingQuery& query : config_.metrics) {
      if (with_standing_queries) attempt(query.name, [&] { query.collect(file, stored_to, all); });
    }
  });
  Family(all, "failed_queries", "Queries behind this scrape that could not be answered.")
      .add(failed);
  std::erase_if(all, [](const MetricFamily& family) { return family.metric.empty(); });
  return prometheus::TextSerializer().Serialize(all);
}

}  // namespace sketchdb
