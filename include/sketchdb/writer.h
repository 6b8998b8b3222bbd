// Making a file, and adding events to it.
#pragma once

#include <chrono>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "error.h"
#include "key_value.h"

namespace sketchdb {

// Makes an empty file from a schema in YAML, such as "{dims: [service], sketches: [ip:distinct]}".
// It never overwrites, and leaves no file if it throws.
void create(const std::string& path, std::string_view schema, const std::string& salt_file = "");

struct WriterOptions {
  std::string salt_file;  // Needed if the file was made with one.
  // A key that the schema never reads is most often a slip, so its event is refused unless this.
  bool ignore_unknown_keys = false;
  size_t memory = 16'000'000;  // Once the cells in memory pass this many bytes, add() commits them.
};

// What became of the events since flush() last returned.
struct Flushed {
  uint64_t events = 0;      // Committed.
  uint64_t skipped = 0;     // By the schema's `where`.
  uint64_t overflowed = 0;  // Of `events`, those that went to an overflow cell, past the tuple cap.
  uint64_t expired = 0;     // Of `events`, those that are older than any tier keeps.
  // By field, the values that were not of its type, such as a NaN. Their events count without them.
  std::map<std::string, uint64_t> bad_values;
};

// The one writer of a file, whose lock it holds until it is destroyed.
//
// One thread at a time may use it, and it starts no thread of its own. Queries can run meanwhile,
// on any thread and in any process. Do not carry it across fork().
//
// After any Error it can still be used, and holds every event for which add() has returned. A crash
// loses the events since the last commit and leaves the file sound.
class Writer {
 public:
  using TimePoint = std::chrono::system_clock::time_point;

  // Throws Error if the file is missing or has another writer.
  explicit Writer(const std::string& path, const WriterOptions& options = {});
  // A writer that was moved from can only be destroyed or assigned to.
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  // Flushes, but cannot say if that fails; call flush() first to know.
  ~Writer();

  // Folds in one event. If it throws, that event is not counted, and all others are kept:
  // UsageError for a time before 1970 or over a day ahead, an unknown or repeated key, or a value
  // over 1 MiB; Error if the memory was full and the commit failed.
  void add(TimePoint time, std::span<const KeyValue> event);
  void add(TimePoint time, std::initializer_list<KeyValue> event) {
    add(time, std::span(event.begin(), event.size()));
  }

  // Commits all events so far and syncs them to disk; queries then see them. If it throws, as on a
  // full disk, call it again later: each event is stored once.
  Flushed flush();

  // Adds whole files, all or none, and returns the number of events added. A file that is here
  // already adds nothing; one that is here in part, or whose schema does not fit, is an Error.
  uint64_t merge(const std::vector<std::string>& paths);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sketchdb
