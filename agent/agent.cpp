#include "agent/agent.h"

#include <fmt/format.h>

#include "agent/inspect.h"
#include "agent/patient_sink.h"
#include "agent/pipeline.h"
#include "agent/routes.h"
#include "model/text.h"
#include "sinks/file_sink.h"
#include "sources/all_sources.h"
#include "sources/follower.h"
#include "sources/inputs.h"
#include "sources/syslog.h"

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr std::chrono::seconds kSettleInterval{10};

class Agent {
 public:
  Agent(const AgentConfig& config, Log& log, const std::atomic<bool>& stop)
      : config_(config),
        log_(log),
        stop_(stop),
        metrics_(config),
        file_(config.database, system_time),
        sink_(file_, config.readings[0], metrics_, log, stop) {
    // It may have been altered between the reading of the config and the taking of the lock.
    if (file_.schema().sketches.size() != config.readings[0].sketches.size()) {
      throw Error(printable(config.database) + " was altered just now; start again");
    }
    add_sources();
  }

  Tally run() {
    std::optional<HttpServer> server;
    if (config_.listen) server.emplace(*config_.listen, agent_routes(config_, metrics_, log_));
    announce();

    PipelineOptions options;
    options.threads = config_.threads;
    options.flush_interval = std::chrono::milliseconds(config_.flush_interval / 1000);
    options.on_rejections = [&](const std::vector<Rejection>& rejections) {
      examples_ = rejections;
    };
    options.on_flush = [&](const Tally& tally, const Receipt& receipt) { report(tally, receipt); };
    options.on_progress = [&](uint64_t /*lines*/, size_t open_cells) {
      metrics_.open_cells = open_cells;
      if (Timer::now() >= settle_at_) settle();
    };
    run_pipeline(config_.readings, sources_, sink_, options);
    settle();
    if (stdin_ != nullptr && !stdin_->report().failures.empty())
      throw Error(stdin_->report().failures[0]);
    return metrics_.tally();
  }

 private:
  // The database's birth stays put however far earlier runs came. The newest event is earlier in a
  // file that was restored from a backup.
  Time followed_since() {
    const Time since = std::min(system_time(), birth_of(config_.database).value_or(kEndOfTime));
    const Span seen = file_.state().seen;
    return seen.empty() ? since : std::min(since, seen.to - 1);
  }

  void add_sources() {
    FollowerOptions files;
    files.lookup = [this](const std::string& family) {
      try {
        return sink_.streams_like(family);
      } catch (const Error& error) {  // No fault of the log's, so it is to be tried again.
        throw FileError(error.what());
      }
    };
    files.database = config_.database;
    files.rotated_since = followed_since();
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
        sources_.add(std::make_unique<Syslog>(
            source.listen, i, SyslogCounters{figures.lag_bytes, figures.dropped}, stop_));
      } else {
        auto piped = std::make_unique<Inputs>(std::vector<std::string>{"-"}, std::move(format),
                                              files.lookup, stop_, i);
        stdin_ = piped.get();
        sources_.add(std::move(piped));
      }
    }
    if (!files.globs.empty()) sources_.add(std::make_unique<Follower>(std::move(files), stop_));
  }

  void announce() {
    log_.say(fmt::format("storing {} in {} every {}{}", counted(config_.sources.size(), "source"),
                         printable(config_.database), format_duration(config_.flush_interval),
                         config_.listen ? "; serving http://" + config_.listen->text() : ""));
    if (!config_.metrics.empty() && !is_loopback(config_.listen->host) &&
        config_.read_token.empty()) {
      log_.say("the standing queries are off: beyond loopback they need read_token_file");
    }
  }

  void report(const Tally& tally, const Receipt& receipt) {
    metrics_.count_lines(tally, receipt);
    const std::vector<Rejection> examples = std::exchange(examples_, {});
    for (const Rejection& one : examples) {
      log_.now_and_then(one.input + std::string(one.reason_name()),
                        fmt::format("{}, line {}: rejected as {}: {}", printable(one.input),
                                    one.line, one.reason_name(), one.detail));
    }
    if (tally.accepted == 0 && !examples.empty()) {
      if (const std::optional<Guess> guess = guess_format(examples)) {
        log_.now_and_then(
            "guess " + examples[0].input,
            fmt::format("{} looks like {}", printable(examples[0].input), guess->as_keys()));
      }
    }
    for (const auto& [field, key] : tally.lookalikes) {
      if (tally.fields.contains(field) && tally.fields.at(field).present == 0) {
        log_.now_and_then(
            "lookalike " + field,
            fmt::format("no event had a value for {}; they have {}", quote(field), quote(key)));
      }
    }
    if (!receipt.crowded_dimension.empty()) {
      log_.now_and_then(
          "overflow",
          fmt::format("the dimension {} passed the tuple cap; the rest go to overflow cells",
                      quote(receipt.crowded_dimension)));
    }
  }

  // Buckets close and age while no line comes, too.
  void settle() {
    settle_at_ = Timer::now() + kSettleInterval;
    try {
      report({}, file_.settle());
    } catch (const Error& error) {
      log_.now_and_then("settle", fmt::format("{}; the roll-up will be tried again", error.what()));
    }
  }

  const AgentConfig& config_;
  Log& log_;
  const std::atomic<bool>& stop_;
  Metrics metrics_;
  FileSink file_;
  PatientSink sink_;
  AllSources sources_;
  const Inputs* stdin_ = nullptr;
  std::vector<Rejection> examples_;  // Of the flush under way.
  Timer::time_point settle_at_;
};

}  // namespace

Tally run_agent(const AgentConfig& config, Log& log, const std::atomic<bool>& stop) {
  if (config.new_schema) Store::create(config.database, *config.new_schema);
  return Agent(config, log, stop).run();
}

}  // namespace sketchdb
