// What a file that ships knows of its outbox, besides the entries.
//
// Entries are numbered from 1, and that numbering is a stream like any other. Where the receiver
// stands behind the first entry that is still here, it lacks those between, whether they were
// dropped here or lost there; so what is gone leaves behind the times of its events.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/position.h"

namespace sketchdb {

// The digest of an outbox's stream. Upstream keeps it for a sender that may lose its state.
struct Stamp {
  uint64_t entry_hash = 0;  // Of the last entry.
  Time followed_since = kEndOfTime;
  Span times;  // Of all entries so far.

  std::string encode() const;
  // The default, if the bytes are no stamp.
  static Stamp decode(std::string_view bytes);
};

struct OutboxState {
  static constexpr uint64_t kEveryEntry = UINT64_MAX;

  std::string sender;
  std::string header;  // Set if the file keeps no cells, and so has no schema that matters.
  uint64_t limit = 0;  // Bytes of entries. At 0, commits are only noted as lost.
  bool knows_upstream = false;       // It has taken over the positions that upstream has for it.
  uint64_t doubted = 0;              // Entries up to this were made by an old copy of the file.
  Time followed_since = kEndOfTime;  // When the sender first ran, with this file or a lost one.
  Time newest = kStartOfTime;        // Just after the latest event of any entry.

  std::string stream;
  uint64_t stream_start = 0;  // The entry at its offset 0. Those up to it went under another name.
  uint64_t delivered = 0;     // The last entry that was acknowledged,
  uint64_t removed = 0;       // that has left,
  uint64_t added = 0;         // and that was made.
  uint64_t bytes = 0;
  uint64_t dropped = 0;  // Entries that left without being acknowledged.

  // Upstream's names for streams, where it has other content or the same under another name.
  std::map<std::string, std::string> aliases;

  // Goes on under a name of the sender's own, which no copy of the file shares.
  void begin_stream();
  bool owns_stream() const;
  // Where the stream stands after entry `last`. `times` are of those up to it that are still here.
  Position position_after(uint64_t last, uint64_t entry_hash, Span times) const;

  // The next entry has left, with events or gaps at these times.
  void note_removal(Span times);
  // Holds the times of all entries after this one that have left.
  Span times_removed_after(uint64_t entry) const;

  std::string encode() const;
  static OutboxState decode(std::string_view bytes);

 private:
  // The entries after the previous run's, up to `last`.
  struct Run {
    uint64_t last;
    Span times;
  };
  void thin_runs();

  std::vector<Run> runs_;
};

}  // namespace sketchdb
