// source -> workers' cells -> batch -> sink.
//
// Chunks belong to a round, in which each worker fills a table of its own. A flush closes the round
// between two chunks, so its ranges match its cells exactly, and the calling thread merges and
// commits it while the workers fill the next.
#pragma once

#include <chrono>

#include "agent/worker.h"
#include "sinks/sink.h"

namespace sketchdb {

constexpr size_t kMostThreads = 64;

struct PipelineOptions {
  WorkerOptions worker;
  size_t threads = 1;
  std::chrono::milliseconds flush_interval{2000};
  size_t round_budget = 16'000'000;  // Bytes of cells. At most two rounds exist at once.

  // All four are called on the calling thread. Rejections are shown before their lines are
  // committed as read, so that a crash cannot hide them.
  std::function<void(const std::vector<Rejection>&)> on_rejections;
  std::function<void(const std::vector<Range>&)> on_stored;
  std::function<void(const Tally&, const Receipt&)> on_flush;
  std::function<void(uint64_t lines, size_t open_cells)> on_progress;
};

// Runs until the source is done. If the sink throws, so does this, with the earlier flushes stored;
// a refused batch is StartOver.
// `readings` all keep the same cells, and differ in how they read lines.
void run_pipeline(std::span<const Schema> readings, Source& source, Sink& sink,
                  const PipelineOptions& options);

// The cores that this process may use, up to as many as one source can feed.
size_t usual_thread_count();

}  // namespace sketchdb
