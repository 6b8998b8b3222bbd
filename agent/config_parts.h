// The parts of a config that have files of their own. All throw UsageError with the line.
#pragma once

#include "agent/config.h"
#include "model/salt.h"
#include "model/yaml.h"

namespace sketchdb {

// The place in `types` of the map's `type`.
size_t read_type(const Yaml& map, const std::vector<std::string>& types);

void read_sources(const Yaml& list, AgentConfig& config);
// `usual` is how lines are read where a source says nothing.
void read_readings(const Yaml& list, const Schema& usual, const Salt& salt, AgentConfig& config);

// Follows read_sources, and refuses what could not count each line once.
void read_sinks(const Yaml& root, AgentConfig& config);

}  // namespace sketchdb
