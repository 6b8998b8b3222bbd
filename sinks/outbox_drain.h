// Moves a file's outbox upstream, a request at a time. One thread at a time.
#pragma once

#include "model/trouble.h"
#include "sinks/load.h"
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

  // Ships the oldest entries, or gets a step nearer to that. A greeting must have come first, or
  // they would name no epoch. Throws Error.
  void ship_some();

 private:
  void reject_first(const Load& load, const std::string& reason);
  Parcel addressed(const Load& load, bool with_all_marks);
  bool deliver(const Load& load);
  bool deliver_mended(const Load& load, const std::vector<Stream>& standing);
  void catch_up_with(const Stream& theirs, const Load& load);
  void acknowledge(const Load& load);
  void explain(const RequestFailed& failure, const Load& load);

  FileSink& file_;
  Upstream& upstream_;
  std::string rejected_folder_;
  Say say_;
  Trouble overlap_{say_};
  uint64_t inherited_ = 0;                 // The last entry that was made before this run.
  uint64_t singly_until_ = 0;              // Up to this entry, each travels alone.
  bool must_learn_ = false;                // The file has just turned out to be an old copy.
  bool has_looked_ = false;                // For other states under its name.
  std::optional<std::string> vouched_to_;  // A life of upstream.
};

}  // namespace sketchdb
