// Keeps a file's outbox drained, on a thread of its own, through any outage.
#pragma once

#include <condition_variable>
#include <thread>

#include "sinks/outbox_drain.h"

namespace sketchdb {

struct ShipperOptions {
  Server server;
  std::string rejected_folder;
  std::chrono::milliseconds greeting_interval{5000};  // While there is nothing to ship.
  std::chrono::milliseconds gathering{0};             // The wait for more, once all is shipped.
  Say say;
};

// Safe to share between threads.
class Shipper {
 public:
  // `file` ships. It and `figures` must outlive this.
  Shipper(FileSink& file, ShipperOptions options, ShippingFigures& figures);
  Shipper(const Shipper&) = delete;
  Shipper& operator=(const Shipper&) = delete;
  ~Shipper();

  // Whether the file's positions can be read on from. They cannot while upstream has yet to tell a
  // new file where it stands, or has refused its schema from the start.
  bool is_ready() const { return ready_; }
  // Has it try again at short intervals meanwhile.
  void wait_until_ready(std::chrono::steady_clock::time_point deadline);
  // Waits for the first attempt to reach upstream, and returns its refusal if it gave one.
  std::optional<std::string> first_refusal();

  // When this sender first ran, even if with a state that is lost. Final once it is ready.
  Time followed_since() const { return followed_since_; }

  // Moves the streams with this prefix up to where upstream has them. Throws Error.
  void ask_about(const std::string& prefix);
  // The file's streams with this prefix. If it has none, it takes over upstream's. Throws Error.
  std::vector<Stream> streams_named(const std::string& prefix);

  // Returns once the outbox is empty, or nothing has left it for `patience`, or `cut_short`.
  void finish(std::chrono::seconds patience, const std::function<bool()>& cut_short);

 private:
  using Timer = std::chrono::steady_clock;

  void run();
  // Ships what is in the outbox now.
  void pass();
  void fail(const std::exception& error);
  template <typename Change>
  void announce(Change change);

  FileSink& file_;
  ShipperOptions options_;
  ShippingFigures& figures_;
  Trouble trouble_{options_.say};
  Upstream upstream_;
  OutboxDrain drain_;
  Timer::time_point greet_at_;

  std::atomic<Time> followed_since_;
  std::atomic<bool> ready_ = false;
  std::atomic<bool> in_touch_ = false;  // It has greeted upstream, and nothing has failed since.
  std::atomic<bool> leaving_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_news_ = false;
  bool tried_ = false;
  bool hurry_ = false;
  std::optional<std::string> first_refusal_;
  std::thread thread_;
};

}  // namespace sketchdb
