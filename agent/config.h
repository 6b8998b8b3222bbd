// An agent's YAML config, read strictly.
#pragma once

#include "agent/standing_query.h"
#include "model/salt.h"
#include "model/yaml.h"
#include "sources/endpoint.h"

namespace sketchdb {

struct SourceConfig {
  enum Type : uint8_t { kFile, kStdin, kSyslog };

  Type type = kFile;
  std::string name;  // For metrics.
  std::vector<std::string> paths;
  Endpoint listen;
};

struct AgentConfig {
  std::string database;
  std::optional<Schema> new_schema;  // What to create it with, if it does not exist.
  std::vector<SourceConfig> sources;
  std::vector<Schema> readings;  // One for each source.
  Duration flush_interval = 5 * kSecond;
  size_t threads = 1;
  std::optional<Endpoint> listen;
  std::string read_token;
  std::vector<StandingQuery> metrics;
};

// Checks everything that can be checked without starting, and changes nothing. Throws UsageError
// with the file and line.
AgentConfig read_config(const std::string& path);

}  // namespace sketchdb
