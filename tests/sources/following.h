// A Follower over a temporary folder, with a store in memory and a clock for the files' times.
#pragma once

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

#include "sources/follower.h"
#include "sources/formats/lines.h"
#include "tests/support/gzip.h"

namespace sketchdb::testing {

inline std::string numbered(int first, int end) {
  std::string lines;
  for (int n = first; n < end; ++n) lines += R"({"n":)" + std::to_string(n) + "}\n";
  return lines;
}

class Following {
 public:
  explicit Following(std::string glob) : glob_(std::move(glob)) {}

  Time rotated_since = 0;
  std::chrono::milliseconds poll_interval{0};
  std::chrono::milliseconds patience{60'000};
  std::function<void()> on_lookup = [] {};
  std::vector<std::string> complaints;
  std::atomic<uint64_t> lag = 0;

  std::string path(std::string_view name) const { return folder_.path(name); }
  Time clock() const { return clock_; }

  // Polls come faster here than the kernel's clock for files ticks.
  void touch(const File& file) {
    clock_ += kSecond;
    const timespec times[2]{{clock_ / kSecond, 0}, {clock_ / kSecond, 0}};
    REQUIRE(futimens(file.descriptor(), times) == 0);
  }
  void append(std::string_view name, std::string_view bytes) {
    const File file(path(name), O_WRONLY | O_CREAT | O_APPEND);
    file.write(bytes);
    touch(file);
  }
  void rename(std::string_view from, std::string_view to) const {
    REQUIRE(std::rename(path(from).c_str(), path(to).c_str()) == 0);
  }
  void remove(std::string_view name) const { REQUIRE(std::remove(path(name).c_str()) == 0); }

  // Starts a follower if none runs, and asks it for one chunk.
  Poll step() {
    if (!follower_) start();
    const Poll poll = follower_->next(chunk_);
    for (std::string_view rest = chunk_.lines; poll == Poll::kReady && !rest.empty();)
      read_.emplace_back(take_line(rest));
    return poll;
  }
  void steps(int count) {
    while (count-- > 0) step();
  }
  void run_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) FAIL("gave up at ", stored(), " lines");
      step();
      commit();
    }
  }
  void run_until_stored(size_t lines) {
    run_until([&] { return stored() >= lines; });
  }

  void commit() {
    if (!follower_) return;
    for (Range& range : follower_->take_ranges()) {
      REQUIRE(streams_[range.stream].offset == range.from);
      streams_[range.stream] = std::move(range.to);
    }
    for (std::string& line : std::exchange(read_, {})) {
      const auto [kept, is_new] = stored_.insert(std::move(line));
      if (!is_new) FAIL("counted twice: ", *kept);
    }
  }
  void kill() {
    follower_.reset();
    read_.clear();
  }
  void stop() {
    stop_ = true;
    while (step() != Poll::kDone) {
    }
    commit();
    kill();
    stop_ = false;
  }

  size_t stored() const { return stored_.size(); }
  bool has_stored(std::string_view lines) const {
    while (!lines.empty()) {
      if (!stored_.contains(std::string(take_line(lines)))) return false;
    }
    return true;
  }

 private:
  void start() {
    FollowerOptions options;
    options.globs.push_back({{path(glob_)}, 0, make_format(Schema(), {}), &lag});
    options.lookup = [this](const std::string& family) {
      on_lookup();
      std::vector<Stream> found;
      for (const auto& [name, position] : streams_) {
        if (position.family == family || position.marks.empty()) found.push_back({name, position});
      }
      return found;
    };
    options.rotated_since = [since = rotated_since] { return since; };
    options.complain = [this](const std::string& message) { complaints.push_back(message); };
    options.poll_interval = poll_interval;
    options.patience = patience;
    follower_.emplace(std::move(options), stop_);
  }

  TemporaryFolder folder_;
  std::string glob_;
  Time clock_ = 1'780'315'200 * kSecond;
  std::atomic<bool> stop_ = false;
  std::optional<Follower> follower_;
  Chunk chunk_;
  std::vector<std::string> read_;  // Since the last commit.
  std::set<std::string> stored_;
  std::map<std::string, Position> streams_;
};

}  // namespace sketchdb::testing
