// The batches that a file has taken and its upstream has not. Lives for one transaction.
#pragma once

#include "model/batch.h"
#include "store/outbox_state.h"
#include "store/tables.h"

namespace sketchdb {

struct OutboxEntry {
  uint64_t number = 0;
  Span times;  // Of its events and gaps.
  std::string parcel;
};

class Outbox {
 public:
  Outbox(Database& database, Tables& tables);

  // Whether the file has ever been set to ship.
  bool exists() const { return !state.stream.empty(); }
  bool keeps_cells() const { return state.header.empty(); }
  // Of the schema that new entries have.
  std::string header() const;

  // From now on every commit is queued too, and the streams of files go under this sender's name.
  void open(const std::string& sender, uint64_t limit);
  // Queues the batch, trimming its cells, and drops the oldest entries that pass the limit.
  void add(Batch& batch);
  std::optional<OutboxEntry> entry(uint64_t number);
  void acknowledge(uint64_t last);
  void drop_first();
  // Gives the range all of its marks.
  void fill_marks(Range& range);
  // Takes over positions from upstream, where they are ahead.
  void adopt(std::vector<Stream> streams);
  // Writes `state`, if it has changed.
  void save();

  OutboxState state;

 private:
  void remove_first();
  void announce_files();

  Database& database_;
  Tables& tables_;
  std::string stored_;
};

}  // namespace sketchdb
