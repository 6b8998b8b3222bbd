// SQL in, answers out. The same query on the same file gives the same answer.
#pragma once

#include "query/limits.h"
#include "query/result.h"
#include "store/snapshot.h"

namespace sketchdb {

// Throws UsageError, showing the place, on SQL that is wrong or refused; Error on a damaged file.
Result run_query(Snapshot& file, std::string_view sql, Time now);

// As if `ts >= window.from AND ts < window.to` were part of its WHERE.
Result run_query_within(Snapshot& file, std::string_view sql, Time now, Span window,
                        const QueryLimits& limits = {});

struct PooledSketch {
  std::unique_ptr<Sketch> sketch;
  std::vector<std::string> notes;
};

// The schema's sketch at `index`, merged over the events that meet a condition. A sketch cannot
// carry doubt, so this throws Error where a query's answer would be widened, or NULL for lack of
// it.
PooledSketch pool_sketch(Snapshot& file, size_t index, std::string_view condition, Time now);

}  // namespace sketchdb
