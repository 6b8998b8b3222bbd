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
  Time rotated_since = 0;
  std::string database;  // Neither it nor its companions are ever opened.
  std::function<void(const std::string&)> complain;
  std::chrono::milliseconds poll_interval{200};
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
    std::unique_ptr<StreamReader>
        reader;          // Null for a compressed file that is done, or on failure.
    FileState now;       // At this poll.
    FileState before;    // At the last one.
    FileState finished;  // When all of it had been dealt with.
    bool has_name = true;
    Timer::time_point changed_at;
    Timer::time_point not_before;
    std::string complaint;
  };

  void poll();
  void watch(const ListedFile& listed, size_t globs);
  void open(Watched& file);
  void complain(Watched& file, const std::string& message) const;
  bool is_pending(const Watched& file) const;
  bool is_abandoned(const Watched& file) const;
  bool read(Watched& file, Chunk& chunk);
  bool recognise(Watched& file);
  void tidy();

  FollowerOptions options_;
  const std::atomic<bool>& stop_;
  Ledger ledger_;
  std::map<FileId, Watched> files_;
  std::deque<FileId> turns_;
  std::set<std::string> unmatched_;
  Timer::time_point next_poll_;
  std::optional<Timer::time_point> deadline_;
};

}  // namespace sketchdb
