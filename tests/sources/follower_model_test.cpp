// A server and a rotator act at random, in steps that the follower may see half done.
#include <unistd.h>

#include <deque>
#include <random>

#include "tests/sources/following.h"

namespace sketchdb::testing {
namespace {

class World {
 public:
  World(unsigned seed, std::string glob, int open_flags)
      : random_(seed), following_(std::move(glob)), open_flags_(open_flags) {
    reopen();
    if (seed % 3 == 0) following_.patience = {};
    following_.on_lookup = [this] {  // Things also happen in the middle of a poll.
      if (busy_ && below(4) == 0) act();
    };
  }

  void play(int moves) {
    while (moves-- > 0) {
      const size_t move = below(100);
      if (move < 55) {
        act();
      } else if (move < 84) {
        following_.steps(1 + static_cast<int>(below(4)));
      } else if (move < 94) {
        following_.commit();
      } else if (move < 98) {
        following_.kill();
      } else {
        following_.stop();
      }
    }
    busy_ = false;
    while (!chores_.empty()) do_chore();
    write(unwritten_.size());

    const auto written = static_cast<size_t>(next_line_);
    following_.run_until_stored(written);
    following_.stop();
    following_.stop();  // A fresh start finds nothing new.
    CHECK(following_.stored() == written);
    CHECK(following_.has_stored(numbered(0, next_line_)));
  }

 private:
  struct Rotated {
    std::string lines;
    bool compressed = false;
  };

  size_t below(size_t end) { return random_() % end; }
  static std::string name(size_t index, bool compressed) {
    return "log." + std::to_string(index + 1) + (compressed ? ".gz" : "");
  }

  void reopen() { log_.emplace(following_.path("log"), O_WRONLY | O_CREAT | open_flags_); }

  void write(size_t size) {
    if (size == 0) return;
    log_->write(unwritten_.substr(0, size));
    following_.touch(*log_);
    lines_ += unwritten_.substr(0, size);
    unwritten_.erase(0, size);
  }

  void serve() {
    const int count = 1 + static_cast<int>(below(below(10) == 0 ? 300 : 4));
    unwritten_ += numbered(next_line_, next_line_ + count);
    next_line_ += count;
    write(below(3) == 0 ? below(unwritten_.size()) : unwritten_.size());
  }

  void do_chore() {
    chores_.front()();
    chores_.pop_front();
  }

  void act() {
    if (below(2) == 0) return serve();
    if (!chores_.empty()) return do_chore();
    const size_t choice = below(5);
    if (choice == 0) plan_rename();
    if (choice == 1) plan_copytruncate();
    if (choice == 2) plan_compression();
    if (choice == 3) delete_oldest();
    if (choice == 4) delete_log();
  }

  void shift() {
    for (size_t i = rotated_.size(); i-- > 0;)
      following_.rename(name(i, rotated_[i].compressed), name(i + 1, rotated_[i].compressed));
    rotated_.emplace_front();
  }

  void plan_rename() {
    shift();
    following_.rename("log", "log.1");
    chores_.emplace_back([this] { following_.append("log", ""); });
    chores_.emplace_back([this] {
      write(unwritten_.size());
      rotated_[0].lines = std::exchange(lines_, {});
      reopen();
    });
  }

  void plan_copytruncate() {
    shift();
    const std::string whole = read_small_file(following_.path("log"));
    const size_t copied = below(whole.size() + 1);
    following_.append("log.1", whole.substr(0, copied));
    chores_.emplace_back([this, copied] {
      write(unwritten_.size());
      following_.append("log.1", read_small_file(following_.path("log")).substr(copied));
      REQUIRE(ftruncate(log_->descriptor(), 0) == 0);
      following_.touch(*log_);
      rotated_[0].lines = std::exchange(lines_, {});
    });
  }

  void plan_compression() {
    const size_t index = below(rotated_.size() + 1);
    if (index == rotated_.size() || rotated_[index].compressed) return;
    const std::string packed = gzipped(read_small_file(following_.path(name(index, false))));
    const size_t cut = below(packed.size());
    following_.append(name(index, true), packed.substr(0, cut));
    chores_.emplace_back([=, this] { following_.append(name(index, true), packed.substr(cut)); });
    chores_.emplace_back([=, this] { following_.remove(name(index, false)); });
    rotated_[index].compressed = true;
  }

  void delete_oldest() {
    if (rotated_.empty() || !following_.has_stored(rotated_.back().lines)) return;
    following_.remove(name(rotated_.size() - 1, rotated_.back().compressed));
    rotated_.pop_back();
  }

  void delete_log() {
    if (!unwritten_.empty() || !following_.has_stored(lines_)) return;
    log_.reset();
    following_.remove("log");
    lines_.clear();
    reopen();
  }

  std::mt19937 random_;
  Following following_;
  int open_flags_;
  std::optional<File> log_;
  std::string lines_;      // In the file that the server has open.
  std::string unwritten_;  // What it still owes that file.
  int next_line_ = 0;
  std::deque<Rotated> rotated_;
  std::deque<std::function<void()>> chores_;
  bool busy_ = true;
};

TEST_CASE("random writes, rotations, stops and kills leave each line counted once") {
  for (const std::string glob : {"log*", "log"}) {
    for (const int flags : {O_APPEND, 0}) {
      for (unsigned seed = 0; seed < 100; ++seed) {
        INFO(glob, ", open flags ", flags, ", seed ", seed);
        World(seed, glob, flags).play(200);
      }
    }
  }
}

}  // namespace
}  // namespace sketchdb::testing
