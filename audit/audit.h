// Replays input into scratch stores and into a table of every row, asks both hundreds of questions,
// and reports how often each aggregate's interval held.
//
// Questions about the same keys share their error, so one unlucky hash would fail most of them at
// once. The input is therefore replayed several times: first with the file's own hash seed, and
// then with others. If a 95% bound has missed too often after such a round, more rounds tell bad
// luck from a broken bound.
#pragma once

#include "agent/ingest.h"
#include "audit/judge.h"
#include "query/query.h"

namespace sketchdb {

struct AuditOptions {
  IngestOptions ingest;
  size_t scopes = 200;  // In a round. Each is asked every aggregate.
  uint64_t seed = 1;
  std::function<Result(Snapshot&, std::string_view, Time)> ask = run_query;
  std::function<void(double share)> on_progress;
};

struct AuditReport {
  IngestReport ingest;
  size_t replays = 0;
  size_t most_replays = 0;
  std::vector<Score> scores;  // None if no line was accepted.

  bool passes(const Score& score) const;
  bool passed() const;
};

// Writes only in a private temporary folder, which it removes. Throws Error once `stop` is set.
AuditReport audit(const Schema& schema, const AuditOptions& options, const std::atomic<bool>& stop);

}  // namespace sketchdb
