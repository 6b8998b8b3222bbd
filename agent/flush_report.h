// What the agent counts and says after a flush.
#pragma once

#include "agent/log.h"
#include "agent/metrics.h"

namespace sketchdb {

void report_flush(const Tally& tally, const Receipt& receipt, Metrics& metrics, Log& log,
                  const std::vector<Rejection>& examples = {});

}  // namespace sketchdb
