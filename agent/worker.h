// Folds chunks of lines into cells. It shares nothing with other threads while it does.
#pragma once

#include "agent/tally.h"
#include "model/cell_table.h"
#include "sources/source.h"

namespace sketchdb {

constexpr uint32_t kExamplesPerReason = 3;

struct ChunkReport {
  std::shared_ptr<Origin> origin;
  Tally tally;
  std::vector<Rejection> rejections;  // Numbered within the chunk.

  size_t memory() const;
};

struct WorkerOptions {
  Clock clock = system_time;
  bool keep_all_rejections = false;              // Otherwise the first few of each reason.
  std::function<void(const Events&)> on_events;  // Called on the worker's thread.
};

class Worker final : private LineHandler {
 public:
  // The arguments must outlive it.
  Worker(const Schema& schema, const Calendar& calendar, const WorkerOptions& options);

  ChunkReport fold(const Chunk& chunk, CellTable& cells);

  // For events that come in no line: `records` has a value for each of keys().
  const std::vector<std::string>& keys() const { return reader_.keys(); }
  ChunkReport fold(const Records& records, CellTable& cells);

 private:
  // The columns of the events that one sketch takes.
  struct Columns {
    const Item* items;
    const Item* weights;
  };

  void take(const Records& records) override;
  void reject(std::string_view line, Reason reason, std::string_view detail) override;
  void blank() override { ++report_.tally.blank; }
  void fold_events(const Events& events);
  bool wants_detail(Reason reason) const override;
  std::string explain(Reason reason, std::string_view line, std::string_view time) const;
  void find_lookalikes(std::string_view line);

  const Schema& schema_;
  const Calendar& calendar_;
  const WorkerOptions& options_;
  EventReader reader_;
  std::unique_ptr<Format> format_;
  std::vector<Columns> columns_;

  CellTable* cells_ = nullptr;
  std::span<const Postmark> postmarks_;
  ChunkReport report_;
  Time now_ = 0;
  Span bucket_;  // Of the last event.
  bool looked_for_lookalikes_ = false;
  size_t events_since_trim_ = 0;
};

}  // namespace sketchdb
