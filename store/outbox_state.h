// What a file that ships knows of its outbox, besides the entries.
//
// Entries are numbered from 1, and that numbering is a stream like any other. Where the receiver
// stands behind the first entry that is still here, it lacks those between, whether they were
// dropped here or lost there; so what is gone leaves behind the times of its events.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/time.h"

namespace sketchdb {

struct OutboxState {
  std::string sender;
  std::string header;  // Set if the file keeps no cells, and so has no schema that matters.
  uint64_t limit = 0;  // Bytes of entries. At 0, commits are only noted as lost.
  bool knows_upstream = false;  // It has taken over the positions that upstream has for it.

  std::string stream;
  uint64_t stream_start = 0;  // Earlier entries went under another name.
  uint64_t delivered = 0;     // The last entry that was acknowledged,
  uint64_t removed = 0;       // that has left,
  uint64_t added = 0;         // and that was made.
  uint64_t bytes = 0;
  uint64_t dropped = 0;  // Entries that left without being acknowledged.

  // Upstream names for streams whose own were taken by a copy of this file.
  std::map<std::string, std::string> aliases;

  // Goes on under a name of the sender's own, which no copy of the file shares.
  void begin_stream();
  bool owns_stream() const;

  // The next entry has left, with events or gaps at these times.
  void note_removal(Span times);
  // Holds the times of all entries after this one that have left.
  Span times_removed_after(uint64_t entry) const;

  std::string encode() const;
  static OutboxState decode(std::string_view bytes);

 private:
  // No entry after the previous step's has an event before `earliest`.
  struct Step {
    uint64_t entry;
    Time earliest;
  };
  void thin_steps();

  std::vector<Step> steps_;  // Both members rise.
  Time latest_ = kStartOfTime;
};

}  // namespace sketchdb
