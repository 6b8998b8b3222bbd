// Sources, sinks and the listener, kept running together.
#pragma once

#include <atomic>

#include "agent/config.h"
#include "agent/log.h"
#include "agent/tally.h"

namespace sketchdb {

// Runs until `stop` is set or, with only stdin to read, until that ends; then flushes everything.
// Throws Error if it cannot start, or cannot store what it has read by then.
Tally run_agent(const AgentConfig& config, Log& log, const std::atomic<bool>& stop);

}  // namespace sketchdb
