// The schema of an agent whose config has none.
#pragma once

#include "agent/config.h"
#include "agent/log.h"

namespace sketchdb {

// Upstream's, or while it cannot be reached the one that the agent's state last had. With neither
// it waits, and answers health checks meanwhile. Nothing once `stop` is set.
std::optional<Schema> upstream_schema(const AgentConfig& config, Log& log,
                                      const std::atomic<bool>& stop);

}  // namespace sketchdb
