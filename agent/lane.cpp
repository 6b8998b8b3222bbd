#include "agent/lane.h"

#include <sys/resource.h>

namespace sketchdb {

Lane::Lane(size_t threads, size_t most_waiting, int niceness) : most_waiting_(most_waiting) {
  while (threads_.size() < threads) threads_.emplace_back([this, niceness] { work(niceness); });
}

Lane::~Lane() {
  const std::scoped_lock lock(mutex_);
  leaving_ = true;
  changed_.notify_all();
}

bool Lane::post(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() == most_waiting_) return false;
  jobs_.push_back(std::move(job));
  changed_.notify_one();
  return true;
}

void Lane::answer(Respond respond, std::function<HttpReply()> make) {
  const auto shared = std::make_shared<Respond>(std::move(respond));
  const bool posted = post([shared, make = std::move(make)] {
    try {
      (*shared)(make());
    } catch (const UsageError& error) {
      (*shared)(error_reply(400, error.what()));
    } catch (const Unavailable& error) {
      (*shared)(error_reply(503, error.what()));
    } catch (const std::exception& error) {
      (*shared)(error_reply(500, error.what()));
    }
  });
  if (!posted) (*shared)(error_reply(503, "too many such requests wait already; try again"));
}

void Lane::work(int niceness) {
  // On Linux this is the calling thread's alone.
  if (niceness > 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return leaving_ || !jobs_.empty(); });
    if (leaving_) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace sketchdb
