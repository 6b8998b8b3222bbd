// The agent's own figures, and the text that Prometheus scrapes. Safe to share between threads.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "agent/config.h"
#include "agent/tally.h"
#include "sinks/upstream.h"
#include "sources/kafka/kafka.h"

namespace sketchdb {

class Metrics {
 public:
  // `config` must outlive it.
  explicit Metrics(const AgentConfig& config) : config_(config), sources_(config.sources.size()) {}

  struct OfSource {
    std::atomic<uint64_t> lag_bytes;
    std::atomic<uint64_t> dropped;
    std::atomic<uint64_t> restarts;
    std::atomic<uint64_t> open_cells;  // Of the pipeline that this source is the first of.
  };
  OfSource& source(size_t index) { return sources_[index]; }

  // `lags` is called at each scrape, until it is replaced.
  void watch_lags(size_t source, std::function<std::vector<PartitionLag>()> lags);

  ShippingFigures shipping;
  struct {
    std::atomic<uint64_t> taken = 0;
    std::atomic<uint64_t> conflicting = 0;
    std::atomic<uint64_t> mismatched = 0;
    std::atomic<uint64_t> corrupt = 0;
    std::atomic<uint64_t> bytes = 0;
    std::atomic<uint64_t> cells = 0;
    std::atomic<uint64_t> ignored_sketches = 0;
  } receiving;
  std::atomic<uint64_t> source_errors = 0;
  std::atomic<uint64_t> store_errors = 0;
  std::atomic<bool> store_blocked = false;

  void count_lines(const Tally& tally, const Receipt& receipt);
  void count_flush(std::chrono::steady_clock::time_point start);
  Tally tally() const;

  // Standing queries hold values from the logs, and so are only for those who may read.
  // `complain` hears why one could not be answered.
  std::string render(bool with_standing_queries,
                     const std::function<void(const std::string&)>& complain) const;

 private:
  void collect_own(std::vector<prometheus::MetricFamily>& families) const;

  void collect_delivery(std::vector<prometheus::MetricFamily>& families) const;

  const AgentConfig& config_;
  std::deque<OfSource> sources_;
  mutable std::mutex mutex_;
  std::map<size_t, std::function<std::vector<PartitionLag>()>> lags_;
  Tally tally_;
  uint64_t overflowed_ = 0;
  uint64_t expired_ = 0;
  uint64_t flushes_ = 0;
  double flush_seconds_ = 0;
};

}  // namespace sketchdb
