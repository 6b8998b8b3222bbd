#include "agent/agent.h"

#include <fmt/format.h>
#include "agent/upstream_schema.h"
#include "cli/command.h"
#include "cli/ingest_summary.h"
#include "cli/terminal.h"
#include "model/text.h"

namespace sketchdb {
Run agent_command(Options& options) {
  struct Arguments {
    std::string config;
    bool check = false;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe("Follow logs or Kafka into a file or to a centre, until stopped",
                   "  sketchdb agent /etc/sketchdb/agent.yaml\n"
                   "  sketchdb agent agent.yaml --check");
  options.required("CONFIG", given->config, "A YAML file of schema, sources and sinks");
  options.flag("--check", given->check, "Only check the config; start and change nothing");
  return [given] {
    const std::atomic<bool>& stop = prepare_to_keep_running();
    Log log(complain);
    bool has_schema = true;
    const AgentConfig config = read_config(given->config, [&](const AgentConfig& so_far) {
      std::optional<Schema> schema =
          given->check ? std::nullopt : upstream_schema(so_far, log, stop);
      has_schema = schema.has_value();
      return schema;
    });
    if (given->check) {
      print(fmt::format(
          "ok: {}, {}{}\n", counted(config.sources.size() + (config.receives ? 1 : 0), "source"),
          counted(config.metrics.size(), "metric"),
          has_schema ? "" : "; what depends on upstream's schema is checked at the start"));
    }
    if (given->check || !has_schema) return 0;
    const Tally tally = run_agent(config, log, stop);
    log.say("stopped after " + headline(tally));
    return !stop && tally.has_only_failures() ? 1 : 0;
  };
}

}  // namespace sketchdb
