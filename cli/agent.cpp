#include "agent/agent.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

#include "cli/command.h"
#include "cli/ingest_summary.h"
#include "cli/terminal.h"
#include "model/text.h"

namespace sketchdb {
namespace {

void prepare_process() {
  // A closed stderr, or a limit on file size, must not end a process that holds unflushed lines.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;  // Each followed file stays open.
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

Run agent_command(Options& options) {
  struct Arguments {
    std::string config;
    bool check = false;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe("Follow logs into a file, and serve metrics, until stopped",
                   "  sketchdb agent /etc/sketchdb/agent.yaml\n"
                   "  sketchdb agent agent.yaml --check");
  options.required("CONFIG", given->config, "A YAML file of schema, sources and sinks");
  options.flag("--check", given->check, "Only check the config; start and change nothing");
  return [given] {
    const std::atomic<bool>& stop = stop_on_signal();
    const AgentConfig config = read_config(given->config);
    if (given->check) {
      print(fmt::format("ok: {}, {}\n", counted(config.sources.size(), "source"),
                        counted(config.metrics.size(), "metric")));
      return 0;
    }
    prepare_process();
    Log log(complain);
    const Tally tally = run_agent(config, log, stop);
    log.say("stopped after " + headline(tally));
    return !stop && tally.has_only_failures() ? 1 : 0;
  };
}

}  // namespace sketchdb
