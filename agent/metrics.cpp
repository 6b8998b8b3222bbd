#include "agent/metrics.h"

#include <fmt/format.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "model/text.h"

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

}  // namespace

void Metrics::count_lines(const Tally& tally, const Receipt& receipt) {
  const std::scoped_lock lock(mutex_);
  tally_.add(tally);
  overflowed_ += receipt.overflowed;
  expired_ += receipt.expired;
}

void Metrics::count_flush(double seconds) {
  const std::scoped_lock lock(mutex_);
  ++flushes_;
  flush_seconds_ += seconds;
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
  Family lag(all, "source_lag_bytes", "Bytes that wait to be read.");
  for (size_t i = 0; i < sources_.size(); ++i) {
    lag.add(sources_[i].lag_bytes.load(),
            {{"source", escape_invalid_utf8(config_.sources[i].name)}});
  }
  Family dropped(all, "source_dropped_total",
                 "Syslog datagrams that were lost before they could be read.");
  for (size_t i = 0; i < sources_.size(); ++i) {
    dropped.add(sources_[i].dropped.load(),
                {{"source", escape_invalid_utf8(config_.sources[i].name)}});
  }
  Family(all, "source_errors_total", "Files that could not be found or read.")
      .add(source_errors.load());
  Family(all, "open_cells", "Cells in memory that await a flush.").add(open_cells.load());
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

std::string Metrics::render(bool with_standing_queries,
                            const std::function<void(const std::string&)>& complain) const {
  std::vector<MetricFamily> all;
  collect_own(all);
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
    Snapshot file(config_.database);
    Family(all, "gaps", "Spans of time in which events are known to be missing.")
        .add(file.tables().gaps().size());
    Family last(all, "last_event_timestamp_seconds", "The time of the newest stored event.");
    if (const Span seen = file.state().seen; !seen.empty())
      last.add(static_cast<double>(seen.to - 1) / kSecond);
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
