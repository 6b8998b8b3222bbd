// What the agent serves, and to whom.
#pragma once

#include "agent/http_server.h"
#include "agent/log.h"
#include "agent/metrics.h"

namespace sketchdb {

// The arguments must outlive the server.
HttpServer::Handler agent_routes(const AgentConfig& config, const Metrics& metrics, Log& log);

}  // namespace sketchdb
