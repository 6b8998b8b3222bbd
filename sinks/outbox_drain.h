// Moves a file's outbox upstream, a request at a time. One thread at a time.
#pragma once

#include "model/trouble.h"
#include "sinks/file_sink.h"
#include "sinks/upstream.h"

namespace sketchdb {

class OutboxDrain {
 public:
  // `file` ships. Entries that can never be shipped are kept in `rejected_folder`.
  OutboxDrain(FileSink& file, Upstream& upstream, std::string rejected_folder, Say say);

  // Sends no cells, but learns whether upstream takes this schema, and mends what it lacks. Where
  // the file is new or an old copy, and `may_adopt`, the file takes over upstream's positions;
  // nothing may be reading it then. Throws Error.
  void greet(bool may_adopt);

  // Ships the oldest entries, or gets a step nearer to that. Throws Error.
  void ship_some();

 private:
  // Entries that travel as one parcel, or none for a greeting.
  struct Load {
    OutboxState state;
    uint64_t entries = 0;
    std::string digest = {};  // Of the last.
    Span times = {};
    Parcel parcel = {};

    uint64_t last() const { return state.removed + entries; }
  };

  Load next_load(uint64_t most_entries);
  void reject_first(const Load& load, const std::string& reason);
  Parcel addressed(const Load& load, bool with_all_marks);
  bool deliver(const Load& load);
  bool deliver_mended(const Load& load, const std::vector<Stream>& standing);
  void catch_up_with(const Position& theirs, const Load& load);
  Receipt send(Parcel parcel, const Load& load, uint64_t from);
  void explain(const RequestFailed& failure, const Load& load);
  void adopt_positions();

  FileSink& file_;
  Upstream& upstream_;
  std::string rejected_folder_;
  Say say_;
  Trouble overlap_{say_};
  uint64_t inherited_ = 0;     // The last entry that was made before this run.
  uint64_t singly_until_ = 0;  // Up to this entry, each travels alone.
};

}  // namespace sketchdb
