// Threads for one kind of work, so that a queue of one kind holds up no other.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "agent/http.h"
#include "sketches/error.h"

namespace sketchdb {

// A request that is worth sending again.
class Unavailable : public Error {
 public:
  using Error::Error;
};

class Lane {
 public:
  // A higher `niceness` leaves the cores to the other lanes.
  Lane(size_t threads, size_t most_waiting, int niceness = 0);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  // Finishes the jobs under way, and drops the rest.
  ~Lane();

  // Returns false if too many wait already. The job must not throw.
  bool post(std::function<void()> job);

  // Responds with what `make` returns or throws, or with 503 if too many wait.
  void answer(Respond respond, std::function<HttpReply()> make);

 private:
  void work(int niceness);

  size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool leaving_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace sketchdb
