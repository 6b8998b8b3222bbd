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

  // Goes on under a new stream, and remembers how far the old one had come.
  void begin_stream();
  // Moves streams up to upstream's positions, under upstream's names.
  void adopt(const std::vector<Stream>& streams);
  // The same for what this file reads itself. Nothing may be reading it.
  void take_over(std::vector<Stream> streams);
  // If the range begins a file that upstream has under another name, that becomes its alias.
  void alias_if_shipped(const Range& range);
  // Other outboxes' streams that this file has gone on from, and where it did.
  std::vector<Stream> earlier_streams();

  // Writes `state`, if it has changed.
  void save();

  OutboxState state;

 private:
  void remove_first();
  void announce_files();
  bool move_up(const Stream& theirs);
  void remember(const Stream& earlier);

  Database& database_;
  Tables& tables_;
  std::string stored_;
};

}  // namespace sketchdb
