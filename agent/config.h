// An agent's YAML config, read strictly.
#pragma once

#include "agent/standing_query.h"
#include "agent/tls.h"
#include "query/limits.h"
#include "sinks/http_client.h"
#include "sources/endpoint.h"
#include "sources/kafka/options.h"

namespace sketchdb {

struct SourceConfig {
  enum Type : uint8_t { kFile, kStdin, kSyslog, kKafka };

  Type type = kFile;
  std::string name;  // For metrics.
  std::vector<std::string> paths;
  Endpoint listen;
  KafkaOptions kafka;
};

struct AgentConfig {
  Schema schema;  // What the cells keep.

  std::vector<SourceConfig> sources;  // Those of lines.
  std::vector<Schema> readings;       // One for each of them.
  bool receives = false;              // It takes other agents' batches.

  // The file sink, or else the file in state_dir. A member of a consumer group has neither.
  std::string database;
  bool keeps_cells = false;
  bool read_only = false;
  std::optional<Server> upstream;
  std::string name;  // As upstream knows it.
  uint64_t outbox_limit = 1'000'000'000;
  std::string rejected_folder;

  Duration flush_interval = 5 * kSecond;
  std::optional<Duration> drain_timeout;  // How long to wait for upstream at the end.
  size_t threads = 1;

  std::optional<Endpoint> listen;
  std::optional<TlsFiles> tls;
  std::string read_token;
  std::string ship_token;
  QueryLimits query_limits{std::chrono::seconds(30), 256'000'000};
  std::vector<StandingQuery> metrics;

  bool has_stdin() const;
  // Throws UsageError unless it can listen as it says.
  void check_listener() const;
};

// Gives upstream's schema, or nothing. The config has all but what depends on a schema.
using SchemaFetcher = std::function<std::optional<Schema>(const AgentConfig&)>;

// Checks everything that can be checked without starting, and changes nothing. If the schema is to
// come from upstream and `fetch` gives none, `readings` is empty. Throws UsageError with the file
// and line.
AgentConfig read_config(const std::string& path, const SchemaFetcher& fetch);

// Throws UsageError.
std::string read_token(const std::string& path);

}  // namespace sketchdb
