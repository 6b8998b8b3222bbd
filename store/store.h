// The one writer of a .sk file. Each call is one synced transaction: after an Error or a crash the
// file is as it was before the call. One thread at a time.
#pragma once

#include "model/batch.h"
#include "store/outbox.h"
#include "store/writer_lock.h"

namespace sketchdb {

class Tiers;

struct MergeReport {
  std::string source;
  uint64_t events = 0;
  bool covered = false;                       // The target had all of it already.
  std::vector<std::string> ignored_sketches;  // Those that the target does not have.
};

class Store {
 public:
  // Never overwrites. `schema` is complete.
  static void create(const std::string& path, const Schema& schema);

  Store(const std::string& path, Clock clock);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  // Leaves one file, which opens from a read-only folder.
  ~Store();

  const Schema& schema() const { return tables_.schema(); }
  State state() { return tables_.state(); }
  std::vector<Stream> streams_like(const std::string& family) {
    return tables_.streams_like(family);
  }

  std::vector<Stream> streams(const StreamFilter& filter, size_t most) {
    return tables_.streams(filter, most);
  }

  // Takes the batch if every range starts where its stream stands, and queues it if the file ships.
  Receipt commit(Batch batch);
  // The same for each in turn, at the cost of one commit. The first receipt has the counts of all.
  std::vector<Receipt> commit_each(std::vector<Batch> batches);

  void use_outbox(const std::function<void(Outbox&)>& use);

  // Adds a cell of imported sketches to a tier, as a new stream.
  void import(size_t tier, Cell cell);

  // Rolls up all that the clock has closed, and applies retention.
  Receipt settle();

  // Settles, then gives unused space back to the system.
  void compact();

  // `changed` is complete, and differs only by added sketches, retention and the tuple cap.
  void alter(const Schema& changed);

  // Adds all the files or, throwing Error, none.
  std::vector<MergeReport> merge(const std::vector<std::string>& sources);

 private:
  template <typename Change>
  Receipt transact(Change change);
  Receipt move_streams(Batch& batch);
  void add_cells(std::vector<Cell> cells, Tiers& tiers, State& state);
  void refuse_if_shipping(const std::string& change, const std::string& verb);
  std::vector<TierMarks> settled_marks(const Tiers& tiers, const State& state) const;

  Database database_;
  WriterLock lock_;
  Tables tables_;
  Clock clock_;
};

}  // namespace sketchdb
