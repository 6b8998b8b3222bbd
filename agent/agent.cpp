#include "agent/agent.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "agent/feeds.h"
#include "agent/flush_report.h"
#include "agent/http_server.h"
#include "agent/receiver.h"
#include "agent/routes.h"
#include "model/schema_yaml.h"
#include "model/text.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

constexpr auto kSettleInterval = 10s;
// How long the outbox may stand still at the end, and how long it may take after a signal.
constexpr auto kPatienceAtInputsEnd = 10s;
constexpr auto kPatienceAtSignal = 2s;
constexpr auto kLongestDrainAtSignal = 15s;

// The listener, and all that answers through it.
class Service {
 public:
  Service(const AgentConfig& config, const Endpoint& endpoint, FileSink* file, Shipper* shipper,
          Metrics& metrics, Log& log)
      : server_(endpoint, config.tls),
        receiver_(config.receives
                      ? std::make_unique<Receiver>(config.schema, *file, shipper, metrics, log)
                      : nullptr),
        routes_(config, metrics, receiver_.get(), log) {
    server_.start([this](const HttpRequest& request) { return routes_.admit(request); });
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { server_.stop(); }

 private:
  HttpServer server_;
  std::unique_ptr<Receiver> receiver_;
  Routes routes_;
};

class Agent {
 public:
  Agent(const AgentConfig& config, Log& log) : config_(config), log_(log), metrics_(config) {
    if (!config.database.empty() && !config.read_only) open_file();
    if (file_ && config.upstream) start_shipping(*config.upstream);
  }

  Tally run(const std::atomic<bool>& stop) {
    Timer::time_point stopped_at;
    {
      Feeds feeds(config_, file_.get(), shipper_.get(), metrics_, log_);
      std::optional<Service> service;
      if (config_.listen)
        service.emplace(config_, *config_.listen, file_.get(), shipper_.get(), metrics_, log_);
      announce();
      feeds.start();
      while (!stop && !(feeds.have_ended() && !config_.receives)) {
        if (Timer::now() >= settle_at_) settle();
      }
      stopped_at = Timer::now();
      // A new state reads no file until upstream has answered, and its logs may go with it.
      if (stop && shipper_ && config_.drain_timeout)
        shipper_->wait_until_ready(stopped_at + std::chrono::microseconds(*config_.drain_timeout));
      feeds.finish();
    }
    settle();
    if (shipper_) drain(stop, stopped_at);
    return metrics_.tally();
  }

 private:
  void open_file() {
    const std::string& path = config_.database;
    if (std::error_code shown_by_open;
        !std::filesystem::exists(path, shown_by_open) && !shown_by_open) {
      // The file in state_dir keeps no cells, so its own schema never has to change.
      Schema none;
      none.complete();
      if (!config_.keeps_cells)
        std::filesystem::create_directories(std::filesystem::path(path).parent_path(),
                                            shown_by_open);
      Store::create(path, config_.keeps_cells ? config_.schema : none);
    }
    file_ = std::make_unique<FileSink>(path, system_time);
    // It may have been altered between the reading of the config and the taking of the lock.
    if (config_.keeps_cells && file_->schema().sketches.size() != config_.schema.sketches.size())
      throw Error(printable(path) + " was altered just now; start again");
    const uint64_t events = file_->state().events;
    file_->use_outbox([&](Outbox& outbox) { set_up(outbox, events); });
  }

  void set_up(Outbox& outbox, uint64_t events) {
    OutboxState& state = outbox.state;
    const std::string path = printable(config_.database);
    if (config_.keeps_cells ? !outbox.keeps_cells() : events > 0)
      throw Error(path + (config_.keeps_cells ? " is an agent's state, and keeps no cells"
                                              : " is a database; give state_dir another folder"));
    if (!config_.upstream) {
      if (state.removed == state.added) {
        state.limit = 0;
      } else {
        log_.say(
            fmt::format("{} has {} that its upstream lacks; its outbox goes on filling, up to {}, "
                        "until it has an http sink again",
                        path, counted(state.added - state.removed, "batch", "batches"),
                        byte_size(state.limit)));
      }
      return;
    }
    if (!outbox.exists() && events > 0)
      log_.say(fmt::format("{} ships from now on; the {} in it already stay here", path,
                           counted(events, "event")));
    if (!config_.keeps_cells) state.header = write_header(config_.schema);
    outbox.open(config_.name, config_.outbox_limit);
  }

  void start_shipping(const Server& upstream) {
    const std::chrono::milliseconds interval(config_.flush_interval / 1000);
    shipper_ = std::make_unique<Shipper>(
        *file_,
        ShipperOptions{upstream, config_.rejected_folder,
                       std::clamp<std::chrono::milliseconds>(interval, 1s, 30s),
                       config_.receives ? interval : 0ms, log_.voice()},
        metrics_.shipping);
  }

  void announce() {
    std::vector<std::string> parts;
    const std::string sources =
        counted(config_.sources.size() + (config_.receives ? 1 : 0), "source");
    const std::string every = format_duration(config_.flush_interval);
    if (config_.keeps_cells) {
      parts.push_back(config_.read_only ? "reading " + printable(config_.database)
                      : config_.sources.empty()
                          ? "storing batches in " + printable(config_.database)
                          : fmt::format("storing {} in {} every {}", sources,
                                        printable(config_.database), every));
    }
    if (config_.upstream) {
      parts.push_back(fmt::format("shipping {} to {} every {}, as {}", sources,
                                  printable(config_.upstream->url), every, quote(config_.name)));
    }
    if (config_.listen)
      parts.push_back(
          fmt::format("serving http{}://{}", config_.tls ? "s" : "", config_.listen->text()));
    log_.say(fmt::format("{}", fmt::join(parts, "; ")));
    if (!config_.listen || is_loopback(config_.listen->host)) return;
    if (config_.keeps_cells && config_.read_token.empty())
      log_.say(
          "queries and standing queries are off: beyond loopback they need read_token_file "
          "(--read-token-file)");
    if (config_.receives && config_.ship_token.empty())
      log_.say(
          "taking batches is off: beyond loopback it needs the http source's token_file "
          "(--ship-token-file)");
  }

  // Buckets close and age while no line comes, too.
  void settle() {
    settle_at_ = Timer::now() + kSettleInterval;
    try {
      if (file_) report_flush({}, file_->settle(), metrics_, log_);
    } catch (const Error& error) {
      log_.now_and_then("settle", fmt::format("{}; the roll-up will be tried again", error.what()));
    }
  }

  void drain(const std::atomic<bool>& stop, Timer::time_point stopped_at) {
    const bool signalled = stop;
    std::chrono::seconds patience = signalled ? kPatienceAtSignal : kPatienceAtInputsEnd;
    std::chrono::seconds longest = kLongestDrainAtSignal;
    if (config_.drain_timeout)
      patience = longest = std::chrono::seconds((*config_.drain_timeout + kSecond - 1) / kSecond);
    const Timer::time_point deadline =
        std::max(stopped_at + longest, Timer::now() + kPatienceAtSignal);
    shipper_->finish(patience, [&] { return signalled ? Timer::now() >= deadline : stop.load(); });
    shipper_.reset();
    if (const OutboxState state = file_->outbox_state(); state.removed < state.added) {
      log_.say(fmt::format("the outbox keeps {} for the next start",
                           counted(state.added - state.removed, "batch", "batches")));
    }
  }

  const AgentConfig& config_;
  Log& log_;
  Metrics metrics_;
  std::unique_ptr<FileSink> file_;
  std::unique_ptr<Shipper> shipper_;
  Timer::time_point settle_at_;
};

}  // namespace

Tally run_agent(const AgentConfig& config, Log& log, const std::atomic<bool>& stop) {
  return Agent(config, log).run(stop);
}

}  // namespace sketchdb
