#include "agent/feeds.h"

#include <fmt/format.h>

#include "agent/flush_report.h"
#include "sources/follower.h"
#include "sources/syslog.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;

// The database's birth stays put however far earlier runs came. The newest event is earlier in a
// file that was restored from a backup.
Time followed_since(const std::string& database, Span seen) {
  const Time since = std::min(system_time(), birth_of(database).value_or(kEndOfTime));
  return seen.empty() ? since : std::min(since, seen.to - 1);
}

bool is_done(const std::future<void>& future) {
  return future.wait_for(0s) == std::future_status::ready;
}

}  // namespace

Feeds::Feeds(const AgentConfig& config, FileSink* file, Shipper* shipper, Metrics& metrics,
             Log& log)
    : config_(config), file_(file), shipper_(shipper), metrics_(metrics), log_(log) {
  if (file != nullptr) {
    disk_.emplace(*file, config.schema, metrics, log, stop_);
    add_local_sources();
  }
  for (size_t i = 0; i < config.sources.size(); ++i) {
    if (config.sources[i].type == SourceConfig::kKafka) add_kafka(i);
  }
}

Feeds::~Feeds() {
  stop_ = true;
  for (const KafkaFeed& feed : kafkas_) metrics_.watch_lags(feed.source, {});
}

// No fault of the log's, so it is thrown as one that is worth another try.
std::vector<Stream> Feeds::streams_like(const std::string& family) try {
  if (shipper_ != nullptr && !shipper_->is_ready())
    throw Error("not read until upstream has said how much of it is counted");
  return file_->streams_like(family);
} catch (const Error& error) {
  throw FileError(error.what());
}

void Feeds::add_local_sources() {
  FollowerOptions files;
  files.lookup = [this](const std::string& family) { return streams_like(family); };
  files.database = config_.database;
  files.rotated_since = [this, own = followed_since(config_.database, file_->state().seen)] {
    return shipper_ != nullptr ? std::min(own, shipper_->followed_since()) : own;
  };
  files.complain = [this](const std::string& message) {
    ++metrics_.source_errors;
    log_.say(message);
  };
  for (size_t i = 0; i < config_.sources.size(); ++i) {
    const SourceConfig& source = config_.sources[i];
    Metrics::OfSource& figures = metrics_.source(i);
    std::unique_ptr<Format> format = make_format(config_.readings[i], {});
    if (source.type == SourceConfig::kFile) {
      files.globs.push_back({source.paths, i, std::move(format), &figures.lag_bytes});
    } else if (source.type == SourceConfig::kSyslog) {
      local_.add(std::make_unique<Syslog>(
          source.listen, i, SyslogCounters{figures.lag_bytes, figures.dropped}, stop_));
    } else if (source.type == SourceConfig::kStdin) {
      auto piped = std::make_unique<Inputs>(std::vector<std::string>{"-"}, std::move(format),
                                            files.lookup, stop_, i);
      stdin_ = piped.get();
      local_.add(std::move(piped));
    }
  }
  if (!files.globs.empty()) local_.add(std::make_unique<Follower>(std::move(files), stop_));
}

void Feeds::add_kafka(size_t source) {
  KafkaFeed& feed = kafkas_.emplace_back();
  feed.source = source;
  if (file_ == nullptr && config_.upstream)
    feed.upstream.emplace(*config_.upstream, config_.name, config_.schema, metrics_.shipping,
                          log_.voice(), stop_);
  const auto lookup = [this, &feed](const std::string& prefix) {
    if (feed.upstream) return feed.upstream->streams_named(prefix);
    return shipper_ != nullptr ? shipper_->streams_named(prefix) : file_->streams({prefix, "", ""});
  };
  feed.kafka.emplace(config_.sources[source].kafka, config_.readings[source], lookup, log_.voice(),
                     stop_);
}

void Feeds::run(std::span<const Schema> readings, Source& source, Sink& sink,
                const std::function<void(const std::vector<Range>&)>& on_stored) {
  std::vector<Rejection> examples;  // Of the flush under way.
  PipelineOptions options;
  options.threads = config_.threads;
  options.flush_interval = std::chrono::milliseconds(config_.flush_interval / 1000);
  options.on_rejections = [&](const std::vector<Rejection>& rejections) { examples = rejections; };
  options.on_stored = on_stored;
  options.on_flush = [&](const Tally& tally, const Receipt& receipt) {
    report_flush(tally, receipt, metrics_, log_, std::exchange(examples, {}));
  };
  options.on_progress = [&](uint64_t /*lines*/, size_t open_cells) {
    metrics_.source(static_cast<size_t>(readings.data() - config_.readings.data())).open_cells =
        open_cells;
  };
  run_pipeline(readings, source, sink, options);
}

void Feeds::run_local() {
  // The first word from upstream may move the positions, so nothing is read before it.
  const std::optional<std::string> refusal =
      shipper_ != nullptr ? shipper_->first_refusal() : std::nullopt;
  if (refusal && stdin_ != nullptr) throw Error(*refusal + "; nothing was read");
  run(config_.readings, local_, *disk_);
  if (stdin_ != nullptr && !stdin_->report().failures.empty())
    throw Error(stdin_->report().failures[0]);
}

void Feeds::run_kafka(KafkaFeed& feed) {
  Kafka& kafka = *feed.kafka;
  Sink& sink = feed.upstream ? static_cast<Sink&>(*feed.upstream) : *disk_;
  if (shipper_ != nullptr) shipper_->first_refusal();
  while (!stop_) {
    try {
      run({&config_.readings[feed.source], 1}, *kafka.open(), sink,
          [&](const std::vector<Range>& ranges) { kafka.note_stored(ranges); });
    } catch (const StartOver&) {
      ++metrics_.source(feed.source).restarts;
    } catch (const RequestFailed& failure) {
      log_.say(fmt::format("{}; the records since the last batch stay in Kafka for the next reader",
                           failure.what()));
    }
  }
}

void Feeds::start() {
  if (kafkas_.size() < config_.sources.size())
    running_.push_back(std::async(std::launch::async, [this] { run_local(); }));
  for (KafkaFeed& feed : kafkas_) {
    metrics_.watch_lags(feed.source, [&feed] { return feed.kafka->lags(); });
    running_.push_back(std::async(std::launch::async, [this, &feed] { run_kafka(feed); }));
  }
}

bool Feeds::have_ended() {
  if (running_.empty()) {
    std::this_thread::sleep_for(100ms);
    return false;
  }
  running_[0].wait_for(100ms);
  for (auto feed = running_.begin(); feed != running_.end(); ++feed) {
    if (!is_done(*feed)) continue;
    std::future<void> done = std::move(*feed);
    running_.erase(feed);
    done.get();
    return running_.empty();
  }
  return false;
}

void Feeds::finish() {
  stop_ = true;
  for (std::future<void>& feed : running_) feed.get();
}

}  // namespace sketchdb
