// Follows the files that match some globs, through rename, copytruncate, compression and deletion.
// Names only lead to files; what has been counted is known by content.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>

#include "sources/listing.h"
#include "sources/stream_reader.h"

namespace sketchdb {

struct FollowedGlobs {
  std::vector<std::string> patterns;
  size_t reading = 0;
  std::unique_ptr<Format> format;
  std::atomic<uint64_t>* lag = nullptr;  // Kept at the bytes that wait to be read.
};

struct FollowerOptions {
  std::vector<FollowedGlobs> globs;
  StreamLookup lookup;
  // A rotated file that no glob names is read if it was written since this time, or continues a
  // known stream. Older ones are history that nobody asked for.
  Clock rotated_since = [] { return Time{0}; };
  std::string database;  // Neither it nor its companions are ever opened.
  std::function<void(const std::string&)> complain;
  std::chrono::milliseconds poll_interval{200};
  // How long a file that has lost its name is kept after its last change. A server goes on writing
  // to a renamed or deleted log until it is told to reopen.
  std::chrono::milliseconds patience{60'000};
};

class Follower final : public Source {
 public:
  // Once `stop` is set, it reads what is there for a few seconds at most, and is then done.
  Follower(FollowerOptions options, const std::atomic<bool>& stop);

  // Never waits.
  Poll next(Chunk& chunk) override;
  std::vector<Range> take_ranges() override { return ledger_.take_ranges(); }

 private:
  using Timer = std::chrono::steady_clock;

  struct Watched {
    ListedFile listed;
    size_t globs = 0;
    // Null for history, for a compressed file that is done, and if it cannot be opened.
    std::unique_ptr<StreamReader> reader;
    FileState now;       // At this poll.
    FileState before;    // At the last one.
    FileState finished;  // When all of it had been dealt with.
    bool has_name = true;
    Timer::time_point named_at;
    Timer::time_point changed_at;
    Timer::time_point retry_at;
    Timer::time_point recognise_at;
    std::string complaint;
  };

  void poll();
  void list();
  void look_at(Watched& file);
  void watch(const ListedFile& listed, size_t globs);
  void open(Watched& file);
  void complain(Watched& file, const std::string& message) const;
  bool is_pending(const Watched& file) const;
  bool is_abandoned(const Watched& file) const;
  bool read(Watched& file, Chunk& chunk);
  bool is_history(const Watched& file) const;
  bool recognise(Watched& file);
  void fail(Watched& file, const Error& error);
  void tidy();

  FollowerOptions options_;
  const std::atomic<bool>& stop_;
  Ledger ledger_;
  std::map<FileId, Watched> files_;
  std::deque<FileId> turns_;
  std::map<std::string, uint64_t> misses_;  // The polls in a row at which a glob matched nothing.
  Timer::time_point next_poll_;
  std::optional<Timer::time_point> deadline_;
};

}  // namespace sketchdb
